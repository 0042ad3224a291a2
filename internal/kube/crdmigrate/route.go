package crdmigrate

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// route is one way in which a change reaches objects: as they are read at a version now, they will pass through other
// schemas with no conversion between.
type route struct {
	version string
	from    *crd.Schema
	to      []*crd.Schema
	// writtenOnly is set for a version in which nothing is stored. Its schema touches only what is written through it.
	writtenOnly bool
	// writable holds the schemas of the versions that will be served.
	writable map[string]*crd.Schema
}

// routes returns the routes on which objects can be hurt. converts says whether there will be a conversion webhook.
func routes(live, desired *definition, converts bool) []route {
	var found []route
	schemas, writable := map[string]*crd.Schema{}, map[string]*crd.Schema{}
	for _, version := range desired.Versions {
		schemas[version] = desired.schema(version)
		if desired.serves(version) {
			writable[version] = schemas[version]
		}
	}
	storedIsHidden := !slices.ContainsFunc(live.Stored, live.serves)
	for _, version := range live.Served {
		// A webhook that stays shows already what the new storage version will be given.
		holdsAll := storedIsHidden || slices.Contains(live.Stored, version) ||
			converts && live.hasWebhook() && version == desired.storage
		targets := []string{version}
		losesWebhook := live.hasWebhook() && desired.serves(version)
		if !converts && version != desired.storage && (holdsAll || losesWebhook) {
			targets = append(targets, desired.storage)
		}
		r := route{version: version, from: live.schema(version), writtenOnly: !holdsAll, writable: writable}
		for _, target := range targets {
			if to := schemas[target]; to != nil && !to.Covers(r.from) {
				r.to = append(r.to, to)
			}
		}
		if len(r.to) > 0 && (holdsAll || desired.serves(version)) {
			found = append(found, r)
		}
	}
	return found
}

// findings returns what happens to an object at the first schema that costs it data, or else at the first that refuses
// it. replaced says that the operator is about to change or delete it.
func (r route) findings(object manifest.Fields, replaced bool) []finding {
	if r.writtenOnly && !writtenAtOwnVersion(object) {
		return nil
	}
	var warnings []finding
	for _, to := range r.to {
		effect := to.Effect(object, r.from)
		if replaced {
			effect = r.excuse(effect, object)
		}
		if effect.Loses() {
			return findingsOf(effect, to.Version)
		}
		if warnings == nil {
			warnings = findingsOf(effect, to.Version)
		}
	}
	return warnings
}

func writtenAtOwnVersion(object manifest.Fields) bool {
	return slices.ContainsFunc(managedFields(object), func(entry manifest.Fields) bool {
		return manifest.Text(entry, "apiVersion") == manifest.Text(object, "apiVersion")
	})
}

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
