package render

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// secretValues lists the strings to keep out of an error message.
type secretValues []string

// secretsOfChart takes the values, and the JSON of the Secrets, or lists of them, that the chart looked up. A chart can
// put any value in a message, and merged values do not say which came from a Secret, so all count.
func secretsOfChart(values []byte, lookedUp [][]byte) secretValues {
	var s secretValues
	if parsed, err := parseValues(values); err == nil {
		s.addLeaves(parsed)
	}
	for _, raw := range lookedUp {
		type secret struct{ Data map[string][]byte }
		var found struct {
			secret
			Items []secret
		}
		_ = json.Unmarshal(raw, &found) // what does not parse did not reach the chart either
		for _, item := range append(found.Items, found.secret) {
			for _, value := range item.Data {
				s = append(s, string(value))
			}
		}
	}
	return s
}

func (s *secretValues) addLeaves(value any) {
	for leaf := range manifest.Leaves(value) {
		switch v := leaf.(type) {
		case string:
			*s = append(*s, v)
		case int64:
			*s = append(*s, strconv.FormatInt(v, 10))
			s.addLeaves(float64(v))
		case float64:
			*s = append(*s, strconv.FormatFloat(v, 'f', -1, 64), strconv.FormatFloat(v, 'g', -1, 64))
		}
	}
}

// addAssignments adds text, each of its lines, and the value of each line that reads NAME=value.
func (s *secretValues) addAssignments(text string) {
	*s = append(*s, text)
	for line := range strings.Lines(text) {
		_, value, _ := strings.Cut(line, "=")
		*s = append(*s, line, strings.Trim(strings.TrimSpace(value), `"'`))
	}
}

func (s secretValues) redact(message string) string {
	return redact.Of(s...).Replace(message, "[value]")
}
