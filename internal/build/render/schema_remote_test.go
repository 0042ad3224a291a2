package render

import (
	"strings"
	"testing"
)

func TestWhatASchemaRefersToGoesUnchecked(t *testing.T) {
	const remote = `{"$ref": "https://example.com/s.json#/definitions/a/allOf/0"}`
	for _, c := range []struct {
		schema         string
		valid, warning bool
	}{
		{`{"properties": {"a": REMOTE}}`, true, true},
		{`{"properties": {"a": {"$ref": "other.json#anchor"}}}`, true, true},
		{`{"properties": {"a": REMOTE}, "required": ["b"]}`, false, true},
		{`{"properties": {"a": {"oneOf": [REMOTE, {"type": "string"}]}}}`, true, true},
		{`{"properties": {"b": REMOTE, "a": {"oneOf": [{}, {"type": "string"}]}}}`, false, true},
		{`{"not": {"$ref": "#/$defs/r"}, "$defs": {"r": REMOTE}}`, true, true},
		{`{"if": {"properties": {"a": REMOTE}}, "then": false}`, true, true},
		{`{"allOf": [REMOTE], "unevaluatedProperties": false}`, true, true},
		{`{"properties": {"b": REMOTE}, "unevaluatedProperties": false}`, false, true},
		{`{"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"a": REMOTE}}`, true, true},
		{`{"$schema": "https://example.com/meta.json", "required": ["b"]}`, false, false},
		{`{"$id": "https://example.com/s.json", "$ref": "s.json#/$defs/b", "$defs": {"b": false}}`, false, false},
		{`{"$ref": "urn:example:a"}`, true, false},
	} {
		schema, outside, err := compileSchema([]byte(strings.ReplaceAll(c.schema, "REMOTE", remote)))
		if err != nil {
			t.Errorf("%s: %v", c.schema, err)
			continue
		}
		err = schema.Validate(map[string]any{"a": "text"})
		if (err == nil) != c.valid || (len(outside) > 0) != c.warning {
			t.Errorf("%s: got %v, and the addresses %q", c.schema, err, outside)
		}
	}
}
