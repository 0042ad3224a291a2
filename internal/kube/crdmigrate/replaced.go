package crdmigrate

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// onlyOurs returns the version through which the operator wrote an object, if it is known that nobody else has written
// anything beside its metadata and status.
func onlyOurs(object manifest.Fields) (version string, ok bool) {
	for _, entry := range managedFields(object) {
		for element := range manifest.Map(entry, "fieldsV1") {
			switch {
			case element == "f:metadata" || element == "f:status":
			case manifest.Text(entry, "manager") != v1alpha1.FieldManager:
				return "", false
			default:
				version = manifest.KindOf(entry).Version
			}
		}
	}
	return version, version != ""
}

// excuse takes from an effect what does not matter to an object that the operator is about to replace: the fields that
// the replacement cannot have. One that its version still accepts may be written again, to be pruned in storage without
// a word. The status stays too, and a value of the wrong type would stop the apply.
func (r route) excuse(effect crd.Effect, object manifest.Fields) crd.Effect {
	version, ok := onlyOurs(object)
	if !ok {
		return effect
	}
	written := r.writable[version]
	var refused []string
	if written != nil {
		refused = written.Effect(object, r.from).Pruned
	}
	effect.Invalid = nil
	effect.Pruned = slices.DeleteFunc(effect.Pruned, func(path string) bool {
		return !within(path, "status") &&
			(written == nil || slices.ContainsFunc(refused, func(parent string) bool { return within(path, parent) }))
	})
	return effect
}

func within(path, parent string) bool {
	rest, ok := strings.CutPrefix(path, parent)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
