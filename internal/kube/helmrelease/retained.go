package helmrelease

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// chartInstallers set only what a chart renders. Any other installer may be how a person or a Job fills a placeholder.
var chartInstallers = []string{"helm", "helm-controller"}

// adoption is a live object, and the manifest that is to be applied to it.
type adoption struct{ actual, desired manifest.Fields }

// filled returns the fields of a set that hold a value where the manifest has a placeholder.
func (a adoption) filled(fields *fieldpath.Set) *fieldpath.Set {
	kind := manifest.KindOf(a.actual).GroupKind()
	return filter(fields, func(path fieldpath.Path) bool {
		desired, actual := valueAt(a.desired, path), valueAt(a.actual, path)
		return manifest.IsPlaceholder(kind, fieldNames(path), desired) &&
			actual != nil && !reflect.DeepEqual(desired, actual)
	})
}

// retained returns the fields that stay an installer's: the placeholders that it has filled, and the labels and
// annotations whose removal would restart Pods.
func (a adoption) retained(manager string, fields *fieldpath.Set) *fieldpath.Set {
	copied := filter(fields, func(path fieldpath.Path) bool {
		names := fieldNames(path)
		return len(names) == 3 && names[0] == "metadata" && (names[1] == "labels" || names[1] == "annotations") &&
			manifest.CopiedToPods(a.desired, names[1]) && valueAt(a.desired, path) == nil
	})
	if slices.Contains(chartInstallers, manager) {
		return copied
	}
	return copied.Union(a.filled(fields))
}

// withFields returns a copy of an entry of managedFields that has only the given fields.
func withFields(entry manifest.Fields, fields *fieldpath.Set) manifest.Fields {
	data, _ := fields.ToJSON() // What was decoded from JSON encodes.
	entry = maps.Clone(entry)
	entry["fieldsV1"] = json.RawMessage(data)
	return entry
}

func filter(fields *fieldpath.Set, keep func(fieldpath.Path) bool) *fieldpath.Set {
	kept := fieldpath.NewSet()
	fields.Iterate(func(path fieldpath.Path) {
		if keep(path) {
			kept.Insert(path.Copy())
		}
	})
	return kept
}

func fieldNames(path fieldpath.Path) []string {
	var names []string
	for _, element := range path {
		if element.FieldName != nil {
			names = append(names, *element.FieldName)
		}
	}
	return names
}

// valueAt returns nil where there is nothing. An item may leave one of its keys to the default.
func valueAt(object any, path fieldpath.Path) any {
	if len(path) == 0 {
		return object
	}
	if fields, _ := object.(manifest.Fields); path[0].FieldName != nil {
		return valueAt(fields[*path[0].FieldName], path[1:])
	}
	items, _ := object.([]any)
	for _, item := range items {
		fields, _ := item.(manifest.Fields)
		differs := func(key value.Field) bool {
			return fields[key.Name] != nil && !value.Equals(value.NewValueInterface(fields[key.Name]), key.Value)
		}
		if path[0].Key != nil && !slices.ContainsFunc(*path[0].Key, differs) {
			return valueAt(item, path[1:])
		}
	}
	return nil
}
