package manifest

import (
	"encoding/base64"
	"fmt"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The accessors below return the zero value where a path is missing or has another type. Nothing is copied.

// Get returns the value at path.
func Get[T any](fields Fields, path ...string) T {
	last := len(path) - 1
	for _, key := range path[:last] {
		fields, _ = fields[key].(Fields)
	}
	value, _ := fields[path[last]].(T)
	return value
}

// Map returns the map at path.
func Map(fields Fields, path ...string) Fields { return Get[Fields](fields, path...) }

// Text returns the string at path.
func Text(fields Fields, path ...string) string { return Get[string](fields, path...) }

// Maps returns the maps of the list at path.
func Maps(fields Fields, path ...string) []Fields {
	var maps []Fields
	for _, item := range Get[[]any](fields, path...) {
		if m, ok := item.(Fields); ok {
			maps = append(maps, m)
		}
	}
	return maps
}

// TextMap returns the string entries of the map at path.
func TextMap(fields Fields, path ...string) map[string]string {
	source := Map(fields, path...)
	if len(source) == 0 {
		return nil
	}
	texts := make(map[string]string, len(source))
	for key, value := range source {
		if text, ok := value.(string); ok {
			texts[key] = text
		}
	}
	return texts
}

// EnsureMap returns the map at path, and puts a new one in place of whatever on the way is not a map.
func EnsureMap(fields Fields, path ...string) Fields {
	for _, key := range path {
		if Map(fields, key) == nil {
			fields[key] = Fields{}
		}
		fields = Map(fields, key)
	}
	return fields
}

// KindOf returns an object's group, version and kind.
func KindOf(fields Fields) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(Text(fields, "apiVersion"), Text(fields, "kind"))
}

// IDOf returns an object's ID.
func IDOf(fields Fields) ID {
	return NewID(KindOf(fields).GroupKind(), Text(fields, "metadata", "namespace"), Text(fields, "metadata", "name"))
}

// DataOf returns the keys of a ConfigMap or a Secret as the API server returned it.
func DataOf(object Fields) map[string][]byte {
	keys := map[string][]byte{}
	encoded := "data"
	if IDOf(object).Is(ConfigMap) {
		encoded = "binaryData"
		for key, text := range TextMap(object, "data") {
			keys[key] = []byte(text)
		}
	}
	for key, text := range TextMap(object, encoded) {
		keys[key], _ = base64.StdEncoding.DecodeString(text) // The server encoded it.
	}
	return keys
}

// Texts yields every string and number in some fields, as text and in no order.
func Texts(fields Fields) iter.Seq[string] {
	return func(yield func(string) bool) {
		HasLeaf(fields, func(leaf any) bool {
			return leaf != nil && leaf != true && leaf != false && !yield(fmt.Sprint(leaf))
		})
	}
}

// HasLeaf reports whether a decoded value holds a scalar or a null that matches. It visits them in no order.
func HasLeaf(value any, matches func(leaf any) bool) bool {
	switch value := value.(type) {
	case Fields:
		for _, child := range value {
			if HasLeaf(child, matches) {
				return true
			}
		}
		return false
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return HasLeaf(item, matches) })
	}
	return matches(value)
}

// Leaves yields all that HasLeaf visits.
func Leaves(value any) iter.Seq[any] {
	return func(yield func(any) bool) { HasLeaf(value, func(leaf any) bool { return !yield(leaf) }) }
}
