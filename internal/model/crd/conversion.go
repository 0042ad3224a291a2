package crd

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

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
