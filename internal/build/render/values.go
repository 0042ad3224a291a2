package render

import (
	"encoding/json"
	"fmt"
	"unicode/utf8"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// ValuesFile is a YAML or JSON file of chart values.
type ValuesFile struct {
	// Name is how errors refer to the file.
	Name string
	Data []byte
	// Secret keeps every part of Data out of errors.
	Secret bool
	// TargetPath, if set, makes Data one string at that path, in place of a file.
	TargetPath string
	// Fill, if set, rewrites each document of a file before it is merged.
	Fill func(manifest.Fields) manifest.Fields
}

// MergeValues merges files in order, as helm -f does: mappings key by key, while anything else replaces. Nulls are
// kept, so that they delete the chart's defaults. Equal values give equal JSON, and none give an empty object.
func MergeValues(files []ValuesFile) ([]byte, error) {
	merged := manifest.Fields{}
	for _, file := range files {
		lay := file.mergeInto
		if file.TargetPath != "" {
			lay = file.setIn
		}
		if err := lay(merged); err != nil {
			return nil, err
		}
	}
	return json.Marshal(merged)
}

func (f ValuesFile) mergeInto(values manifest.Fields) error {
	mappings, syntax := manifest.DecodeMappings(f.Data)
	if syntax != nil {
		return f.explain(syntax)
	}
	for _, mapping := range mappings {
		if f.Fill != nil {
			mapping = f.Fill(mapping)
		}
		overlay(values, mapping)
	}
	return nil
}

func (f ValuesFile) explain(syntax *manifest.SyntaxError) error {
	place := manifest.Origin{File: f.Name, Line: syntax.Line}.String()
	if syntax.Excerpt != "" && !f.Secret {
		place += fmt.Sprintf(", at %q", fault.Clip(syntax.Excerpt, 80))
	}
	return failedf("%s: %s", place, syntax.Problem)
}

func (f ValuesFile) setIn(values manifest.Fields) error {
	if !setTargetPath(values, f.TargetPath, string(f.Data)) {
		return failedf("%s: targetPath %s is malformed; write it as in users[0].password: a dot before each further "+
			"key, no empty key, an index from 0 to %d, and a backslash before any . [ or \\ in a key",
			f.Name, f.TargetPath, maxIndex)
	}
	if !utf8.Valid(f.Data) {
		return failedf("%s is not UTF-8 text, so it cannot be the value of %s; encode it, in base64 for example",
			f.Name, f.TargetPath)
	}
	return nil
}

func overlay(base, top manifest.Fields) {
	for key, value := range top {
		below, belowIsMapping := base[key].(manifest.Fields)
		if above, ok := value.(manifest.Fields); ok && belowIsMapping {
			overlay(below, above)
		} else {
			base[key] = value
		}
	}
}

// parseValues decodes merged values as helm -f has them, with every number a float64, but for the whole numbers that
// would then be printed with an exponent.
func parseValues(data []byte) (map[string]any, error) {
	var values map[string]any
	if len(data) > 0 && kjson.Unmarshal(data, &values) != nil {
		return nil, failedf("the values are not a mapping; write keys and values")
	}
	if values == nil {
		values = map[string]any{}
	}
	floatsBelow(firstWithExponent, values)
	return values, nil
}
