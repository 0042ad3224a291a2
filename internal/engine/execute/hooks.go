package execute

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// hookBackoff is a hold that stands for a while, so that other passes do not repeat its requests.
type hookBackoff struct {
	hold  *hooks.Hold
	until time.Time
}

// Hooks runs the hooks of a bundle's components.
type Hooks struct{ *Scope }

// beginComponents comes before the first write of an open phase. It takes adopted releases away from Helm, and starts
// a run for each component with hooks whose output has changed.
func (h Hooks) beginComponents(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		if h.TakesOver(c) {
			namespace, name := c.HelmRecords()
			if err := helmrelease.Retire(ctx, h.Cluster, namespace, name, h.Goal.Name); err != nil {
				return fmt.Errorf("retiring Helm release %s: %w", c.Release, err)
			}
			h.Revisions.Retired = append(h.Revisions.Retired, c.Release)
			h.Revisions.Caution(helmrelease.RetiredNotice(namespace, name))
		}
		h.BeginRun(c)
	}
	return nil
}

// BeginRun starts a run of a component's hooks, if its output has changed. It makes no request.
func (h Hooks) BeginRun(c *release.Component) {
	revisions := h.Revisions
	output, last := h.plan().Outputs[c.Name], revisions.Runs[c.Name]
	if last != nil && last.Output == output && last.Event != hooks.Delete || last == nil && len(c.Hooks) == 0 {
		return
	}
	event := hooks.Install
	before, installed := revisions.Installed[c.Name]
	switch {
	case last != nil && last.Event == hooks.Delete:
	case revisions.Rollback != nil && (installed || last != nil):
		event = hooks.Rollback
	case c.Revision > 1 || before.Release == c.Release:
		event = hooks.Upgrade
	}
	h.startRun(c, event, output).SkipEmptyPre(c)
}

// TakesOver reports whether a component's release has yet to be taken away from Helm.
func (h Hooks) TakesOver(c *release.Component) bool {
	return c.Takeover != "" && !slices.Contains(h.Revisions.Retired, c.Release)
}

// DeleteRun returns the run of a leaving component's delete hooks, which it starts if need be.
func (h Hooks) DeleteRun(c *release.Component) *hooks.Run {
	run := h.Revisions.Runs[c.Name]
	if run.Event == hooks.Delete {
		return run
	}
	return h.startRun(c, hooks.Delete, run.Output)
}

func (h Hooks) startRun(c *release.Component, event hooks.Event, output string) *hooks.Run {
	seed := fmt.Sprint(h.Goal.UID, c.Name, h.Revisions.History[0].Revision)
	h.Revisions.SetRun(c.Name, hooks.NewRun(event, output, seed))
	delete(h.Memory.hookBackoffs, c.Name)
	return h.Revisions.Runs[c.Name]
}

// runPre moves on the pre hooks of a phase, and enters in holds what each component waits for.
func (h Hooks) runPre(ctx context.Context, phase *order.Phase, holds map[string]*hooks.Hold) error {
	for _, c := range phase.Components {
		run := h.Revisions.Runs[c.Name]
		if run == nil || run.Stage != hooks.Pre {
			continue
		}
		switch hold, err := h.AdvanceRun(ctx, c, run); {
		case err != nil:
			return err
		case hold != nil:
			holds[c.Name] = hold
		default:
			h.Clock.WakeIn(0) // For the CRDs among its templates, whose tier is over.
		}
	}
	return nil
}

// AdvanceRun runs the hooks of a run's stage as far as they go. It returns nil when the stage is over.
func (h Hooks) AdvanceRun(ctx context.Context, c *release.Component, run *hooks.Run) (*hooks.Hold, error) {
	if backoff := h.Memory.hookBackoffs[c.Name]; h.Clock.Before(backoff.until) {
		return backoff.hold, nil
	}
	runner := hooks.Runner{
		Cluster: h.Cluster, Bundle: h.Goal.Name, Component: c.Name, Holder: h.hookHolder, Redact: h.redact,
		Save:  h.Save,
		Cause: func(ctx context.Context, q hooks.Question) string { return h.causeOf(ctx, c.Name, q) },
	}
	hold, err := runner.Advance(ctx, c, run)
	if kube.Answered(err) {
		// It holds up this component, and not the bundle's certificates or repairs.
		hold, err = cmp.Or(hold, &hooks.Hold{Detail: "its hooks wait: " + h.quote(err)}), nil
		hold.Pause = RecheckEvery
	}
	if hold != nil && hold.Pause > 0 {
		h.NoteUnanswered(hold.Detail)
		h.Memory.hookBackoffs[c.Name] = hookBackoff{hold: hold, until: time.Now().Add(hold.Pause)}
		h.Clock.WakeIn(hold.Pause)
	}
	return hold, err
}

// hookHolder returns the bundle whose object a hook is. A Job or Pod that this bundle has made a hook is none of its
// objects any more: it runs only if it is created again.
func (h Hooks) hookHolder(id manifest.ID) string {
	holder := h.Claims.Holder(id)
	if holder == h.Goal.Name && hooks.Runs(id) && h.plan() != nil && h.plan().Steps[id] == nil {
		return ""
	}
	return holder
}

// behindHooks holds a change back until its component's pre hooks are done. As in Helm, crds/ comes before them.
func (h Hooks) behindHooks(w *write) *decide.Outcome {
	run := h.Revisions.Runs[w.Step.Component]
	if run == nil || run.Stage != hooks.Pre || w.Repairs() ||
		w.Step.ID.Is(manifest.Namespace) || w.Step.Origin.InCRDsDir() {
		return nil
	}
	return new(decide.Follows("waits for its component's hooks"))
}

// done reports whether every run of a phase is over.
func (h Hooks) done(phase *order.Phase) bool {
	return !slices.ContainsFunc(phase.Components, func(c *release.Component) bool {
		run := h.Revisions.Runs[c.Name]
		return run != nil && run.Stage != hooks.Done
	})
}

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
