package execute

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// tierBudget is how long a pass goes on starting a tier's writes. It then saves, reports and makes way, so that a
// large bundle shows progress and notices a new spec.
const tierBudget = 3 * time.Second

// Check is a pass over some steps alone. It reports whether they all end ready.
func (x *Executor) Check(ctx context.Context, steps []*order.Step) (bool, error) {
	x.begin(len(steps))
	_, err := x.runTier(ctx, steps, x.MayRollOut())
	return !slices.ContainsFunc(steps, func(step *order.Step) bool { return !x.outcomes[step].Ready }), err
}

// runTier applies what a tier needs, concurrently. It reports false if time ran out before every write was tried once.
func (x *Executor) runTier(ctx context.Context, steps []*order.Step, changing bool) (bool, error) {
	var writes []*write
	for _, step := range steps {
		w, outcome, err := x.due(ctx, step, changing)
		if err != nil {
			return false, err
		} else if w != nil {
			writes = append(writes, w)
		}
		x.outcomes[step] = outcome
	}
	// Writes that keep failing slowly must not starve the others.
	slices.SortStableFunc(writes, func(a, b *write) int { return a.memo.failures - b.memo.failures })
	deadline := time.Now().Add(tierBudget)
	kube.Concurrently(writes, func(_ int, w *write) {
		w.sent = time.Now().Before(deadline)
		if w.sent {
			w.err = x.sender.send(ctx, w)
		}
	})
	finished := true
	for _, w := range writes {
		x.outcomes[w.Step] = w.qualify(x.conclude(ctx, w))
		finished = finished && (w.sent || w.memo.failures > 0)
	}
	for _, step := range steps {
		if err := x.applyReadinessRule(ctx, step); err != nil {
			return false, err
		}
		x.completeVerdict(step)
	}
	return finished, ctx.Err()
}

// due returns the write that a step needs and may have now, or else its outcome.
func (x *Executor) due(ctx context.Context, step *order.Step, changing bool) (*write, decide.Outcome, error) {
	w, outcome, err := x.observe(ctx, step, changing)
	if w == nil {
		return nil, outcome, err
	}
	x.decide(w)
	if !w.pending() {
		return nil, w.qualify(w.action.Outcome), nil
	}
	gates := []func(*write) *decide.Outcome{x.Hooks.behindHooks, x.behindNeeds, x.webhooks.behindOpenWebhooks}
	if w.urgent {
		gates = nil
	}
	for _, gate := range gates {
		if held := gate(w); held != nil {
			return nil, w.qualify(*held), nil
		}
	}
	if held := w.inBackoff(x.Clock); held != nil {
		return nil, w.qualify(*held), nil
	}
	return w, decide.Outcome{}, nil
}

// pending reports whether the action takes a request.
func (w *write) pending() bool { return w.action.Writes() || w.action.Verb == decide.NeedLive }

// behindNeeds returns the first object that a write has to wait for.
func (x *Executor) behindNeeds(w *write) *decide.Outcome {
	if held := x.behindNamespace(w.Ref.Namespace); held != nil || w.Repairs() {
		return held // Order matters to a change. What was in place is put back at once.
	}
	for _, need := range w.Step.Needs {
		other := x.outcomes[need.Step]
		switch {
		case need.Webhook != "" && !other.Ready:
			return new(decide.Waits(
				fmt.Sprintf("waits for webhook %s, whose %s is not ready", need.Webhook, need.Step.ID)))
		case !other.Applied, need.Step.Definition != nil && !other.Ready:
			return new(decide.Follows("waits for " + need.Step.ID.String()))
		}
	}
	for _, guard := range w.Step.Guards {
		if x.Clock.Before(x.Memory.of(guard).changed.Add(apply.AdmissionLag)) {
			return new(decide.Follows("waits for its webhook to take effect"))
		}
	}
	return nil
}

func (x *Executor) behindNamespace(name string) *decide.Outcome {
	id, namespace := manifest.NewID(manifest.Namespace, "", name), x.Cluster.Watches.Namespace(name)
	switch {
	case name == "", namespace.Ready():
		return nil
	case x.plan().Steps[id] != nil:
		return new(decide.Follows("waits for " + id.String()))
	case namespace == nil:
		return new(decide.Waits(
			"waits for " + id.String() + ", which does not exist: create it, or add it to the bundle"))
	}
	return new(decide.Waits("waits for " + id.String() + ", which " + namespace.Health.Detail))
}
