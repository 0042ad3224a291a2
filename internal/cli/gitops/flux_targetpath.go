package gitops

import (
	"reflect"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// settleTargetPath makes an entry of valuesFrom mean what it does in Flux, and reports whether it is still needed.
// There it wins over the inline values, and its content is read as by helm --set. In a bundle it is plain text.
func (f *flux) settleTargetPath(n *node, ref v1alpha1.ValuesReference, values manifest.Fields, literal bool) bool {
	id := valuesID(ref)
	data, found := f.data(id)[ref.GetKey()]
	if found && !literal && f.catalog.find(id)["sops"] == nil && !isPlainText(string(data)) {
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
	if err == nil && (found || !ref.Optional) && !remove(values, branch) {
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
