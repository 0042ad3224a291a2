package drift

import (
	"strconv"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// pointer is a JSON pointer, in which * stands for any key or index.
type pointer []string

var (
	unescape = strings.NewReplacer("~1", "/", "~0", "~")
	escape   = strings.NewReplacer("~", "~0", "/", "~1")
)

func parsePointers(texts []string) []pointer {
	pointers := make([]pointer, len(texts))
	for i, text := range texts {
		for token := range strings.SplitSeq(strings.TrimPrefix(text, "/"), "/") {
			pointers[i] = append(pointers[i], unescape.Replace(token))
		}
	}
	return pointers
}

func (p pointer) String() string {
	var text strings.Builder
	for _, token := range p {
		text.WriteString("/" + escape.Replace(token))
	}
	return text.String()
}

func (p pointer) agrees(path []string) bool {
	for i := range min(len(p), len(path)) {
		if p[i] != "*" && p[i] != path[i] {
			return false
		}
	}
	return true
}

// covers reports whether path is at p or below it.
func (p pointer) covers(path []string) bool { return len(p) <= len(path) && p.agrees(path) }

// below returns what is left of p if it leads through path.
func (p pointer) below(path []string) (pointer, bool) {
	if len(p) > len(path) && p.agrees(path) {
		return p[len(path):], true
	}
	return nil, false
}

// graft puts into desired what actual has at p.
func graft(desired, actual any, p pointer) any {
	if len(p) == 0 {
		return actual
	}
	switch into := desired.(type) {
	case manifest.Fields:
		from, _ := actual.(manifest.Fields)
		for key, value := range from {
			if p.agrees([]string{key}) && (into[key] != nil || len(p) == 1) {
				into[key] = graft(into[key], value, p[1:])
			}
		}
	case []any:
		from, _ := actual.([]any)
		for i := range min(len(into), len(from)) {
			if p.agrees([]string{strconv.Itoa(i)}) {
				into[i] = graft(into[i], from[i], p[1:])
			}
		}
	}
	return desired
}
