package helmimport

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// keyOrder is that in which a person writes a bundle. Other keys follow by the alphabet.
var keyOrder = []string{"name", "namespace", "releaseName", "storageNamespace", "adopt", "repo", "chart", "version"}

// WriteYAML writes a bundle to be read and edited.
func WriteYAML(out io.Writer, bundle *v1alpha1.PlatformBundle) error {
	data, err := json.Marshal(bundle)
	if err != nil {
		return err
	}
	fields, err := manifest.Parse(data)
	if err != nil {
		return err
	}
	text, err := exactYAML(fields, ordered(runtime.DeepCopyJSON(fields)))
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

// exactYAML writes fields, which layout holds in the order to write them in. Values must come back exactly, or adoption
// is an upgrade. The library garbles a few, such as the key <<, and JSON is YAML too.
func exactYAML(fields manifest.Fields, layout any) ([]byte, error) {
	text, err := yaml.Marshal(layout)
	if read, _ := manifest.DecodeMappings(text); err == nil && len(read) == 1 && reflect.DeepEqual(read[0], fields) {
		return text, nil
	}
	text, err = json.MarshalIndent(fields, "", "  ")
	return append(text, '\n'), err
}

func ordered(value any) any {
	switch value := value.(type) {
	case manifest.Fields:
		rank := func(key string) uint { return uint(slices.Index(keyOrder, key)) } // -1 becomes the greatest.
		mapping := yaml.MapSlice{}
		byRank := func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) }
		for _, key := range slices.SortedFunc(maps.Keys(value), byRank) {
			item := value[key]
			if key != "values" {
				item = ordered(item)
			}
			mapping = append(mapping, yaml.MapItem{Key: key, Value: item})
		}
		return mapping
	case []any:
		for i := range value {
			value[i] = ordered(value[i])
		}
	}
	return value
}
