package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

const preface = `<!-- Generated from the CRDs by "make generate". Edit the comments in api/, not this file. -->

# API reference

Editors can use a [JSON schema](first-bundle.md#writing-your-own) of each kind.

| Kind | API version | Description |
|---|---|---|
`

// section is the table of one object's fields.
type section struct {
	path   string
	object props
	// others are the further paths at which an object has these fields.
	others []string
}

// reference has a section for each shape of object, under the first path at which it occurs.
type reference struct {
	sections []*section
	// earlier counts the sections of the kinds before the one that is being collected.
	earlier int
}

// referenceOf starts the paths of all kinds but the first with the kind's name.
func referenceOf(apis []api) string {
	var r reference
	var out strings.Builder
	out.WriteString(preface)
	for i, a := range apis {
		prefix := ""
		if i > 0 {
			prefix = a.kind + "."
		}
		r.earlier = len(r.sections)
		r.collect(prefix+"spec", a.root.Properties["spec"])
		r.collect(prefix+"status", a.root.Properties["status"])
		fmt.Fprintf(&out, "| [`%s`](#%s) | `%s` | %s |\n",
			a.kind, anchor(prefix+"spec"), a.apiVersion, cell(prose(a.root.Description)))
	}
	for _, s := range r.sections {
		fmt.Fprintf(&out, "\n## `%s`\n\n", s.path)
		if len(s.others) > 0 {
			fmt.Fprintf(&out, "These are also the fields of `%s`.\n\n", strings.Join(s.others, "`, `"))
		} else if s.object.Description != "" {
			fmt.Fprintf(&out, "%s\n\n", prose(s.object.Description))
		}
		out.WriteString("| Field | Type | Description | Limits |\n|---|---|---|---|\n")
		for _, name := range fieldNames(s.object) {
			field := s.object.Properties[name]
			fmt.Fprintf(&out, "| `%s` | %s | %s | %s |\n", name, r.typeOf(field)+presence(s.object, name),
				cell(prose(field.Description)), cell(strings.Join(limits(field), "; ")))
		}
		if rules := ruleMessages(s.object); len(rules) > 0 {
			fmt.Fprintf(&out, "\nRules:\n\n- %s\n", strings.Join(rules, "\n- "))
		}
	}
	return out.String()
}

func (r *reference) collect(path string, p props) {
	switch {
	case p.Items != nil:
		r.collect(path+"[]", *p.Items.Schema)
	case mapValues(p) != nil:
		r.collect(path+".*", *mapValues(p))
	case len(p.Properties) > 0:
		if s := r.sectionOf(p); s != nil {
			if slices.Index(r.sections, s) >= r.earlier {
				s.others = append(s.others, path)
			}
			return
		}
		r.sections = append(r.sections, &section{path: path, object: p})
		for _, name := range fieldNames(p) {
			r.collect(path+"."+name, p.Properties[name])
		}
	}
}

func (r *reference) sectionOf(p props) *section {
	for _, s := range r.sections {
		if reflect.DeepEqual(s.object.Properties, p.Properties) && slices.Equal(s.object.Required, p.Required) &&
			slices.Equal(ruleMessages(s.object), ruleMessages(p)) {
			return s
		}
	}
	return nil
}

// fieldNames puts the required fields first.
func fieldNames(object props) []string {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(object.Properties)), func(name string) bool {
		return slices.Contains(object.Required, name)
	})
	return slices.Concat(object.Required, optional)
}

func (r *reference) typeOf(p props) string {
	switch {
	case p.Items != nil && len(p.XListMapKeys) > 0:
		return fmt.Sprintf("list of %s, keyed by `%s`", r.typeOf(*p.Items.Schema), strings.Join(p.XListMapKeys, "`, `"))
	case p.Items != nil && p.XListType != nil && *p.XListType == "set":
		return "set of " + r.typeOf(*p.Items.Schema)
	case p.Items != nil:
		return "list of " + r.typeOf(*p.Items.Schema)
	case mapValues(p) != nil:
		return "map of " + r.typeOf(*mapValues(p))
	case len(p.Properties) > 0:
		return fmt.Sprintf("[object](#%s)", anchor(r.sectionOf(p).path))
	case p.XIntOrString:
		return "integer or string"
	case p.Format == "date-time":
		return "time"
	}
	return p.Type
}

func presence(object props, name string) string {
	if value := object.Properties[name].Default; value != nil {
		return ", default " + literal(value.Raw)
	}
	if slices.Contains(object.Required, name) {
		return ", **required**"
	}
	return ""
}

// limits leaves the rules of an object to its own section.
func limits(p props) []string {
	var values []string
	for _, value := range p.Enum {
		values = append(values, literal(value.Raw))
	}
	found := []string{
		strings.Join(values, ", "), span(p.Minimum, p.Maximum, ""), span(p.MinLength, p.MaxLength, " characters"),
		span(p.MinItems, p.MaxItems, " items"), span(p.MinProperties, p.MaxProperties, " keys"),
	}
	if p.Pattern != "" {
		found = append(found, "matches `"+p.Pattern+"`")
	}
	if len(p.Properties) == 0 {
		found = append(found, ruleMessages(p)...)
	}
	element := mapValues(p)
	if p.Items != nil {
		element = p.Items.Schema
	}
	if element != nil && len(limits(*element)) > 0 {
		found = append(found, "each: "+strings.Join(limits(*element), ", "))
	}
	return slices.DeleteFunc(found, func(limit string) bool { return limit == "" })
}

func span[T int64 | float64](low, high *T, unit string) string {
	switch {
	case low != nil && high != nil:
		return fmt.Sprintf("%v to %v%s", *low, *high, unit)
	case low != nil:
		return fmt.Sprintf("at least %v%s", *low, unit)
	case high != nil:
		return fmt.Sprintf("at most %v%s", *high, unit)
	}
	return ""
}

func literal(json []byte) string { return "`" + strings.Trim(string(json), `"`) + "`" }

// anchor is the fragment that GitHub gives a heading.
func anchor(path string) string {
	return strings.ToLower(strings.NewReplacer(".", "", "[", "", "]", "", "*", "").Replace(path))
}

// prose keeps a Go comment from being read as Markdown.
func prose(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "$", `\$`).Replace(oneLine(text))
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }
