package render

import (
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	// maxIndex keeps a short path from making a long list.
	maxIndex = 999
	// maxPathDepth is more than a path within the API's limit can reach.
	maxPathDepth = 250
)

func init() { strvals.MaxIndex, strvals.MaxNestedNameLevel = maxIndex, maxPathDepth }

// escapeSetSyntax escapes what ends a key of helm --set, unless it is escaped already.
var escapeSetSyntax = strings.NewReplacer(`\\`, `\\`, `\=`, `\=`, `\,`, `\,`, "=", `\=`, ",", `\,`)

// setTargetPath puts text at a path such as a.b[0].c, and reports whether the path is well formed. Helm parses only
// the path: it would read syntax in the text, and fail on a value of another type that is in the way.
func setTargetPath(values manifest.Fields, path, text string) bool {
	branch, err := strvals.ParseString(escapeSetSyntax.Replace(path) + "=leaf")
	return err == nil && graft(values, branch, text) != nil
}

// graft returns parent with text in place of the branch's leaf. Whatever is in the way is replaced, as in a merge. It
// returns nil for a branch with no leaf, which Helm makes of an empty key.
func graft(parent, branch any, text string) any {
	switch branch := branch.(type) {
	case string:
		return text
	case []any:
		list, _ := parent.([]any)
		list = append(list, make([]any, max(0, len(branch)-len(list)))...)
		last := len(branch) - 1
		list[last] = graft(list[last], branch[last], text)
		if list[last] != nil {
			return list
		}
	case manifest.Fields:
		mapping, ok := parent.(manifest.Fields)
		if !ok {
			mapping = manifest.Fields{}
		}
		for key, rest := range branch {
			mapping[key] = graft(mapping[key], rest, text)
			if mapping[key] != nil {
				return mapping
			}
		}
	}
	return nil
}
