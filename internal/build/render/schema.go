package render

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/platformbundle/operator/internal/fault"
)

// validateValues checks values against the schemas of a chart and its sub-charts. Its errors quote no value.
func validateValues(c *chart.Chart, values map[string]any, out *product) error {
	const shown = 5
	violations, err := schemaViolations(c, values, nil, out)
	if err != nil || len(violations) == 0 {
		return err
	}
	slices.Sort(violations)
	return fmt.Errorf("the values do not meet values.schema.json: %s; correct them",
		fault.Few(slices.Compact(violations), shown, "; "))
}

func schemaViolations(c *chart.Chart, values map[string]any, path []string, out *product) ([]string, error) {
	var violations []string
	if len(c.Schema) > 0 {
		schema, outside, err := compileSchema(c.Schema)
		if err != nil {
			return nil, fmt.Errorf("%s/values.schema.json %w", c.ChartFullPath(), err)
		}
		out.warn(c.ChartFullPath()+"/values.schema.json refers to schemas that are not fetched, so the values "+
			"that they cover are not checked", outside)
		if len(outside) > 0 {
			out.Unchecked = append(out.Unchecked, out.Warnings[len(out.Warnings)-1])
		}
		if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
			violations = describeViolations(failure, path)
		}
	}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			more, err := schemaViolations(sub, own, slices.Concat(path, []string{sub.Name()}), out)
			if err != nil {
				return nil, err
			}
			violations = append(violations, more...)
		}
	}
	return violations, nil
}

// compileSchema fetches nothing. It returns the addresses outside the schema that it refers to.
func compileSchema(data []byte) (*jsonschema.Schema, []string, error) {
	const location = "file:///values.schema.json" // Helm's, so that references resolve alike
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, nil, fmt.Errorf("is not JSON: %w; correct the chart", err)
	}
	outside := cutOutsideReferences(document, location)
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(closedLoader{})
	if err := compiler.AddResource(location, document); err != nil {
		return nil, nil, err
	}
	schema, err := compiler.Compile(location)
	if err != nil {
		return nil, nil, errors.New("is not a valid JSON Schema; check the chart with helm lint")
	}
	if len(outside) > 0 {
		dropUndecidable(schema)
	}
	return schema, outside, nil
}

// describeViolations returns the leaves of a tree of failures, each with its path in the values.
func describeViolations(failure *jsonschema.ValidationError, path []string) (violations []string) {
	for _, cause := range failure.Causes {
		violations = append(violations, describeViolations(cause, path)...)
	}
	if len(violations) > 0 {
		return violations
	}
	place := strings.Join(slices.Concat([]string{"values"}, path, failure.InstanceLocation), ".")
	return []string{place + ": " + fault.Clip(describeRule(failure.ErrorKind), 200)}
}

// describeRule uses the library's wording only for the rules whose wording leaves the value out.
func describeRule(broken jsonschema.ErrorKind) string {
	english := message.NewPrinter(language.English)
	switch rule := broken.(type) {
	case *kind.AdditionalProperties:
		slices.Sort(rule.Properties)
		return rule.LocalizedString(english)
	case *kind.Type, *kind.Required, *kind.Enum, *kind.Const, *kind.FalseSchema, *kind.Not:
		return rule.LocalizedString(english)
	case *kind.Pattern:
		return "must match " + rule.Want
	case *kind.Minimum:
		return "must be at least " + rule.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + rule.Want.RatString()
	default:
		return "breaks the schema's rule " + strings.Join(rule.KeywordPath(), ".")
	}
}
