package gitops

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// valuesOrder follows helm-controller through valuesFrom. At an entry with a targetPath it lays the inline values over
// what it has so far and sets the path, and at the end it lays them over once more. So the entry wins only where it has
// written into a mapping or list that the two share: not at the top, nor in a mapping that an earlier entry has too.
type valuesOrder struct{ merged, inline manifest.Fields }

func newValuesOrder(inline manifest.Fields) *valuesOrder {
	return &valuesOrder{inline: runtime.DeepCopyJSON(inline)}
}

// addFile takes a file that is not at hand for an empty one.
func (o *valuesOrder) addFile(data []byte) {
	mappings, _ := manifest.DecodeMappings(data) // The render reports what is wrong with it.
	for _, mapping := range mappings {
		o.merged = laidOver(o.merged, mapping)
	}
}

// isHidden takes the next entry with a targetPath, and reports whether the inline values win over it.
func (o *valuesOrder) isHidden(path string) bool {
	mark := fmt.Sprintf("set-by-%x", sha256.Sum256([]byte(path)))
	o.merged = laidOver(o.merged, o.inline)
	err := strvals.ParseIntoString(path+"="+mark, o.merged)
	return err == nil && !bytes.Contains(encode(laidOver(o.merged, o.inline)), []byte(mark))
}

// laidOver copies only the mappings that both have.
func laidOver(below, above manifest.Fields) manifest.Fields {
	result := manifest.Fields{}
	maps.Copy(result, below)
	for key, value := range above {
		lower, hasLower := below[key].(manifest.Fields)
		if upper, hasUpper := value.(manifest.Fields); hasLower && hasUpper {
			value = laidOver(lower, upper)
		}
		result[key] = value
	}
	return result
}

// settleTargetPath makes an entry of valuesFrom mean what it does in Flux, and reports whether it is still needed.
// There it wins over the inline values, and its content is read as by helm --set. In a bundle it is plain text.
func (f *flux) settleTargetPath(n *node, ref v1alpha1.ValuesReference, values manifest.Fields, literal bool) bool {
	id := valuesID(ref)
	data, found := f.data(id)[ref.GetKey()]
	if found && !literal && !isEncrypted(f.catalog.find(id)) && !isPlainText(string(data)) {
		if id.Is(manifest.Secret) {
			n.gap("Flux reads key %s of %s as a number, a list or quoted text, and a bundle as it is: "+
				"put the value in a values file in the Secret", ref.GetKey(), id)
		} else if setAsFlux(values, ref.TargetPath, string(data)) == nil {
			n.note("key %s of %s is not plain text to Flux, so its present value is copied into values",
				ref.GetKey(), id)
			return false
		}
	}
	branch, err := strvals.ParseString(ref.TargetPath + "=leaf")
	if err == nil && !remove(values, branch) {
		n.gap("values has a list on the way to the targetPath %s, and wins over it: "+
			"move the list to valuesFrom", ref.TargetPath)
	}
	return true
}

func setAsFlux(values manifest.Fields, path, text string) error {
	for _, mark := range []string{`"`, "'"} {
		if strings.HasPrefix(text, mark) && strings.HasSuffix(text, mark) {
			return strvals.ParseIntoString(path+"="+strings.Trim(text, `"'`), values)
		}
	}
	return strvals.ParseInto(path+"="+text, values)
}

func isPlainText(text string) bool {
	values := manifest.Fields{}
	return setAsFlux(values, "key", text) != nil || reflect.DeepEqual(values, manifest.Fields{"key": text})
}

// remove takes out of values what would hide the leaf of a branch. It fails where that is a whole list.
func remove(values, branch manifest.Fields) bool {
	for key, rest := range branch {
		inner, isMapping := values[key].(manifest.Fields)
		switch rest := rest.(type) {
		case []any:
			return values[key] == nil
		case manifest.Fields:
			if isMapping {
				return remove(inner, rest)
			}
		}
		delete(values, key)
	}
	return true
}
