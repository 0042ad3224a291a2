package drift

import (
	"maps"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Inherited cuts an installer's manifest down to what an adoption gives to manager. adopted is the live object once
// its fields are handed over.
func Inherited(manager string, installed, adopted manifest.Fields) manifest.Fields {
	return inheritedIn(owners(manager, adopted), installed)
}

func inheritedIn(at place, installed manifest.Fields) manifest.Fields {
	inherited := maps.Clone(installed)
	for key, value := range installed {
		below := at.into(key, "", "f:"+key)
		inner, isMap := value.(manifest.Fields)
		items, isList := value.([]any)
		switch elements := below.elements("k:"); {
		case below.foreign():
			delete(inherited, key)
		case isMap:
			inherited[key] = inheritedIn(below, inner)
		case isList && len(elements) > 0:
			kept := make([]any, len(items))
			for i, item := range items {
				fields, _ := item.(manifest.Fields)
				kept[i] = inheritedIn(below.into("", "", elementAmong(item, elements)), fields)
			}
			inherited[key] = kept
		}
	}
	return inherited
}
