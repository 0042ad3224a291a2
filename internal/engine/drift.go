package engine

import (
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/drift"
)

// Drift is an object that differs from the bundle.
type Drift struct {
	Reason  v1alpha1.Reason
	Message string
}

// inspection is what was found of one state of a live object. It spares the next passes their reads.
type inspection struct {
	state   string
	changes []drift.Change
	missing bool
}

// state identifies all that an inspection depends on, the component's rules aside.
func (w *write) state() string {
	state := w.Object.Hash + w.Overlay.Digest() + fmt.Sprint(w.Interim)
	if w.Live != nil {
		state += fmt.Sprint(w.Live.UID, w.Live.Fingerprints[w.Manager()], w.Live.Trust)
	}
	return state
}

func (i inspection) describe() string {
	if i.missing {
		return "was deleted"
	}
	changes := make([]string, len(i.changes))
	for n, change := range i.changes {
		changes[n] = change.String()
	}
	return "has drifted: " + fault.Few(changes, 3, ", ")
}

// paused: someone has put a hot fix on the live object. The rollout goes on around it.
func (p *pass) paused(w *write) *outcome {
	if w.Live == nil || !w.Live.Paused || w.Live.UID != w.entry.UID {
		return nil
	}
	p.drifted(w, v1alpha1.ReasonPaused, "is paused: remove its annotation "+v1alpha1.PausedAnnotation+" to have it managed again")
	return new(inPlace(w.Live.Health))
}

// inspectedBefore settles a write without a request if the object is as it was last inspected.
func (p *pass) inspectedBefore(w *write) *outcome {
	w.watched = w.state()
	if last := p.memo(w.step.ID).inspection; last != nil && last.state == w.watched && w.repairs() {
		return p.withhold(w, *last)
	}
	return nil
}

// inspected takes in an inspection, and returns the outcome if there is to be no write.
func (p *pass) inspected(w *write) *outcome {
	if !w.repairs() {
		return nil
	}
	found := inspection{state: w.watched, changes: w.changes, missing: w.Live == nil}
	w.found, p.memo(w.step.ID).inspection = &found, &found
	return p.withhold(w, found)
}

func (p *pass) withhold(w *write, found inspection) *outcome {
	if len(found.changes) == 0 && !found.missing {
		if w.entry.Overlay != w.Overlay.Digest() || w.entry.Interim != w.Interim || w.Live == nil || w.Live.UID != w.entry.UID ||
			w.Live.Conversion != w.Object.Conversion && w.Live.OwnConversion {
			return nil
		}
		p.memo(w.step.ID).settle()
		return new(p.inPlace(w.step, w.Live))
	}
	certificate := len(w.Overlay.Data) > 0 // One that is damaged is issued again, whatever the policy.
	switch fight := p.memo(w.step.ID).fight(found); {
	case p.bundle.Spec.Suspend && !certificate:
		p.drifted(w, v1alpha1.ReasonDriftDetected, found.describe())
		return new(waits(found.describe() + ", and is not repaired while the bundle is suspended"))
	case p.bundle.Spec.DriftPolicy == v1alpha1.DriftPolicyReport && !certificate:
		p.drifted(w, v1alpha1.ReasonDriftDetected, found.describe())
	case p.now.Before(fight.restUntil):
		fight.message = found.describe() + ", again and again, so repairs are slowed: " + remedy(w, found)
		p.drifted(w, v1alpha1.ReasonContested, fight.message)
		p.wakeAt(fight.restUntil)
	default:
		return p.leftOpen(w, found)
	}
	if w.Live == nil {
		return new(waits(found.describe() + ", and is not put back"))
	}
	return new(inPlace(w.Live.Health))
}

func remedy(w *write, found inspection) string {
	if found.missing {
		return "stop whoever deletes it, or remove it from the bundle"
	}
	return fmt.Sprintf("stop that writer, or give component %s the rule ignore: [{target: {kind: %s, name: %s}, paths: [%s]}]",
		w.step.Component, w.step.ID.Kind, w.step.ID.Name, found.changes[0].Pointer)
}

func (p *pass) drifted(w *write, reason v1alpha1.Reason, detail string) {
	p.drifts = append(p.drifts, Drift{Reason: reason, Message: w.step.ID.String() + " " + detail})
}

// corrected counts a repair, and announces the first of its kind in a while.
func (p *pass) corrected(w *write) {
	m := p.memo(w.step.ID)
	m.inspection = nil
	if w.found == nil || len(w.found.changes) == 0 && !w.found.missing {
		return
	}
	if first := m.fight(*w.found).repaired(p.now); first {
		p.corrections = append(p.corrections, w.step.ID.String()+" "+w.found.describe()+"; it is put back")
	}
}

// stillContested keeps a fight in the status for a moment after each slow repair, which will most likely be undone.
func (p *pass) stillContested(w *write) {
	for _, f := range p.memo(w.step.ID).fights {
		if until := f.lastRepair().Add(10 * time.Second); f.rounds > 1 && p.now.Before(until) {
			p.drifted(w, v1alpha1.ReasonContested, f.message)
			p.wakeAt(until)
		}
	}
}
