package crd

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// absent is a field that one form of an object has and another lacks.
type absent struct {
	node
	value any
}

// missing returns the fields in use of an object, read under s, that after lacks. s may be nil.
func (s *Schema) missing(object, after manifest.Fields) []absent {
	return slices.DeleteFunc(absentIn(object, after, s.top()), func(field absent) bool {
		return field.isDefault() && !applied(object, anyItem(field.path))
	})
}

func absentIn(before, after any, at node) []absent {
	var found []absent
	switch before := before.(type) {
	case []any:
		items, _ := after.([]any)
		for i, item := range before {
			if i < len(items) {
				found = append(found, absentIn(item, items[i], at.item(i))...)
			} else {
				found = append(found, absent{at.item(i), item})
			}
		}
	case manifest.Fields:
		fields, _ := after.(manifest.Fields)
		for key, value := range before {
			switch kept, ok := fields[key]; {
			case value == nil || at.path == "" && at.implicit(key):
			case ok:
				found = append(found, absentIn(value, kept, at.field(key))...)
			default:
				found = append(found, absent{at.field(key), value})
			}
		}
	}
	return found
}

func (a absent) isDefault() bool {
	if a.schema == nil || a.schema.Default.Object == nil {
		return false
	}
	value := runtime.DeepCopyJSONValue(a.schema.Default.Object)
	defaulting.Default(value, a.schema)
	return reflect.DeepEqual(a.value, value)
}

// applied reports whether someone asked for a field by server-side apply. Other writes prove nothing: their managers
// are given the defaults too.
func applied(object manifest.Fields, path string) bool {
	return slices.ContainsFunc(manifest.Maps(object, "metadata", "managedFields"), func(entry manifest.Fields) bool {
		return manifest.Text(entry, "operation") == "Apply" && setHolds(manifest.Map(entry, "fieldsV1"), "."+path)
	})
}

func setHolds(set manifest.Fields, path string) bool {
	if path == "" {
		return true
	}
	for key := range set {
		step := "[*]"
		if name, ok := strings.CutPrefix(key, "f:"); ok {
			step = "." + name
		}
		if rest, ok := strings.CutPrefix(path, step); ok && key != "." && setHolds(manifest.Map(set, key), rest) {
			return true
		}
	}
	return false
}

func pathsOf(fields []absent) []string {
	var paths []string
	for _, field := range fields {
		paths = append(paths, anyItem(field.path))
	}
	return tidy(paths)
}

// LostInConversion returns the paths of the fields in use that a conversion webhook loses. The object was read under s,
// which may be nil; converted is its form in another version, and returned is that form converted back. A field is
// lost if it does not return and a value of it is nowhere in the converted form: a webhook need not convert both ways.
func (s *Schema) LostInConversion(object, converted, returned manifest.Fields) []string {
	carried := slices.Concat(leaves(manifest.Map(converted, "metadata", "labels")),
		leaves(manifest.Map(converted, "metadata", "annotations")))
	for key, value := range converted {
		if !s.top().implicit(key) {
			carried = append(carried, leaves(value)...)
		}
	}
	text := strings.Join(carried, "\x00")
	return pathsOf(slices.DeleteFunc(s.missing(object, returned), func(field absent) bool {
		return !slices.ContainsFunc(leaves(field.value), func(leaf string) bool {
			return !strings.Contains(text, leaf)
		})
	}))
}

// leaves returns the scalars in a value, as text. Zero values are left out, as the Go types of webhooks leave them out.
func leaves(value any) (found []string) {
	for leaf := range manifest.Leaves(value) {
		if leaf != nil && !reflect.ValueOf(leaf).IsZero() {
			found = append(found, fmt.Sprint(leaf))
		}
	}
	return found
}
