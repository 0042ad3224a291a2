package gitops

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/report/terminal"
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
	resource := strings.ToLower(n.id.Kind) + "s." + n.id.Group
	return "-n " + terminal.Quote(n.id.Namespace) + " " + terminal.Quote(resource+"/"+n.id.Name)
}
