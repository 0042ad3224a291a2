package execute

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// runPostHooks moves on the post hooks of a phase. A component's start when its objects are ready or, as those may be
// waiting for them, have been in place for a while.
func (x *Executor) runPostHooks(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		run := x.Revisions.Runs[c.Name]
		if run == nil || run.Stage != hooks.Objects && run.Stage != hooks.Post {
			continue
		}
		unready, inPlace := x.standing(phase, c)
		if run.Stage == hooks.Objects {
			mayStartEarly := inPlace && len(c.HooksAt(run.Event.At(hooks.Post))) > 0
			wait := boundedWait{who: c.Name, what: run.ID}
			if unready > 0 && (!mayStartEarly || x.goesOn(wait, patience(x.Goal.Timeout(phase.Name)))) {
				continue
			}
			run.Stage, run.Unready = hooks.Post, unready
		}
		if err := x.advancePost(ctx, c, run, unready); err != nil {
			return err
		}
	}
	return nil
}

// standing counts a component's objects that are not ready. They are in place if none has failed, and all are applied
// but those behind its own webhook, which may not work before the hooks have run.
func (x *Executor) standing(phase *order.Phase, c *release.Component) (unready int, inPlace bool) {
	own := func(guard manifest.ID) bool { return x.plan().Steps[guard].Component == c.Name }
	inPlace = true
	for _, step := range phase.Steps {
		if o := x.outcomes[step]; step.Component == c.Name && !o.Ready {
			unready++
			inPlace = inPlace && o.Weight != decide.Failure && (o.Applied || slices.ContainsFunc(step.Guards, own))
		}
	}
	return unready, inPlace
}

func (x *Executor) advancePost(ctx context.Context, c *release.Component, run *hooks.Run, unready int) error {
	if run.NoteProgress(unready) {
		delete(x.Memory.hookBackoffs, c.Name)
	}
	before := run.Next
	hold, err := x.AdvanceRun(ctx, c, run)
	if run.Next != before {
		run.Unready = min(run.Unready, unready) // Another hook has started.
	}
	if hold == nil || err != nil {
		return err
	}
	x.holds[c.Name] = run.Excuse(hold)
	if run.Failure != "" && unready < run.Unready {
		x.Clock.WakeIn(0)
	}
	return nil
}
