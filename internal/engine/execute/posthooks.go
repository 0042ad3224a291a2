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

// runPost moves on the post hooks of a phase. A component's start when its objects are ready or, as those may be
// waiting for them, have been in place for a while.
func (h Hooks) runPost(ctx context.Context, phase *order.Phase, found outcomes, holds map[string]*hooks.Hold) error {
	for _, c := range phase.Components {
		run := h.Revisions.Runs[c.Name]
		if run == nil || run.Stage != hooks.Objects && run.Stage != hooks.Post {
			continue
		}
		unready, inPlace := h.standing(phase, c, found)
		if run.Stage == hooks.Objects {
			mayStartEarly := inPlace && len(c.HooksAt(run.Event.At(hooks.Post))) > 0
			wait := boundedWait{who: c.Name, what: run.ID}
			if unready > 0 && (!mayStartEarly || h.goesOn(wait, patience(h.Goal.Timeout(phase.Name)))) {
				continue
			}
			run.Stage, run.Unready = hooks.Post, unready
		}
		hold, err := h.advancePost(ctx, c, run, unready)
		if err != nil {
			return err
		} else if hold != nil {
			holds[c.Name] = hold
		}
	}
	return nil
}

// standing counts a component's objects that are not ready. They are in place if none has failed, and all are applied
// but those behind its own webhook, which may not work before the hooks have run.
func (h Hooks) standing(phase *order.Phase, c *release.Component, found outcomes) (unready int, inPlace bool) {
	own := func(guard manifest.ID) bool { return h.plan().Steps[guard].Component == c.Name }
	inPlace = true
	for _, step := range phase.Steps {
		if o := found[step]; step.Component == c.Name && !o.Ready {
			unready++
			inPlace = inPlace && o.Weight != decide.Failure && (o.Applied || slices.ContainsFunc(step.Guards, own))
		}
	}
	return unready, inPlace
}

func (h Hooks) advancePost(
	ctx context.Context, c *release.Component, run *hooks.Run, unready int,
) (*hooks.Hold, error) {
	if run.NoteProgress(unready) {
		delete(h.Memory.hookBackoffs, c.Name)
	}
	before := run.Next
	hold, err := h.AdvanceRun(ctx, c, run)
	if run.Next != before {
		run.Unready = min(run.Unready, unready) // Another hook has started.
	}
	if hold == nil || err != nil {
		return nil, err
	}
	hold = run.Excuse(hold)
	if run.Failure != "" && unready < run.Unready {
		h.Clock.WakeIn(0)
	}
	return hold, nil
}
