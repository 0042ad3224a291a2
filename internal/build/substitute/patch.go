package substitute

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Patch fills a patch and its target. body is patch.Patch, parsed. A patch with nothing to fill keeps its text.
func (f *Filler) Patch(place string, patch v1alpha1.Patch, body any) v1alpha1.Patch {
	w := walk{Filler: f, source: place + ".target"}
	t := &patch.Target
	for _, field := range []*string{&t.Group, &t.Kind, &t.Name, &t.Namespace, &t.LabelSelector} {
		*field = w.shownText(*field)
	}
	w.source = place
	filled := body
	if operations, isList := body.([]any); isList {
		filled = w.operations(operations)
	} else if fields, isMapping := body.(manifest.Fields); isMapping {
		filled = w.mapping(fields)
	}
	if !reflect.DeepEqual(filled, body) {
		patch.Patch = flowYAML(filled)
	}
	return patch
}

// operations fills a JSON patch, whose paths are shown in errors, and which can rename an object.
func (w *walk) operations(operations []any) []any {
	filled := make([]any, len(operations))
	for i, operation := range operations {
		fields, _ := operation.(manifest.Fields)
		target := strings.ReplaceAll(manifest.Text(fields, "path"), "/", ".")
		w.path = []string{fmt.Sprintf("[%d]", i)}
		w.isShown = func(path []string) bool {
			return len(path) < 2 || path[1] != ".value" || isIdentity(slices.Concat([]string{target}, path[2:]))
		}
		filled[i] = w.value(operation)
	}
	return filled
}

// flowYAML writes JSON with all but printable ASCII escaped. YAML would refuse some of the characters that JSON leaves
// bare, and take others for line breaks.
func flowYAML(value any) string {
	data, _ := json.Marshal(value) // It holds only JSON values.
	var text strings.Builder
	for _, r := range string(data) {
		if r > '~' {
			fmt.Fprintf(&text, `\U%08X`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String()
}
