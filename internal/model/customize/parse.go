package customize

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	yamlstream "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/fault"
)

// parse tells the kind of a patch by its shape.
func parse(text string) (edit, error) {
	data, err := yaml.YAMLToJSONStrict([]byte(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the patch is not valid YAML (%s); correct it",
			fault.Clip(strings.Join(strings.Fields(err.Error()), " "), 200))
	case goesOn(text):
		return nil, errors.New("the patch has more than one YAML document; give each an entry of its own in patches")
	case bytes.HasPrefix(data, []byte("[")):
		return parseOperations(data)
	case bytes.HasPrefix(data, []byte("{")):
		return parseMerge(data)
	}
	return nil, errors.New("the patch is neither a list nor a map; " +
		"write a list of JSON patch operations, or a part of the object")
}

// goesOn reports whether anything follows the first document, which the conversion to JSON would ignore.
func goesOn(text string) bool {
	decoder := yamlstream.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		var document any
		if err := decoder.Decode(&document); err != nil {
			return !errors.Is(err, io.EOF)
		}
		if !first && document != nil {
			return true
		}
	}
}
