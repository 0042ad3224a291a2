package engine

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/release"
)

func (s *seer) foreseeHooks(ctx context.Context) error {
	f := s.forecast
	for _, phase := range s.plan.Phases {
		for _, c := range phase.Components {
			if s.takesOver(c) && (!s.query.Stateless || s.changes(c)) {
				f.Releases = append(f.Releases, c.Release)
			}
			s.record.Retired = append(s.record.Retired, c.Release)
		}
		if err := s.beginComponents(ctx, phase); err != nil {
			return err
		}
		for _, c := range phase.Components {
			run := s.record.Runs[c.Name]
			if _, installed := s.record.Installed[c.Name]; s.query.Stateless && installed {
				if run = nil; s.changes(c) {
					run = &hooks.Run{Event: hooks.Upgrade}
				}
			}
			s.listHooks(phase.Name, c, run)
		}
	}
	return nil
}

func (s *seer) changes(c *release.Component) bool {
	return slices.ContainsFunc(s.forecast.Changes, func(change Change) bool { return change.Component == c.Name })
}

// listHooks enters what is left of a run, which may be nil.
func (s *seer) listHooks(phase string, c *release.Component, run *hooks.Run) {
	for _, stage := range []hooks.Stage{hooks.Pre, hooks.Post} {
		if run == nil || run.Stage > stage {
			continue
		}
		event := run.Event.At(stage)
		for i, hook := range c.HooksAt(event) {
			if run.Stage < stage || i >= run.Next {
				s.forecast.Hooks = append(s.forecast.Hooks, HookRun{ID: hook.ID, Event: event, Phase: phase, Component: c.Name})
			}
		}
	}
}
