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

// beginComponents comes before the first write of an open phase. It takes adopted releases away from Helm, and starts
// a run for each component with hooks whose output has changed.
func (x *Executor) beginComponents(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		if x.TakesOver(c) {
			namespace, name := c.HelmRelease()
			if err := helmrelease.Retire(ctx, x.Cluster, namespace, name, x.Goal.Name); err != nil {
				return fmt.Errorf("retiring Helm release %s: %w", c.Release, err)
			}
			x.Revisions.Retired = append(x.Revisions.Retired, c.Release)
			x.Revisions.Caution(helmrelease.RetiredNotice(namespace, name))
		}
		x.BeginRun(c)
	}
	return nil
}

// BeginRun starts a run of a component's hooks, if its output has changed. It makes no request.
func (x *Executor) BeginRun(c *release.Component) {
	revisions := x.Revisions
	output, last := x.plan().Outputs[c.Name], revisions.Runs[c.Name]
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
	x.startRun(c, event, output).SkipEmptyPre(c)
}

// TakesOver reports whether a component's release has yet to be taken away from Helm.
func (x *Executor) TakesOver(c *release.Component) bool {
	return c.Takeover != "" && !slices.Contains(x.Revisions.Retired, c.Release)
}

// DeleteRun returns the run of a leaving component's delete hooks, which it starts if need be.
func (x *Executor) DeleteRun(c *release.Component) *hooks.Run {
	run := x.Revisions.Runs[c.Name]
	if run.Event == hooks.Delete {
		return run
	}
	return x.startRun(c, hooks.Delete, run.Output)
}

func (x *Executor) startRun(c *release.Component, event hooks.Event, output string) *hooks.Run {
	seed := fmt.Sprint(x.Goal.UID, c.Name, x.Revisions.History[0].Revision)
	x.Revisions.SetRun(c.Name, hooks.NewRun(event, output, seed))
	delete(x.Memory.hookBackoffs, c.Name)
	return x.Revisions.Runs[c.Name]
}

// runPreHooks moves on the pre hooks of a phase.
func (x *Executor) runPreHooks(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		run := x.Revisions.Runs[c.Name]
		if run == nil || run.Stage != hooks.Pre {
			continue
		}
		switch hold, err := x.AdvanceRun(ctx, c, run); {
		case err != nil:
			return err
		case hold != nil:
			x.holds[c.Name] = hold
		default:
			x.Clock.WakeIn(0) // For the CRDs among its templates, whose tier is over.
		}
	}
	return nil
}

// AdvanceRun runs the hooks of a run's stage as far as they go. It returns nil when the stage is over.
func (x *Executor) AdvanceRun(ctx context.Context, c *release.Component, run *hooks.Run) (*hooks.Hold, error) {
	if backoff := x.Memory.hookBackoffs[c.Name]; x.Clock.Before(backoff.until) {
		return backoff.hold, nil
	}
	runner := hooks.Runner{
		Cluster: x.Cluster, Bundle: x.Goal.Name, Component: c.Name, Holder: x.hookHolder, Redact: x.redact,
		Save: x.Save,
	}
	hold, err := runner.Advance(ctx, c, run)
	if kube.Answered(err) {
		// It holds up this component, and not the bundle's certificates or repairs.
		hold, err = cmp.Or(hold, &hooks.Hold{Detail: "its hooks wait: " + x.quote(err)}), nil
		hold.Pause = RecheckEvery
	}
	if hold != nil && hold.Pause > 0 {
		x.NoteUnanswered(hold.Detail)
		x.Memory.hookBackoffs[c.Name] = hookBackoff{hold: hold, until: time.Now().Add(hold.Pause)}
		x.Clock.WakeIn(hold.Pause)
	}
	return hold, err
}

// hookHolder returns the bundle whose object a hook is. A Job or Pod that this bundle has made a hook is none of its
// objects any more: it runs only if it is created again.
func (x *Executor) hookHolder(id manifest.ID) string {
	holder := x.Claims.Holder(id)
	if holder == x.Goal.Name && hooks.Runs(id) && x.plan() != nil && x.plan().Steps[id] == nil {
		return ""
	}
	return holder
}

// behindHooks holds a change back until its component's pre hooks are done. As in Helm, crds/ comes before them.
func (x *Executor) behindHooks(w *write) *decide.Outcome {
	run := x.Revisions.Runs[w.Step.Component]
	if run == nil || run.Stage != hooks.Pre || w.Repairs() ||
		w.Step.ID.Is(manifest.Namespace) || w.Step.Origin.InCRDsDir() {
		return nil
	}
	return new(decide.Follows("waits for its component's hooks"))
}

// hooksDone reports whether every run of a phase is over.
func (x *Executor) hooksDone(phase *order.Phase) bool {
	return !slices.ContainsFunc(phase.Components, func(c *release.Component) bool {
		run := x.Revisions.Runs[c.Name]
		return run != nil && run.Stage != hooks.Done
	})
}
