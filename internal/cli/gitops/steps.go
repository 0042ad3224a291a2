package gitops

import (
	"regexp"
	"slices"
	"strings"
)

const applyStep = "2. Save the bundles, and run kubectl bundle plan -f FILE, then kubectl bundle apply -f FILE."

// concerned returns the nodes that move to bundles and, with them, those that apply one. Parents come first.
func (i *importer) concerned() (moving, all []*node) {
	for _, n := range i.nodes {
		for _, ancestor := range slices.Backward(n.lineage()) {
			if !n.staying && ancestor.id.Group != "" && !slices.Contains(all, ancestor) {
				all = append(all, ancestor)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(n *node) bool { return n.staying }), all
}

// argument names a node on kubectl's command line.
func (n *node) argument() string {
	return "-n " + quote(n.id.Namespace) + " " + quote(strings.ToLower(n.id.Kind)+"s."+n.id.Group+"/"+n.id.Name)
}

var plainWord = regexp.MustCompile(`^[a-z0-9][-./a-z0-9]*$`)

// quote keeps a name from a file from being anything else to a shell.
func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
