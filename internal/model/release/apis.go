package release

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// ArrivedAPIs lists the APIs that the chart asked for in vain, and that are served now. It leaves out those that the
// chart's own templates bring: a chart that renders a CRD only while it is missing would take it away again.
func (c *Component) ArrivedAPIs(served []string) (arrived []string) {
	for api, found := range c.APIs {
		if !found && manifest.HasAPI(served, api) && !c.Templates(api) {
			arrived = append(arrived, api)
		}
	}
	slices.Sort(arrived)
	return arrived
}

// DepartedAPIs lists the APIs that the chart asked for and found, and that are not served now.
func (c *Component) DepartedAPIs(served []string) (departed []string) {
	for api, found := range c.APIs {
		if found && !manifest.HasAPI(served, api) {
			departed = append(departed, api)
		}
	}
	slices.Sort(departed)
	return departed
}

// Templates reports whether a CRD or an APIService among the chart's templates or hooks brings an API.
func (c *Component) Templates(api string) bool {
	brings := func(o *manifest.Object) bool {
		if o.ID.Is(manifest.APIService) {
			_, group, _ := strings.Cut(o.ID.Name, ".")
			return group == manifest.GroupOfAPI(api)
		}
		return o.Definition != nil && !c.FromCRDsDir(o) && manifest.HasAPI(o.Definition.APIs(), api)
	}
	return slices.ContainsFunc(c.withHooks(), brings)
}

// Answers holds the APIs that a chart asked for, and whether it found each.
type Answers map[string]bool

// Found reports whether the chart asked for an API of a group, and found it.
func (a Answers) Found(group string) bool {
	for api, found := range a {
		if found && manifest.GroupOfAPI(api) == group {
			return true
		}
	}
	return false
}
