package crd

import (
	"math"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Effect is what a schema does to an object that exists. Its lists are sorted, and write list indexes as [*].
type Effect struct {
	// Pruned holds the paths of fields in use that are removed.
	Pruned []string
	// Misfits holds the paths of values whose type no longer fits.
	Misfits []string
	// Invalid holds, as "path: why", what becomes invalid in an object that loses nothing.
	Invalid []string
}

// Loses reports whether data is at stake.
func (e Effect) Loses() bool { return len(e.Pruned)+len(e.Misfits) > 0 }

// Effect returns what s does, without conversion, to an object that was read under the schema from. What was already
// wrong there is left out. From is nil if nothing is known of the object's past.
func (s *Schema) Effect(object manifest.Fields, from *Schema) Effect {
	after := s.coerced(object)
	effect := Effect{Pruned: pathsOf(from.missing(object, after)), Misfits: misfitsIn(after, s.top())}
	if len(effect.Misfits) > 0 {
		effect.Misfits = newOnes(effect.Misfits, misfitsIn(object, from.top()))
	}
	if effect.Loses() {
		return effect
	}
	var known []string
	found := s.findings(after)
	if len(found) > 0 && from != nil {
		known = from.findings(from.coerced(object))
	}
	effect.Invalid = newOnes(found, known)
	return effect
}

func newOnes(found, known []string) []string {
	var fresh []string
	for _, text := range found {
		if !slices.Contains(known, text) {
			fresh = append(fresh, anyItem(text))
		}
	}
	return tidy(fresh)
}

func misfitsIn(value any, at node) []string {
	if at.schema == nil || value == nil {
		return nil
	}
	if !fits(value, at) {
		return []string{at.path}
	}
	var found []string
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			found = append(found, misfitsIn(item, at.item(i))...)
		}
	case manifest.Fields:
		for key, child := range value {
			if !at.implicit(key) {
				found = append(found, misfitsIn(child, at.field(key))...)
			}
		}
	}
	return found
}

func fits(value any, at node) bool {
	actual := typeOf(value)
	if at.schema.XIntOrString {
		return actual == "integer" || actual == "string"
	}
	return at.schema.Type == "" || at.schema.Type == actual || at.schema.Type == "number" && actual == "integer"
}

func typeOf(value any) string {
	switch value := value.(type) {
	case manifest.Fields:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if value != math.Trunc(value) {
			return "number"
		}
	}
	return "integer"
}
