package render

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// anything is the address that stands in for what lies outside a schema.
const anything = "urn:unchecked"

// closedLoader loads nothing, and answers with a schema that allows anything. The standard drafts are built into the
// library, and never reach it.
type closedLoader struct{}

func (closedLoader) Load(string) (any, error) { return true, nil }

// cutOutsideReferences points each $ref that leads out of a schema at anything, in place. It returns where they led.
func cutOutsideReferences(document any, location string) []string {
	base, _ := url.Parse(location) // It is a constant.
	inside, outside := map[string]bool{location: true}, map[string]bool{}
	eachSubschema(document, base, func(_ map[string]any, base *url.URL) { inside[withoutFragment(base)] = true })
	eachSubschema(document, base, func(schema map[string]any, base *url.URL) {
		ref, _ := schema["$ref"].(string)
		target, err := base.Parse(ref)
		if err != nil || ref == "" || ref[0] == '#' || inside[withoutFragment(target)] || isDraft(target) {
			return
		}
		schema["$ref"] = anything
		if target.Scheme != "urn" { // Helm does not check those either.
			written, _, _ := strings.Cut(ref, "#")
			outside[written] = true
		}
	})
	return slices.Sorted(maps.Keys(outside))
}

func isDraft(target *url.URL) bool { return target.Host == "json-schema.org" }

func withoutFragment(address *url.URL) string {
	text, _, _ := strings.Cut(address.String(), "#")
	return text
}

// eachSubschema visits every mapping of a schema, with the address that its references are relative to.
func eachSubschema(value any, base *url.URL, visit func(map[string]any, *url.URL)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			eachSubschema(item, base, visit)
		}
	case map[string]any:
		for _, key := range []string{"id", "$id"} {
			id, _ := value[key].(string)
			own, err := base.Parse(id)
			if err == nil && id != "" {
				base = own
			}
		}
		visit(value, base)
		for _, child := range value {
			eachSubschema(child, base, visit)
		}
	}
}

// dropUndecidable removes the rules that would refuse good values because an unchecked part accepts everything.
func dropUndecidable(root *jsonschema.Schema) {
	var changes []func()
	for _, s := range reachable(root) {
		if isUnchecked(s.Not) {
			changes = append(changes, func() { s.Not = nil })
		}
		if isUnchecked(s.If) {
			changes = append(changes, func() { s.If, s.Then, s.Else = nil, nil, nil })
		}
		if isUnchecked(s.OneOf...) {
			changes = append(changes, func() {
				anyOf := &jsonschema.Schema{DraftVersion: s.DraftVersion, AnyOf: s.OneOf}
				s.AllOf, s.OneOf = append(s.AllOf, anyOf), nil
			})
		}
		if s.MaxContains != nil && isUnchecked(s.Contains) {
			changes = append(changes, func() { s.MaxContains = nil })
		}
		closed := s.UnevaluatedProperties != nil || s.UnevaluatedItems != nil
		if closed && isUnchecked(applied(s)...) {
			changes = append(changes, func() { s.UnevaluatedProperties, s.UnevaluatedItems = nil, nil })
		}
	}
	for _, change := range changes {
		change()
	}
}

func isUnchecked(schemas ...*jsonschema.Schema) bool {
	return slices.ContainsFunc(reachable(schemas...), func(s *jsonschema.Schema) bool {
		return strings.HasPrefix(s.Location, anything)
	})
}

func reachable(queue ...*jsonschema.Schema) (found []*jsonschema.Schema) {
	seen := map[*jsonschema.Schema]bool{nil: true}
	for queue = slices.Clone(queue); len(queue) > 0; queue = queue[1:] {
		if s := queue[0]; !seen[s] {
			seen[s], found = true, append(found, s)
			queue = append(append(queue, applied(s)...), nested(s)...)
		}
	}
	return found
}

// applied returns the schemas that judge the same value as s. Some may be nil.
func applied(s *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat([]*jsonschema.Schema{s.Ref, s.Not, s.If, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf,
		slices.Collect(maps.Values(s.DependentSchemas)), schemasAmong(slices.Collect(maps.Values(s.Dependencies))...))
}

// nested returns the schemas that judge the parts of the value. Some may be nil.
func nested(s *jsonschema.Schema) []*jsonschema.Schema {
	return slices.Concat(slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.PatternProperties)),
		schemasAmong(s.AdditionalProperties, s.Items, s.AdditionalItems), s.PrefixItems,
		[]*jsonschema.Schema{s.PropertyNames, s.UnevaluatedProperties, s.Contains, s.Items2020, s.UnevaluatedItems})
}

func schemasAmong(keywords ...any) (schemas []*jsonschema.Schema) {
	for _, keyword := range keywords {
		switch keyword := keyword.(type) {
		case *jsonschema.Schema:
			schemas = append(schemas, keyword)
		case []*jsonschema.Schema:
			schemas = append(schemas, keyword...)
		}
	}
	return schemas
}
