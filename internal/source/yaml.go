package source

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"go.yaml.in/yaml/v2"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Indexes and Chart.yaml are parsed outside the workers. Parsing takes memory by the value and not by the byte, so
// values are counted first, and aliases weighed.
const maxYAMLValues = 1_000_000

// yamlMarks are the signs of which one stands beside each value of YAML.
var yamlMarks = []string{",", "[", "{", "?", ":", "- ", "-\t", "-\n", "-\r", "-\u0085", "-\u2028", "-\u2029"}

var errYAMLSize = fmt.Errorf("more than the limit of %d values to parse, or of %d MiB in aliases",
	maxYAMLValues, manifest.MaxAliasWeight>>20)

// countMarks bounds the number of values, as each has one of marks beside it.
func countMarks(text []byte, marks ...string) (count int) {
	for _, mark := range marks {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

// unmarshalYAML parses what manifest.CleanText returns, within the limits.
func unmarshalYAML(text []byte, into any) error {
	switch {
	case !utf8.Valid(text): // The parser might take it for UTF-16, in which no mark would be found.
		return errors.New("not text")
	case countMarks(text, yamlMarks...) > maxYAMLValues,
		manifest.AliasWeight(text, manifest.MaxAliasWeight) > manifest.MaxAliasWeight:
		return errYAMLSize
	}
	return yaml.Unmarshal(text, into)
}
