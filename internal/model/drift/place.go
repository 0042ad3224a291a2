package drift

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// place is a position in an object, and in each manager's field set.
type place struct {
	path   []string
	field  string
	trail  Trail
	ours   manifest.Fields
	others map[string][]manifest.Fields
}

func (p place) child(key string) place { return p.into(key, "."+key, "f:"+key) }

// item leads to the item of an associative list that has an element.
func (p place) item(index int, item manifest.Fields, element string) place {
	token := strconv.Itoa(index)
	if name := manifest.Text(item, "name"); name != "" {
		return p.into(token, "[name="+name+"]", element)
	}
	return p.into(token, "["+token+"]", element)
}

func (p place) into(token, label, element string) place {
	below := place{
		path: append(slices.Clip(p.path), token), field: p.field + label, ours: manifest.Map(p.ours, element),
	}
	below.trail = append(slices.Clip(p.trail), element)
	for manager, sets := range p.others {
		for _, set := range sets {
			if part := manifest.Map(set, element); part != nil {
				if below.others == nil {
					below.others = map[string][]manifest.Fields{}
				}
				below.others[manager] = append(below.others[manager], part)
			}
		}
	}
	return below
}

// managers returns the others who own something at the place, in order.
func (p place) managers() []string { return slices.Sorted(maps.Keys(p.others)) }

// foreign reports whether only others own something at the place.
func (p place) foreign() bool { return p.ours == nil && len(p.others) > 0 }

func (p place) change() Change {
	change := Change{Field: p.field, Pointer: pointer(p.path).String()}
	if p.foreign() {
		change.Manager = p.managers()[0]
	}
	return change
}

// elements returns what any manager lists below the place with the given prefix.
func (p place) elements(prefix string) []string {
	var found []string
	for _, set := range append(slices.Concat(slices.Collect(maps.Values(p.others))...), p.ours) {
		for element := range set {
			if strings.HasPrefix(element, prefix) {
				found = append(found, element)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// atomic reports whether someone owns the value at the place as a whole.
func (p place) atomic() bool {
	return (p.ours != nil || len(p.others) > 0) && len(p.elements("f:")) == 0
}

// matches allows for the server's defaults and omissions, unless it is plain that someone else has been there.
func (p place) matches(desired, actual any) bool {
	if !covers(desired, actual) {
		return false
	}
	switch desired.(type) {
	case nil:
		return true
	case manifest.Fields, []any: // What another has added to a value that is owned whole cannot be told from a default.
		return p.ours != nil || len(p.others) == 0 || covers(actual, desired)
	}
	return p.ours != nil || actual != nil // A false that we no longer own was removed, not left out.
}
