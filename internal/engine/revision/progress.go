package revision

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// maxLeft bounds the objects that are reported as left in place. One more line counts the rest.
const maxLeft = 20

// HasSettled reports whether a phase has been ready in its present form.
func (r *Revisions) HasSettled(phase *order.Phase) bool {
	return r.Settled[phase.Name] == phase.Digest && !phase.Provisional()
}

// Settle notes that a phase is ready.
func (r *Revisions) Settle(phase *order.Phase) {
	if r.Settled == nil {
		r.Settled = map[string]string{}
	}
	r.Settled[phase.Name] = phase.Digest
}

// SettledComponents holds those of the current release whose phase has been ready.
func (r *Revisions) SettledComponents() map[string]bool {
	settled := map[string]bool{}
	for phase, component := range r.Current.Components() {
		settled[component.Name] = r.HasSettled(r.Plan.Phases[phase])
	}
	return settled
}

// Deadline starts the clock of the phase that the rollout is in, if need be, and returns when that times out.
func (r *Revisions) Deadline(goal Goal, phase string, now time.Time) time.Time {
	if r.Clock.Phase != phase {
		r.Clock = store.Clock{Phase: phase, Since: now}
	}
	return r.Clock.Since.Add(goal.Timeout(phase))
}

// SetRun replaces the run of a component's hooks.
func (r *Revisions) SetRun(component string, run *hooks.Run) {
	if r.Runs == nil {
		r.Runs = map[string]*hooks.Run{}
	}
	r.Runs[component] = run
}

// HooksPending reports whether a component of the current release has hooks that have yet to start or to end.
func (r *Revisions) HooksPending(c *release.Component) bool {
	run := r.Runs[c.Name]
	due := !c.Provisional && (run == nil || run.Output != r.Plan.Outputs[c.Name])
	return len(c.Hooks) > 0 && (due || run != nil && run.Stage != hooks.Done)
}

func (r *Revisions) hooksRan(c *release.Component) bool {
	run := r.Runs[c.Name]
	return run != nil && run.Event != "" && run.Stage == hooks.Done && run.Output == r.Plan.Outputs[c.Name]
}

// InstalledInput returns the PublicInput with which a component of a phase was last rolled out, if it ever was.
func (r *Revisions) InstalledInput(phase *order.Phase, c *release.Component) string {
	if r.HasSettled(phase) || (r.hooksRan(c) || len(c.Hooks) == 0) && !c.Provisional {
		return c.PublicInput()
	}
	installed := r.Installed[c.Name]
	for _, stored := range []*release.Release{r.Current, r.Previous} {
		for _, old := range stored.Components() {
			if old.Input == installed.Input {
				return old.PublicInput()
			}
		}
	}
	if (c.ReadsSecrets || installed.Inherited) && !installed.FromStatus() {
		return ""
	}
	return installed.Input
}

// Obsolete returns the entries that the plan lacks, and the components whose delete hooks are due.
func (r *Revisions) Obsolete() (stale map[manifest.ID]order.Position, leaving map[int][]*release.Component) {
	stale = map[manifest.ID]order.Position{}
	for id, entry := range r.Inventory {
		if r.Plan.Steps[id] == nil {
			stale[id] = entry.Position
		}
	}
	if r.Unproven {
		return stale, nil
	}
	return stale, r.Leaving(r.Plan)
}

// NotePruned counts an object that has left the bundle or, given why it was left in place, warns of it.
func (r *Revisions) NotePruned(entry *store.Entry, left string) {
	open := r.History.Open()
	switch {
	case left != "" && len(r.Left) < maxLeft:
		r.Left = append(r.Left, leftPrefix(entry.ID)+left)
		r.LeftObjects = append(r.LeftObjects, entry.ID)
	case left != "":
		r.LeftUnnamed++
	case open != nil && entry.WasApplied() && !entry.Guest:
		open.Deleted++
	}
}

func leftPrefix(id manifest.ID) string {
	return id.String() + " is no longer in the bundle and was left in place: "
}

// ForgetTaken ends the warnings about objects that were left in place, and that another bundle now holds.
func (r *Revisions) ForgetTaken(taken func(manifest.ID) bool) {
	for _, id := range r.LeftObjects {
		if taken(id) {
			r.Left = slices.DeleteFunc(r.Left, func(text string) bool {
				return strings.HasPrefix(text, leftPrefix(id))
			})
		}
	}
	r.LeftObjects = slices.DeleteFunc(r.LeftObjects, taken)
	if len(r.Left) == 0 {
		r.LeftUnnamed = 0 // They went the way of those that were named.
	}
}

// Conclude gives the open revision the outcome that goes with a failure, or with none so far.
func (r *Revisions) Conclude(failure *fault.Fault, now time.Time) {
	if failure == nil {
		r.History.Conclude(v1alpha1.OutcomeProgressing, "", now)
	} else {
		r.History.Conclude(v1alpha1.OutcomeFailed, failure.Reason, now)
	}
}

// Succeed closes the revision, once what it replaced is pruned.
func (r *Revisions) Succeed(now time.Time) {
	components, releases := r.Current.ByName(), map[string]bool{}
	for _, c := range components {
		releases[c.Release] = true
	}
	maps.DeleteFunc(r.Runs, func(name string, _ *hooks.Run) bool { return components[name] == nil })
	r.Retired = slices.DeleteFunc(r.Retired, func(name string) bool { return !releases[name] })
	r.History.Conclude(v1alpha1.OutcomeSucceeded, "", now)
	r.Complete, r.Unproven, r.Installed, r.Clock = true, false, installsOf(r.Current), store.Clock{}
	r.Secrets = r.stillRendered(r.Secrets)
	r.keep(r.History[0].Revision, r.Current)
	if r.Rollback != nil && r.Rollback.Undone {
		r.Rollback = nil
	}
}
