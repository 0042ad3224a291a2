package revision

import (
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// TakeRollbackRequest reports, once, a new value of the rollback annotation.
// The answer to an earlier value goes with that value.
func (r *Revisions) TakeRollbackRequest(goal Goal) bool {
	token := goal.Annotations[v1alpha1.RollbackAnnotation]
	if token == r.RollbackToken {
		return false
	}
	r.Refused.Rollback = ""
	if token == "" || goal.Spec.Suspend {
		return false
	}
	r.RollbackToken = token
	return r.Current != nil // Otherwise the annotation came with the bundle, or outlived its state.
}

// RollbackRefusal says why the bundle cannot go back, if it cannot.
func (r *Revisions) RollbackRefusal(goal Goal, around order.Surroundings) string {
	switch {
	case r.Previous == nil || r.Current == nil:
		return "there is no earlier revision that succeeded"
	case r.Complete && r.Spec != goal.Digest:
		return "the last revision that succeeded is the one that runs"
	case r.Rollback != nil:
		return "the bundle is rolled back already"
	case r.Complete && planOf(r.Previous, around).Digest == r.Plan.Digest:
		return "the earlier revision that succeeded has the same objects as the one that runs"
	}
	return rollbackLosesValues(r.Record)
}

// RollbackTarget returns an earlier render, with its CRDs as they are now.
// Going back to an older one could erase fields.
func (r *Revisions) RollbackTarget(render *release.Release, around order.Surroundings) Output {
	target := render.Replacing(func(object *manifest.Object) *manifest.Object {
		entry, step := r.Inventory[object.ID], r.Plan.Steps[object.ID]
		switch {
		case !object.ID.Is(manifest.CRD) || entry == nil || entry.Hash == object.Hash:
			return object
		case step != nil && step.Hash == entry.Hash:
			return step.Object
		}
		return nil // Its applied form is in no stored release, so it leaves the bundle and stays.
	})
	return Output{Release: target, Plan: planOf(target, around)}
}

// RollBack closes the revision that is given up, and opens the one that restores target. what completes a sentence
// about the former.
func (r *Revisions) RollBack(goal Goal, target Output, what string, now time.Time) {
	rollback := &store.Rollback{
		Spec: goal.Digest, Rejected: inputsOf(r.Current),
		Message: fault.Clip(fmt.Sprintf("revision %d %s", r.History[0].Revision, what), 2048),
	}
	r.enter(target)
	r.RememberSecrets(without(r.Current.SecretValues(), target.Release.SecretValues()))
	if open := r.History.Open(); open != nil {
		r.History.Conclude(v1alpha1.OutcomeRolledBack, open.Reason, now)
	}
	r.begin(v1alpha1.CauseRollback, target, now)
	r.makeCurrent(goal, target)
	r.DropPending()
	r.Spec, r.Rollback, r.Regenerating = goal.Digest, rollback, nil
	for id, entry := range r.Inventory {
		if entry.Existed && r.Plan.Steps[id] == nil {
			entry.Orphan = true // Undoing an adoption must not delete what was adopted.
		}
	}
}

// RolledBack reports whether an earlier revision stands in for the goal.
func (r *Revisions) RolledBack(goal Goal) bool {
	return r.Rollback != nil && r.Rollback.Spec == goal.Digest
}

// Rejects reports whether output is again what was rolled back.
func (r *Revisions) Rejects(goal Goal, out Output) bool {
	held := r.Awaiting(goal) && out.Plan != nil && out.Plan.Digest == r.PendingPlan.Digest
	if !r.RolledBack(goal) || out.Requested || held {
		return false
	}
	for _, component := range out.Release.Components() {
		// The inputs of a provisional component were read from the objects that the rollback has restored.
		if !component.Provisional && component.Given != r.Rollback.Rejected[component.Name] {
			return false
		}
	}
	return true
}

// inputsOf identifies the sources and values of a release, whatever random values came of them.
func inputsOf(r *release.Release) map[string]string {
	inputs := map[string]string{}
	for _, component := range r.Components() {
		inputs[component.Name] = component.Given
	}
	return inputs
}
