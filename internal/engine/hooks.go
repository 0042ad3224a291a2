package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// restingHook is a hold that stands for a while, so that other passes do not repeat its requests.
type restingHook struct {
	hold  *hooks.Hold
	until time.Time
}

// beginComponents comes before the first write of an open phase. It takes adopted releases away from Helm, and starts
// a run for each component with hooks whose output has changed.
func (p *pass) beginComponents(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		if p.takesOver(c) {
			namespace, name := c.HelmRelease()
			if err := helmrelease.Retire(ctx, p.cluster, namespace, name, p.bundle.Name); err != nil {
				return fmt.Errorf("retiring Helm release %s: %w", c.Release, err)
			}
			p.record.Retired, p.unsaved = append(p.record.Retired, c.Release), true
		}
		output, last := p.plan.Outputs[c.Name], p.record.Runs[c.Name]
		if last != nil && last.Output == output && last.Event != hooks.Delete || last == nil && len(c.Hooks) == 0 {
			continue
		}
		event := hooks.Install
		switch _, installed := p.record.Installed[c.Name]; {
		case last != nil && last.Event == hooks.Delete:
		case p.record.Rollback != nil && (installed || last != nil):
			event = hooks.Rollback
		case c.Revision > 1 || p.record.Installed[c.Name].Release == c.Release:
			event = hooks.Upgrade
		}
		p.startRun(c, event, output).SkipEmptyPre(c)
	}
	return nil
}

// takesOver reports whether a component's release has yet to be taken away from Helm.
func (p *pass) takesOver(c *release.Component) bool {
	return c.Takeover != "" && !slices.Contains(p.record.Retired, c.Release)
}

// deleteRun returns the run of a leaving component's delete hooks, which it starts if need be.
func (p *pass) deleteRun(c *release.Component) *hooks.Run {
	run := p.record.Runs[c.Name]
	if run.Event == hooks.Delete {
		return run
	}
	return p.startRun(c, hooks.Delete, run.Output)
}

func (p *pass) startRun(c *release.Component, event hooks.Event, output string) *hooks.Run {
	seed := fmt.Sprint(p.bundle.UID, c.Name, p.record.History[0].Revision)
	p.setRun(c.Name, hooks.NewRun(event, output, seed))
	return p.record.Runs[c.Name]
}

func (p *pass) setRun(component string, run *hooks.Run) {
	if p.record.Runs == nil {
		p.record.Runs = map[string]*hooks.Run{}
	}
	p.record.Runs[component], p.unsaved = run, true
	delete(p.restingHooks, component)
}

// runPreHooks moves on the pre hooks of a phase.
func (p *pass) runPreHooks(ctx context.Context, phase *order.Phase) error {
	for _, c := range phase.Components {
		run := p.record.Runs[c.Name]
		if run == nil || run.Stage != hooks.Pre {
			continue
		}
		switch hold, err := p.advanceRun(ctx, c, run); {
		case err != nil:
			return err
		case hold != nil:
			p.holds[c.Name] = hold
		default:
			p.wakeIn(0) // For the CRDs among its templates, whose tier is over.
		}
	}
	return nil
}

func (p *pass) advanceRun(ctx context.Context, c *release.Component, run *hooks.Run) (*hooks.Hold, error) {
	if resting := p.restingHooks[c.Name]; time.Now().Before(resting.until) {
		p.wakeAt(resting.until)
		return resting.hold, nil
	}
	runner := hooks.Runner{
		Cluster: p.cluster, Bundle: p.bundle.Name, Component: c.Name, Holder: p.hookHolder, Redact: p.redact,
		Changed: func() { p.unsaved = true }, Save: p.save,
	}
	hold, err := runner.Advance(ctx, c, run)
	if _, refused := errors.AsType[*apierrors.StatusError](err); refused {
		// It holds up this component, and not the bundle's certificates or repairs.
		hold, err = cmp.Or(hold, &hooks.Hold{Detail: "its hooks wait: " + fault.Steady(err.Error())}), nil
		hold.Pause = recheckEvery
	}
	if hold != nil && hold.Pause > 0 {
		p.noteUnanswered(hold.Detail)
		p.restingHooks[c.Name] = restingHook{hold: hold, until: time.Now().Add(hold.Pause)}
		p.wakeIn(hold.Pause)
	}
	return hold, err
}

// hookHolder returns the bundle whose object a hook is. A Job or Pod that this bundle has made a hook is none of its
// objects any more: it runs only if it is created again.
func (p *pass) hookHolder(id manifest.ID) string {
	holder := p.claims.holder(id)
	if holder == p.bundle.Name && hooks.Runs(id) && p.plan != nil && p.plan.Steps[id] == nil {
		return ""
	}
	return holder
}

// behindHooks holds a change back until its component's pre hooks are done. As in Helm, crds/ comes before them.
func (p *pass) behindHooks(w *write) *outcome {
	run := p.record.Runs[w.step.Component]
	if run == nil || run.Stage != hooks.Pre || w.repairs() || w.step.ID.Is(manifest.Namespace) || w.step.Origin.InCRDsDir() {
		return nil
	}
	return new(follows("waits for its component's hooks"))
}

// hooksDone reports whether every run of a phase is over.
func (p *pass) hooksDone(phase *order.Phase) bool {
	return !slices.ContainsFunc(phase.Components, func(c *release.Component) bool {
		run := p.record.Runs[c.Name]
		return run != nil && run.Stage != hooks.Done
	})
}
