package order

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// crdFiles holds the objects that a release's charts have in their crds/.
type crdFiles map[manifest.ID]*release.CRDFile

// counted returns a component's object or, if that is a file of crds/ and another copy counts, that copy in its place.
func (f crdFiles) counted(c *release.Component, object *manifest.Object) *manifest.Object {
	file := f[object.ID]
	if file == nil || file.Hash == object.Hash || !c.FromCRDsDir(object) {
		return object
	}
	replacement := *file.Object
	replacement.Origin = object.Origin
	return &replacement
}

// settleCRDFiles takes the shared CRDs out of what the bundle applies, and warns of the copies that do not count.
func (p *Plan) settleCRDFiles(r *release.Release, files crdFiles) {
	shared := r.SharedCRDs()
	for id, file := range files {
		step := p.Steps[id]
		step.Shareable, step.Shared = file.Shareable, file.Shareable && slices.Contains(shared, id.Name)
		if step.Shared {
			delete(p.Steps, id)
		}
	}
	for phase, c := range r.Components() {
		var skipped []string
		for _, object := range c.Objects {
			if files.counted(c, object) != object {
				skipped = append(skipped, fmt.Sprintf("%s in %s", object.ID, object.Origin.File))
			}
		}
		if len(skipped) > 0 {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s: skipped, as the bundle has another copy that differs: %s",
				release.Place(p.Phases[phase].Name, c.Name), fault.Few(skipped, 3, ", ")))
		}
	}
}

// foundByChart reports whether a step's chart asked for the object's API and found it. On a cluster that lacks the
// API the chart leaves the object out, so the object does not wait for a CRD that a later phase brings.
func (p *Plan) foundByChart(step *Step) bool {
	return slices.ContainsFunc(p.Phases[step.Phase].Components, func(c *release.Component) bool {
		return c.Name == step.Component && c.APIs.Found(step.ID.Group)
	})
}
