package engine

import (
	"time"

	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// unmetNeed returns the first thing that a write has to wait for.
func (p *pass) unmetNeed(w *write) *outcome {
	if name := w.Ref.Namespace; name != "" {
		id := manifest.NewID(manifest.Namespace, "", name)
		switch namespace := p.cluster.Watches.Namespace(name); {
		case namespace.Ready():
		case p.plan.Steps[id] != nil:
			return new(follows("waits for " + id.String()))
		case namespace == nil:
			return new(waits("waits for " + id.String() + ", which does not exist: create it, or add it to the bundle"))
		default:
			return new(waits("waits for " + id.String() + ", which " + namespace.Health.Detail))
		}
	}
	if w.repairs() {
		return nil // Order matters to a change. What was in place is put back at once.
	}
	for _, need := range w.step.Needs {
		switch other := p.outcomes[need.Step]; {
		case need.Webhook != "" && !other.ready:
			return new(waits("waits for webhook " + need.Webhook + ", whose " + need.Step.ID.String() + " is not ready"))
		case !other.applied, need.Step.Definition != nil && !other.ready:
			return new(follows("waits for " + need.Step.ID.String()))
		}
	}
	for _, guard := range w.step.Guards {
		if effective := p.memo(guard).changed.Add(apply.AdmissionLag); time.Now().Before(effective) {
			p.wakeAt(effective)
			return new(follows("waits for its webhook to take effect"))
		}
	}
	return nil
}
