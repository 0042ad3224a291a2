package engine

import (
	"slices"

	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// witnesses returns the objects by which an installation of a component is known, whatever it is called: its lasting
// workloads, or all its objects if it has none. A ConfigMap that passes between two applications does not make them one.
func witnesses(c *release.Component) []*manifest.Object {
	workloads := slices.DeleteFunc(slices.Clone(c.Objects), func(o *manifest.Object) bool {
		return !manifest.IsWorkload(o.ID) || o.ID.Is(manifest.Job)
	})
	if len(workloads) == 0 {
		return c.Objects
	}
	return workloads
}

// skipHooksOfNewcomers marks the components that join the bundle and are there already: adopted, moved from another
// bundle, renamed, or found again after the state was lost. Nothing is being installed.
func (p *pass) skipHooksOfNewcomers(r *reading) {
	known, renderers := p.record.Current.ByName(), map[manifest.ID]int{}
	for _, c := range r.Release.Components() {
		for _, object := range c.Objects {
			renderers[object.ID]++
		}
	}
	for _, c := range r.Release.Components() {
		if old := known[c.Name]; len(c.Hooks) == 0 || c.Provisional || c.Takeover == release.TakeoverUpgrade || old != nil && !old.Provisional {
			continue
		}
		_, installed := p.record.Installed[c.Name]
		if p.record.Current != nil && (installed || p.record.Runs[c.Name] != nil) {
			continue
		}
		evidence := witnesses(c)
		if installed { // Only the state is lost, so any object will do.
			evidence = c.Objects
		}
		if slices.ContainsFunc(evidence, func(o *manifest.Object) bool {
			entry := p.record.Inventory[o.ID]
			return entry != nil && (entry.UID != "" || entry.Existed && !r.kept[o.ID]) && !order.Protected(o.ID) && renderers[o.ID] == 1
		}) {
			p.setRun(c.Name, hooks.Skipped(r.Plan.Outputs[c.Name]))
		}
	}
}

// continues reports whether a component is in a plan, if only under another name.
func continues(c *release.Component, in *order.Plan) bool {
	if in == nil {
		return false
	}
	stays := func(o *manifest.Object) bool { return in.Steps[o.ID] != nil }
	return in.Outputs[c.Name] != "" ||
		slices.ContainsFunc(witnesses(c), func(o *manifest.Object) bool { return stays(o) && !order.Protected(o.ID) }) ||
		len(c.Objects) > 0 && !slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool { return !stays(o) }) ||
		slices.ContainsFunc(in.Phases, func(phase *order.Phase) bool {
			return slices.ContainsFunc(phase.Components, func(other *release.Component) bool { return other.Release == c.Release })
		})
}
