package render

import (
	"math"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// firstWithExponent is the smallest float that a template prints with an exponent.
const firstWithExponent = 1e6

// floatsBelow makes a float, in place, of each whole number that is nearer to zero than limit. It reports whether any
// integer is left.
func floatsBelow(limit float64, value any) (converted any, integers bool) {
	visit := func(child any) any {
		child, found := floatsBelow(limit, child)
		integers = integers || found
		return child
	}
	switch value := value.(type) {
	case int64:
		if math.Abs(float64(value)) < limit {
			return float64(value), false
		}
		return value, true
	case []any:
		for i := range value {
			value[i] = visit(value[i])
		}
	case manifest.Fields:
		for key := range value {
			value[key] = visit(value[key])
		}
	}
	return value, integers
}

// renderChartWithFittingNumbers gives a chart its large whole numbers as integers, as helm --set does, so that they
// print without an exponent. A chart that compares or formats one as a float gets floats, as from helm -f.
func (j *job) renderChartWithFittingNumbers(ask func(Query) []byte, out *product) error {
	err := j.renderChart(ask, out)
	values, _ := parseValues(j.Values) // The render has reported that.
	_, integers := floatsBelow(firstWithExponent, values)
	if !integers || !wantsFloats(err, out.documents) {
		return err
	}
	*out, j.floatsOnly = product{}, true
	return j.renderChart(ask, out)
}

func wantsFloats(err error, documents []manifest.Document) bool {
	if err != nil {
		message := err.Error()
		return strings.Contains(message, "incompatible types for comparison") || strings.Contains(message, "int64")
	}
	return slices.ContainsFunc(documents, misprintsInteger)
}

// misprintsInteger finds what printf makes of an integer under a verb for floats, such as %!f(int64=5).
func misprintsInteger(document manifest.Document) bool {
	return manifest.HasLeaf(document.Fields, func(leaf any) bool {
		text, _ := leaf.(string)
		return strings.Contains(text, "(int64=")
	})
}
