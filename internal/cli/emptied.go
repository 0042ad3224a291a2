package cli

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Server-side apply leaves null where it has removed the last entry of a map or a list. The CRD refuses that null and,
// inside values, it would delete a default of the chart. These functions work on a bundle's spec.

// valuesKey holds what has no schema: its lists are replaced whole, and its nulls have a meaning.
const valuesKey = "values"

// withoutEmptied returns declared without the maps and lists that it empties of what live has, and whether there were
// any. A map that has nothing else goes with them. Neither argument is changed.
func withoutEmptied(declared, live manifest.Fields, inValues bool) (rest manifest.Fields, found bool) {
	rest = maps.Clone(declared)
	for key, value := range declared {
		emptied, left := false, 0
		switch value := value.(type) {
		case manifest.Fields:
			before := manifest.Map(live, key)
			inner, within := withoutEmptied(value, before, inValues || key == valuesKey)
			rest[key], left, emptied = inner, len(inner), within || len(value) == 0 && len(before) > 0
		case []any:
			if inValues {
				continue
			}
			items, within := itemsWithoutEmptied(value, manifest.Maps(live, key))
			before := manifest.Get[[]any](live, key)
			rest[key], left, emptied = items, len(items), within || len(value) == 0 && len(before) > 0
		}
		found = found || emptied
		if emptied && left == 0 {
			delete(rest, key)
		}
	}
	return rest, found
}

func itemsWithoutEmptied(declared []any, live []manifest.Fields) (rest []any, found bool) {
	rest = slices.Clone(declared)
	for i, item := range declared {
		if fields, isMap := item.(manifest.Fields); isMap {
			inner, within := withoutEmptied(fields, namesake(fields, live), false)
			rest[i], found = inner, found || within
		}
	}
	return rest, found
}

// restoreEmptied gives result the maps and lists of declared that it lacks.
func restoreEmptied(result, declared manifest.Fields, inValues bool) {
	for key, value := range declared {
		switch value := value.(type) {
		case manifest.Fields:
			restoreEmptied(manifest.EnsureMap(result, key), value, inValues || key == valuesKey)
		case []any:
			if result[key] == nil {
				result[key] = value
			}
			for _, item := range manifest.Maps(declared, key) {
				if merged := namesake(item, manifest.Maps(result, key)); merged != nil && !inValues {
					restoreEmptied(merged, item, false)
				}
			}
		}
	}
}

// namesake returns the item that a list's key, which is always the name, matches with wanted, or nil.
func namesake(wanted manifest.Fields, items []manifest.Fields) manifest.Fields {
	for _, item := range items {
		if name := manifest.Text(item, "name"); name != "" && name == manifest.Text(wanted, "name") {
			return item
		}
	}
	return nil
}

// dropBlankFields removes the fields that are written with no value, which mean the same as none.
func dropBlankFields(spec manifest.Fields) {
	for key, value := range spec {
		switch {
		case value == nil:
			delete(spec, key)
		case key != valuesKey:
			dropBlankFields(manifest.Map(spec, key))
			for _, item := range manifest.Maps(spec, key) {
				dropBlankFields(item)
			}
		}
	}
}
