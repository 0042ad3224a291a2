package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var lineSigns = map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}

const contextLines = 2

// toYAML writes an object with sorted keys, and folds no line.
func toYAML(object manifest.Fields) string {
	if object == nil {
		return ""
	}
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	_ = encoder.Encode(object) // It was decoded from JSON.
	_ = encoder.Close()
	return text.String()
}

// diff returns the hunks of a unified diff. Each header ends with the path of the first line that changes.
func diff(before, after manifest.Fields) string {
	from, to := toYAML(before), toYAML(after)
	// The edits were made from this text.
	unified, _ := udiff.ToUnifiedDiff("", "", from, udiff.Lines(from, to), contextLines)
	lines := strings.Split(from, "\n")
	var out strings.Builder
	for _, hunk := range unified.Hunks {
		var body strings.Builder
		counts := map[udiff.OpKind]int{}
		for _, line := range hunk.Lines {
			counts[line.Kind]++
			body.WriteString(lineSigns[line.Kind] + line.Content)
		}
		first := slices.IndexFunc(hunk.Lines, func(l udiff.Line) bool { return l.Kind != udiff.Equal })
		header := fmt.Sprintf("@@ -%d,%d +%d,%d @@ %s",
			min(hunk.FromLine, len(lines)-1), counts[udiff.Equal]+counts[udiff.Delete],
			hunk.ToLine, counts[udiff.Equal]+counts[udiff.Insert],
			pathOf(hunk.Lines[first].Content, lines[:hunk.FromLine-1+first]))
		out.WriteString(strings.TrimSpace(header) + "\n" + body.String())
	}
	return out.String()
}

// pathOf names the last few keys that a line of YAML is under, given the lines above it.
func pathOf(line string, above []string) string {
	const shown = 4
	var keys []string
	depth := len(line) - len(strings.TrimLeft(line, " -"))
	for _, line := range slices.Backward(above) {
		content := strings.TrimLeft(line, " -")
		if key, _, isKey := strings.Cut(content, ":"); isKey && len(line)-len(content) < depth {
			keys, depth = append(keys, key), len(line)-len(content)
		}
	}
	if len(keys) > shown {
		keys = append(keys[:shown], "..")
	}
	slices.Reverse(keys)
	return strings.Join(keys, ".")
}

// repeats holds the hunks that have been printed, each by its path and the lines that it changes.
type repeats map[string]bool

// without returns a diff less the changes of labels that an earlier one had, and the paths of those. A new version of a
// chart changes the same labels on every object.
func (r repeats) without(text string) (rest string, paths []string) {
	var fresh []string
	for hunk := range strings.SplitSeq("\n"+text, "\n@@ ") {
		if hunk == "" || text == "" {
			continue
		}
		lines := strings.Split(strings.TrimSuffix(hunk, "\n"), "\n")
		_, path, _ := strings.Cut(lines[0], "@@ ")
		key := path + strings.Join(slices.DeleteFunc(slices.Clone(lines[1:]), func(line string) bool {
			return strings.HasPrefix(line, " ")
		}), "\n")
		if r[key] && strings.HasSuffix(path, "labels") {
			paths = append(paths, path)
		} else {
			rest, fresh = rest+"@@ "+strings.Join(lines, "\n")+"\n", append(fresh, key)
		}
	}
	for _, key := range fresh {
		r[key] = true
	}
	return rest, paths
}
