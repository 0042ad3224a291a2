package engine

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/teardown"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Preview is what a rollout would do. Nothing in it is masked.
// In its lists, what has no Phase comes after the last phase.
type Preview struct {
	// Plan is nil if the bundle could not be rendered.
	Plan *order.Plan
	// Held means that Plan is the stored output that waits for approval.
	Held     bool
	Versions []v1alpha1.VersionChange
	Changes  []decide.Change
	// Paused holds the changes that would follow if their objects were unpaused.
	Paused     []decide.Change
	Unchanged  int
	Hooks      []HookRun
	Migrations []Migration
	// Releases are the Helm releases that are taken over, as namespace/name.
	Releases []string
	// Regenerated names the Secrets and keys that get new generated values.
	Regenerated []string
	// Notes say what qualifies the preview as a whole.
	Notes, Warnings []string
	Faults          []*fault.Fault
	// Secrets holds the values that came from Secrets.
	Secrets []string
}

// HookRun is a hook that runs.
type HookRun struct {
	ID                      manifest.ID
	Event, Phase, Component string
}

// previewer takes a draft of a bundle's revisions through a rollout, with no write. It serves both the plugin's plan
// and status.plan.
type previewer struct {
	result   *Preview
	executor *execute.Executor
	keeper   *certs.Keeper
	// stored is the plan that was current before the output that is previewed. It may be nil.
	stored *order.Plan
	past   execute.Past
	// dryRunsEnd, unless it is zero, is when it stops asking the server.
	dryRunsEnd time.Time
	// stateless means that the record was made up from live objects.
	stateless bool
	// taints, if set, reports whether an object was written from Secrets that may have changed since.
	taints func(*order.Step) bool
}

// newPreviewer is called before the executor's revisions accept the output that is to be previewed.
func newPreviewer(ctx context.Context, x *execute.Executor, keeper *certs.Keeper) *previewer {
	v := &previewer{result: &Preview{}, executor: x, keeper: keeper, stored: x.Revisions.Plan}
	v.past = execute.Past{Applied: map[string]*manifest.Object{}, Installed: installedAs(ctx, x)}
	for _, object := range x.Revisions.PreviousObjects {
		v.past.Applied[object.Hash] = object
	}
	if v.stored != nil {
		for _, step := range v.stored.Steps {
			v.past.Applied[step.Hash] = step.Object
		}
	}
	return v
}

// run previews the current release. moving holds the objects that go to other bundles, each with the bundle.
func (v *previewer) run(ctx context.Context, moving map[manifest.ID]string) error {
	x, result := v.executor, v.result
	revisions, prunes := x.Revisions, !x.Revisions.Complete
	result.Plan = revisions.Plan
	for _, request := range revisions.Current.Regenerated(nil) {
		if slices.Contains(revisions.Regenerating, request) {
			result.Regenerated = append(result.Regenerated, request.String())
		}
	}
	if err := v.previewObjects(ctx); err != nil {
		return err
	}
	v.previewHooks()
	if prunes {
		v.previewDepartures(moving)
		v.previewDeleteHooks()
		changes, faults, err := teardown.New(ctx, x.Scope, "").Preview(ctx)
		if err != nil {
			return err
		}
		result.Changes, result.Faults = append(result.Changes, changes...), append(result.Faults, faults...)
	}
	result.Warnings = slices.Concat(result.Warnings, x.Certs.Warnings, x.Certs.Waiting, x.Found.Notes)
	for _, d := range x.Found.Drifts {
		result.Warnings = append(result.Warnings, d.Message+"; it is left as it is")
	}
	return ctx.Err()
}

func (v *previewer) previewObjects(ctx context.Context) (err error) {
	x, result := v.executor, v.result
	x.Open, x.Built, x.Revisions.Complete = true, true, true // Certificates get the names that they will end with.
	certified := x.Revisions.Plan
	if v.stateless {
		certified = nil // Without the CA, every certificate would seem to need a new one.
	}
	x.Certs, err = v.keeper.Preview(ctx, x.Goal.PlatformBundle, x.Revisions.Record, certified, x.Clock.Now)
	if err != nil {
		return err
	}
	if x.Certs.Obstacle {
		result.Faults, x.Certs.Obstacle = append(result.Faults, x.Certs.Fault), false
	} else if x.Certs.Fault != nil {
		x.Found.Notes = append(x.Found.Notes, x.Certs.Fault.Message)
	}
	steps, err := x.Preview(ctx, v.past, v.dryRunsEnd)
	if err != nil {
		return err
	}
	for _, p := range steps {
		v.enter(p)
		v.previewMigration(ctx, p)
	}
	if !v.stateless {
		v.previewInjections()
	}
	return nil
}

func (v *previewer) enter(p *execute.Previewed) {
	result, plan := v.result, v.executor.Revisions.Plan
	if p.Warning != "" {
		result.Warnings = append(result.Warnings, p.ID.String()+" "+p.Warning)
	}
	if p.Err != nil {
		found, place := fault.From(p.Err), plan.Place(p.Step)+": "+p.ID.String()+" "
		found.Message = place + found.Message
		same := func(f *fault.Fault) bool { return f.Reason == found.Reason && strings.HasPrefix(f.Message, place) }
		if !slices.ContainsFunc(result.Faults, same) {
			result.Faults = append(result.Faults, found)
		}
	}
	if p.Before != nil {
		p.Tainted = v.taints != nil && v.taints(p.Step)
		if v.stateless {
			withoutGuesses(p, len(plan.Certificates) > 0)
		}
	}
	switch {
	case p.Action != "" && !p.Paused:
		result.Changes = append(result.Changes, p.Change)
	case p.Action != "":
		result.Paused = append(result.Paused, p.Change)
		result.Unchanged++
	case p.Err == nil:
		result.Unchanged++
	}
}

func (v *previewer) previewInjections() {
	given, released := v.executor.Certs.Injections()
	for _, id := range slices.Concat(given, released) {
		change := decide.Change{Action: decide.Update, ID: id, Version: manifest.Injectable[id.Kind].Version}
		change.Why = "is outside the bundle, and gets its CA"
		if slices.Contains(released, id) {
			change.Why = "is outside the bundle, and loses its CA"
		}
		v.result.Changes = append(v.result.Changes, change)
	}
}

func (v *previewer) previewDepartures(moving map[manifest.ID]string) {
	demands := map[string]*ownership.Demand{}
	for id, bundle := range moving {
		if demands[bundle] == nil {
			demands[bundle] = &ownership.Demand{Bundle: bundle, Objects: map[manifest.ID]bool{}}
		}
		demands[bundle].Objects[id] = true
	}
	x := v.executor
	handed := x.Revisions.HandOver(x.Revisions.Plan, slices.Collect(maps.Values(demands)), x.Cluster.Surroundings())
	for _, entry := range slices.SortedFunc(maps.Keys(handed), func(a, b *store.Entry) int { return a.Compare(b.ID) }) {
		v.result.Changes = append(v.result.Changes, decide.Change{
			ID: entry.ID, Version: entry.Version, Component: entry.Component, Action: decide.Keep,
			Why: "it moves to PlatformBundle " + handed[entry],
		})
	}
}
