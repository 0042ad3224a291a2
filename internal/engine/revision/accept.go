package revision

import (
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// Output is a build that has no fault.
type Output struct {
	Release *release.Release
	// Plan is nil if Release is the current one.
	Plan *order.Plan
	// Requested means that the reconcile annotation asked for it.
	Requested bool
	// Existing holds the new objects that exist, and can be taken. Kept holds those of them that an uninstall would
	// have left too, and that so prove no installation.
	Existing, Kept map[manifest.ID]bool
	// Cautions warn of what it does to CRDs.
	Cautions []string
}

// Added returns the objects that a plan, which may be nil, would add to the inventory.
func (r *Revisions) Added(plan *order.Plan) (added []manifest.ID) {
	if plan == nil {
		return nil
	}
	for id, step := range plan.Steps {
		if !r.Holds(id) && !step.Unresolved && (!step.Preview || id.Is(manifest.Namespace)) {
			added = append(added, id)
		}
	}
	return added
}

// Accept makes output the current release, and enters its objects in the inventory, which has to be saved before any
// of them is created. The caller has made sure that no other bundle holds them.
func (r *Revisions) Accept(goal Goal, out Output, now time.Time) {
	if out.Plan != nil {
		r.enter(out)
		r.enterHelmLeftovers(out)
		r.supersede(out)
		r.revise(goal, out, now)
		r.makeCurrent(goal, out)
		r.useConsentOnChanges(goal)
	}
	r.Spec, r.Rollback = goal.Digest, nil
	r.DropPending()
}

func (r *Revisions) enter(out Output) {
	// Only an adoption that goes on prunes what Helm has left, and that enters it again.
	maps.DeleteFunc(r.Inventory, func(_ manifest.ID, entry *store.Entry) bool { return !entry.Held() })
	for _, id := range r.Added(out.Plan) {
		r.Inventory[id] = &store.Entry{ID: id, Existed: out.Existing[id]}
	}
	for id, step := range out.Plan.Steps {
		if entry := r.Inventory[id]; entry != nil {
			entry.Version, entry.Position = step.Version, step.Position
			entry.Protected = step.Certificate != nil && step.Certificate.Mesh
			entry.Component, entry.Orphan = step.Component, false
		}
	}
	r.followInstalls(out)
	r.skipHooksOfNewcomers(out)
}

// enterHelmLeftovers has the objects pruned that only an adopted Helm release has, as helm upgrade would.
func (r *Revisions) enterHelmLeftovers(out Output) {
	for phase, c := range out.Release.Components() {
		unrendered := c.Provisional && len(c.Objects) == 0
		installed := r.Installed[c.Name] // One that is read from the status has no Release.
		if unrendered || installed.Release == c.Release || installed.Release == "" && installed.Input != "" {
			continue
		}
		for _, old := range c.HelmObjects {
			if out.Plan.Steps[old.ID] != nil || r.Holds(old.ID) {
				continue
			}
			r.Inventory[old.ID] = &store.Entry{
				ID: old.ID, Version: old.Version, Component: c.Name, HelmRelease: c.Release, Existed: true,
				Position: order.Position{Phase: phase, Tier: order.TierOf(&manifest.Object{ID: old.ID})},
			}
		}
	}
}

// supersede settles what is kept of the current release before other output takes its place. It becomes the rollback
// target if it has succeeded, unless the objects stay the same, which makes no revision.
func (r *Revisions) supersede(out Output) {
	if r.Current == nil || r.Plan.Digest == out.Plan.Digest {
		return
	}
	replaced := r.Current
	if r.Complete || r.History.Succeeded(r.Plan.Digest) {
		replaced = r.Previous
		r.Previous, r.PreviousObjects = r.Current.Confirmed(), r.Plan.Objects()
	}
	// Live objects may hold these until the rollout is over.
	r.RememberSecrets(without(replaced.SecretValues(), out.Release.SecretValues()))
}

// revise enters output in the history, if it is new.
func (r *Revisions) revise(goal Goal, out Output, now time.Time) {
	if r.isNewest(out.Plan) {
		return
	}
	sameSpec, open := r.Spec == goal.Digest, r.History.Open()
	if open != nil && sameSpec && r.Rollback == nil && !r.Current.Final() {
		// The rollout has reached what could not be worked out at its start. It is still the same rollout.
		open.Digest, open.Versions = out.Plan.Digest, history.Versions(r.Previous, out.Release)
		open.Components = r.changedBy(out, open.Components)
		return
	}
	cause := v1alpha1.CauseSourceChanged
	switch {
	case len(r.History) == 0:
		cause = v1alpha1.CauseInstall
	case !sameSpec:
		cause = v1alpha1.CauseSpecChanged
	case r.Rollback != nil && out.Requested:
		cause = v1alpha1.CauseRetry
	case len(out.Release.Regenerated(r.Current)) > 0:
		cause = v1alpha1.CauseRegenerate
	}
	r.begin(cause, out, now)
}

// changedBy adds to known the components that output adds, changes or removes.
func (r *Revisions) changedBy(out Output, known []string) []string {
	if r.Plan == nil {
		return history.Components(known, nil, out.Plan.Outputs)
	}
	return history.Components(known, r.Plan.Outputs, out.Plan.Outputs)
}

func (r *Revisions) isNewest(plan *order.Plan) bool {
	return len(r.History) > 0 && r.History[0].Digest == plan.Digest
}

func (r *Revisions) begin(cause v1alpha1.Cause, out Output, now time.Time) {
	versions := history.Versions(r.Current, out.Release)
	r.History.Begin(v1alpha1.Revision{
		Digest: out.Plan.Digest, Cause: cause, Versions: versions, Components: r.changedBy(out, nil),
	}, now)
	r.Refused = v1alpha1.Refusals{}
	r.Clock, r.Cautions, r.Left, r.LeftObjects, r.LeftUnnamed = store.Clock{}, nil, nil, nil, 0
}

func (r *Revisions) makeCurrent(goal Goal, out Output) {
	r.Caution(out.Cautions...)
	maps.DeleteFunc(r.Settled, func(name, digest string) bool {
		same := func(phase *order.Phase) bool { return phase.Name == name && phase.Digest == digest }
		return !slices.ContainsFunc(out.Plan.Phases, same)
	})
	r.Current, r.Plan, r.Complete = out.Release, out.Plan, false
	r.NoteOrphans(goal)
}

// Doubt prepares the return to the given forms from a rollout that did not finish.
//
// A crash or a lost answer can keep one of that rollout's applies out of the inventory. The object would then pass for
// one that has kept its old form and drifted, and be put back out of turn, or not at all. Its form is made unknown.
func (r *Revisions) Doubt(forms map[manifest.ID]*manifest.Object, unsure func(*store.Entry, *manifest.Object) bool) {
	if r.Complete || r.Plan == nil {
		return
	}
	for id, entry := range r.Inventory {
		step, form := r.Plan.Steps[id], forms[id]
		if form != nil && (step == nil || entry.Hash == form.Hash && step.Hash != form.Hash) && unsure(entry, form) {
			entry.Hash = ""
		}
	}
}
