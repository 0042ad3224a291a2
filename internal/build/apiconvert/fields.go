package apiconvert

import (
	"iter"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// The helpers below accept nil maps, and never overwrite a value: what has the wrong type stays for a type check.

// take removes a field and returns its value.
func take(parent manifest.Fields, key string) any {
	value := parent[key]
	delete(parent, key)
	return value
}

// unset reports whether a server would have put a default in the place of value.
func unset(value any) bool {
	list, isList := value.([]any)
	return value == nil || value == "" || isList && len(list) == 0
}

// fill sets the field at path if it is unset, making the maps on the way, and reports whether it did.
func fill(parent manifest.Fields, value any, path ...string) bool {
	key := path[0]
	switch {
	case parent == nil:
		return false
	case len(path) > 1:
		if parent[key] == nil {
			parent[key] = manifest.Fields{}
		}
		return fill(manifest.Map(parent, key), value, path[1:]...)
	case !unset(parent[key]):
		return false
	}
	parent[key] = value
	return true
}

// move gives a field a new path below the same parent. If that is taken, the field stays, and so is unknown.
func move(parent manifest.Fields, key string, path ...string) {
	if value := parent[key]; value != nil && fill(parent, value, path...) {
		delete(parent, key)
	}
}

// entries yields the maps of a list, with their indexes in it.
func entries(parent manifest.Fields, key string) iter.Seq2[int, manifest.Fields] {
	return func(yield func(int, manifest.Fields) bool) {
		for i, item := range manifest.Get[[]any](parent, key) {
			if entry, ok := item.(manifest.Fields); ok && !yield(i, entry) {
				return
			}
		}
	}
}

func sortedKeys(fields manifest.Fields) []string { return slices.Sorted(maps.Keys(fields)) }

// lists reports whether the list under key holds text.
func lists(parent manifest.Fields, key, text string) bool {
	return slices.Contains(manifest.Get[[]any](parent, key), any(text))
}

// dropNulls lets the other rules see the object as it will be applied, where a null field is an absent one. It spares
// CRD schemas, in which a null may be data.
func dropNulls(c *conversion) { dropNullsIn(c.object) }

func dropNullsIn(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNullsIn(item)
		}
	case manifest.Fields:
		for key, child := range value {
			if child == nil {
				delete(value, key)
			} else if key != openAPISchema {
				dropNullsIn(child)
			}
		}
	}
}
