package engine

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// runPostHooks moves on the post hooks of a phase. A component's start when its objects are ready or, as those may be
// waiting for them, have been in place for a while.
func (p *pass) runPostHooks(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		run := p.record.Runs[c.Name]
		if run == nil || run.Stage != hooks.Objects && run.Stage != hooks.Post {
			continue
		}
		unready, inPlace := p.standing(phase, c)
		if run.Stage == hooks.Objects {
			mayStartEarly := inPlace && len(c.HooksAt(run.Event.At(hooks.Post))) > 0
			wait := boundedWait{who: c.Name, what: run.ID}
			if unready > 0 && (!mayStartEarly || p.goesOn(wait, patience(p.timeoutOf(phase.Name)))) {
				continue
			}
			run.Stage, run.Unready, p.unsaved = hooks.Post, unready, true
		}
		if err := p.advancePost(ctx, c, run, unready); err != nil {
			return err
		}
	}
	return nil
}

// standing counts a component's objects that are not ready. They are in place if none has failed, and all are applied
// but those behind its own webhook, which may not work before the hooks have run.
func (p *pass) standing(phase *order.Phase, c *release.Component) (unready int, inPlace bool) {
	own := func(guard manifest.ID) bool { return p.plan.Steps[guard].Component == c.Name }
	inPlace = true
	for _, step := range phase.Steps {
		if o := p.outcomes[step]; step.Component == c.Name && !o.ready {
			unready++
			inPlace = inPlace && o.weight != failure && (o.applied || slices.ContainsFunc(step.Guards, own))
		}
	}
	return unready, inPlace
}

func (p *pass) advancePost(ctx context.Context, c *release.Component, run *hooks.Run, unready int) error {
	if run.NoteProgress(unready) {
		p.unsaved = true
		delete(p.restingHooks, c.Name)
	}
	before := run.Next
	hold, err := p.advanceRun(ctx, c, run)
	if run.Next != before {
		run.Unready = min(run.Unready, unready) // Another hook has started.
	}
	if hold == nil || err != nil {
		return err
	}
	if p.holds[c.Name] = run.Excuse(hold); run.Failure != "" && unready < run.Unready {
		p.wakeIn(0)
	}
	return nil
}
