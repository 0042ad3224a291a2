package execute

import (
	"context"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/order"
)

// Tally is the readiness that a whole pass has found, kept up to date one object at a time.
type Tally struct {
	outcomes outcomes
	// unready counts by component, and unapplied marks the phases in which an object may be waiting for another.
	unready   map[string]int
	unapplied map[int]bool
}

// Tally returns that of RunPhases, or nil if it has left nothing to wait for.
func (x *Executor) Tally() *Tally {
	t := &Tally{outcomes: x.outcomes, unready: map[string]int{}, unapplied: map[int]bool{}}
	for step, o := range x.outcomes {
		if !o.Ready {
			t.unready[step.Component]++
		}
		if !o.Applied {
			t.unapplied[step.Phase] = true
		}
	}
	if len(t.unready) == 0 {
		return nil
	}
	return t
}

// Recount looks at some steps alone, and writes nothing. It reports whether no more has changed than how many objects
// their components wait for. If more has, the Tally is spent.
func (x *Executor) Recount(ctx context.Context, t *Tally, steps []*order.Step) (bool, error) {
	x.begin(len(steps))
	for _, step := range steps {
		before := t.outcomes[step]
		if !onlyCounts(before) || t.unapplied[step.Phase] || t.unready[step.Component] == 0 {
			return false, nil
		}
		w, outcome, err := x.due(ctx, step, false)
		if w != nil || err != nil {
			return false, err
		}
		x.outcomes[step] = outcome
		if err := x.applyReadinessRule(ctx, step); err != nil {
			return false, err
		}
		x.completeVerdict(step)
		after := x.outcomes[step]
		t.outcomes[step] = after
		if after.Ready && !before.Ready {
			t.unready[step.Component]--
		} else if before.Ready && !after.Ready {
			t.unready[step.Component]++
		}
		if !onlyCounts(after) || t.unready[step.Component] == 0 {
			return false, nil
		}
	}
	return true, nil
}

// onlyCounts reports whether an outcome is that of an object which is in place, and is ready or on its way.
func onlyCounts(o decide.Outcome) bool { return o.Applied && !o.Deferred && o.Weight < decide.Deadlock }
