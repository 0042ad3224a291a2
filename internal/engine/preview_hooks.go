package engine

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/release"
)

func (v *previewer) previewHooks() {
	x := v.executor
	for _, phase := range x.Revisions.Plan.Phases {
		for _, c := range phase.Components {
			changes := slices.ContainsFunc(v.result.Changes, func(d decide.Change) bool {
				return d.Component == c.Name
			})
			if x.Hooks.TakesOver(c) && (!v.stateless || changes) {
				v.result.Releases = append(v.result.Releases, c.Release)
				v.result.Warnings = append(v.result.Warnings, helmrelease.RetiredNotice(c.HelmRecords()))
			}
			x.Hooks.BeginRun(c)
			run := x.Revisions.Runs[c.Name]
			if _, installed := x.Revisions.Installed[c.Name]; v.stateless && installed {
				run = nil
				if changes {
					run = &hooks.Run{Event: hooks.Upgrade}
				}
			}
			v.listHooks(phase.Name, c, run)
		}
	}
}

func (v *previewer) previewDeleteHooks() {
	_, leaving := v.executor.Revisions.Obsolete()
	for _, phase := range slices.Backward(slices.Sorted(maps.Keys(leaving))) {
		for _, c := range leaving[phase] {
			v.listHooks("", c, v.executor.Hooks.DeleteRun(c))
		}
	}
}

// listHooks enters what is left of a run, which may be nil.
func (v *previewer) listHooks(phase string, c *release.Component, run *hooks.Run) {
	for _, stage := range []hooks.Stage{hooks.Pre, hooks.Post} {
		if run == nil || run.Stage > stage {
			continue
		}
		event := run.Event.At(stage)
		for i, hook := range c.HooksAt(event) {
			if run.Stage < stage || i >= run.Next {
				v.result.Hooks = append(v.result.Hooks,
					HookRun{ID: hook.ID, Event: event, Phase: phase, Component: c.Name})
			}
		}
	}
}
