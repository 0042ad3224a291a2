package revision

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Consent is what spec.acceptDataLoss still allows. Each entry serves one change of its CRD.
type Consent struct {
	listed []string
	used   map[string]string
}

// Consent returns a copy, which a build may keep.
func (r *Revisions) Consent(goal Goal) Consent {
	return Consent{listed: goal.Spec.AcceptDataLoss, used: maps.Clone(r.ConsentUsed)}
}

// Used reports whether a CRD is listed, and has had its change.
func (c Consent) Used(crd string) bool {
	_, used := c.used[crd]
	return used && slices.Contains(c.listed, crd)
}

// Covers reports whether a CRD's objects may lose data on the way to this form of it.
func (c Consent) Covers(crd *manifest.Object) bool {
	hash, used := c.used[crd.ID.Name]
	return slices.Contains(c.listed, crd.ID.Name) && (!used || hash == crd.Hash)
}

// UseConsent ties a CRD's entry to this form of it. It reports false if there is none, or it is used already.
func (r *Revisions) UseConsent(goal Goal, crd *manifest.Object) bool {
	_, used := r.ConsentUsed[crd.ID.Name]
	if used || !slices.Contains(goal.Spec.AcceptDataLoss, crd.ID.Name) {
		return false
	}
	r.ConsentUsed[crd.ID.Name] = crd.Hash
	return true
}

// NoteConsent forgets the entries that have left the spec, and closes those whose change is over: from then on even
// the same form could lose other data, by undoing an upgrade that someone has made by hand.
func (r *Revisions) NoteConsent(goal Goal) {
	for name, hash := range r.ConsentUsed {
		entry := r.Inventory[crdNamed(name)]
		switch {
		case !slices.Contains(goal.Spec.AcceptDataLoss, name):
			delete(r.ConsentUsed, name)
		case r.Complete && entry != nil && entry.Hash == hash && !entry.Interim && entry.Migration == nil:
			r.ConsentUsed[name] = ""
		}
	}
}

// useConsentOnChanges uses up the entry of each CRD that the plan changes, with a loss or not. One that turned out
// not to be needed must not lie in wait for a later upgrade.
func (r *Revisions) useConsentOnChanges(goal Goal) {
	for _, name := range goal.Spec.AcceptDataLoss {
		step, entry := r.Plan.Steps[crdNamed(name)], r.Inventory[crdNamed(name)]
		if step != nil && !step.Preview && entry != nil && entry.Hash != step.Hash {
			r.UseConsent(goal, step.Object)
		}
	}
}

// presumeConsentUsed is for state that does not say which entries are used, as it is older than that field or was
// lost. They count as used for the revision that is held or under way, which so goes on.
func (r *Revisions) presumeConsentUsed(goal Goal) {
	r.ConsentUsed = map[string]string{}
	if len(r.History) == 0 {
		return
	}
	plan := r.Plan
	if r.Awaiting(goal) {
		plan = r.PendingPlan
	}
	for _, name := range goal.Spec.AcceptDataLoss {
		var step *order.Step
		if plan != nil {
			step = plan.Steps[crdNamed(name)]
		}
		if step == nil {
			r.ConsentUsed[name] = ""
		} else if !step.Preview { // Otherwise the render that makes it final uses the entry.
			r.ConsentUsed[name] = step.Hash
		}
	}
	r.NoteConsent(goal)
}

func crdNamed(name string) manifest.ID { return manifest.NewID(manifest.CRD, "", name) }
