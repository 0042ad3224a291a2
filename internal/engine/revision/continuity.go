package revision

import (
	"slices"

	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// witnesses returns the objects by which an installation of a component is known, whatever it is called: its lasting
// workloads, or all its objects if it has none.
// A ConfigMap that passes between two applications does not make them one.
func witnesses(c *release.Component) []*manifest.Object {
	workloads := slices.DeleteFunc(slices.Clone(c.Objects), func(o *manifest.Object) bool {
		return order.ProofOf(o.ID) != order.StrongProof
	})
	if len(workloads) == 0 {
		return c.Objects
	}
	return workloads
}

// goesWith reports whether an installation of a component goes wherever the objects that match do.
func goesWith(c *release.Component, matches func(manifest.ID) bool) bool {
	proves := func(o *manifest.Object) bool { return matches(o.ID) && !order.Protected(o.ID) }
	remains := func(o *manifest.Object) bool { return !matches(o.ID) }
	return slices.ContainsFunc(witnesses(c), proves) || len(c.Objects) > 0 && !slices.ContainsFunc(c.Objects, remains)
}

// continues reports whether a component is in a plan, if only under another name.
func continues(c *release.Component, in *order.Plan) bool {
	if in == nil {
		return false
	}
	sameRelease := func(other *release.Component) bool { return other.Release == c.Release }
	hasRelease := func(phase *order.Phase) bool { return slices.ContainsFunc(phase.Components, sameRelease) }
	return in.Outputs[c.Name] != "" || slices.ContainsFunc(in.Phases, hasRelease) ||
		goesWith(c, func(id manifest.ID) bool { return in.Steps[id] != nil })
}

// skipHooksOfNewcomers marks the components that join the bundle and are there already: adopted, moved from another
// bundle, renamed, or found again as they were before the state was lost. Nothing is being installed.
func (r *Revisions) skipHooksOfNewcomers(out Output) {
	known, renderers := r.Current.ByName(), map[manifest.ID]int{}
	for _, c := range out.Release.Components() {
		for _, object := range c.Objects {
			renderers[object.ID]++
		}
	}
	isThere := func(o *manifest.Object) bool {
		entry := r.Inventory[o.ID]
		return entry != nil && (entry.UID != "" || entry.Existed && !out.Kept[o.ID]) &&
			!order.Protected(o.ID) && renderers[o.ID] == 1
	}
	for _, c := range out.Release.Components() {
		before, installed := r.Installed[c.Name]
		old, run := known[c.Name], r.Runs[c.Name]
		same := c.HasInput(before.Input) && before.Revision == c.Revision
		joins := (old == nil || old.Provisional) && (r.Current == nil || run == nil && (!installed || same))
		upgraded := before.Input != "" && !c.HasInput(before.Input) || c.Takeover == release.TakeoverUpgrade
		unfinished := run != nil && run.Stage != hooks.Done
		if !joins || len(c.Hooks) == 0 || c.Provisional || upgraded || unfinished {
			continue
		}
		evidence := witnesses(c)
		if installed { // The installation is known, so any object will do.
			evidence = c.Objects
		}
		if slices.ContainsFunc(evidence, isThere) || before.Inherited {
			r.SetRun(c.Name, hooks.Skipped(out.Plan.Outputs[c.Name]))
		}
	}
}

// Leaving returns, by the index of their phase, the components whose delete hooks are due if they go. They are as
// they were last rolled out. stays is nil when the whole bundle goes.
func (r *Revisions) Leaving(stays *order.Plan) map[int][]*release.Component {
	found, seen := map[int][]*release.Component{}, map[string]bool{}
	for _, stored := range []*release.Release{r.Current, r.Previous} {
		for phase, c := range stored.Components() {
			if !seen[c.Name] && r.installedByUs(c) && !slices.Contains(r.Orphans, c.Name) && !continues(c, stays) {
				found[phase] = append(found[phase], c)
			}
			seen[c.Name] = true
		}
	}
	return found
}

// installedByUs is false for a component that was to be adopted and whose turn never came: it is still another's.
func (r *Revisions) installedByUs(c *release.Component) bool {
	run := r.Runs[c.Name]
	return run != nil && (run.Event != "" || slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool {
		entry := r.Inventory[o.ID]
		return entry != nil && entry.UID != "" && !entry.Guest
	}))
}
