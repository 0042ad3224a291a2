// Package prepare runs a bundle's builds, with their ownership, CRD and RBAC checks. They run beside the passes, so
// that a slow source holds up neither drift repair nor another bundle.
package prepare

import (
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// Build is one run of the pipeline, and of the checks that take the live cluster.
type Build struct {
	// Spec is the digest of the goal that it is of.
	Spec  string
	Began time.Time
	revision.LastBuild

	// Output is dropped once it has been taken in.
	Output revision.Output
	// Faults are those that Fault joins.
	Faults []*fault.Fault
	// References and NotGenerated are as in build.Result.
	References   map[manifest.ID]string
	NotGenerated []release.Regeneration
	// Secrets holds the values that came from Secrets, and Rendered those that are new in the release.
	Secrets, Rendered []string
	// Lacks warns of the permissions that the ServiceAccount should have. It is nil if they were not checked, or fail.
	Lacks *string

	token string
	stop  context.CancelFunc
	// done is closed when the build has ended.
	done  chan struct{}
	ended time.Time
}

func (b *Build) hasEnded() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// Builder schedules one bundle's builds, one at a time.
type Builder struct {
	Pipeline *build.Pipeline
	Cluster  *kube.Cluster
	Claims   *ownership.Claims
	Tally    *Tally
	// StateOf loads another bundle's record.
	StateOf func(context.Context, string) (*store.Record, error)
	// Wake asks for a pass of a bundle.
	Wake func(bundle string)

	// Served is the last reconcile token whose build has finished.
	Served string
	// Running and Last, which has finished, may each be nil.
	Running, Last *Build
	// Outdated means that what a render depends on has changed since the last build began.
	Outdated bool

	// failures counts the builds in a row that had a fault.
	failures int
	// referenced holds the version of each referenced object that the watches last showed.
	referenced map[manifest.ID]string
	// apiChanges are those that have caused a build.
	apiChanges []string
	// resident holds the releases that the memory budget was told of, and is nil if a build has told it since.
	resident *[3]*release.Release
}

// Cancel ends the build that is running, if any.
func (b *Builder) Cancel() {
	if b.Running != nil {
		b.Running.stop()
		b.Running = nil
	}
}

// Restart has another build take the place of the last or the running one.
func (b *Builder) Restart() {
	b.Cancel()
	b.Outdated = true
}

// LastOf returns how the latest build ended, if it was of the goal.
func (b *Builder) LastOf(goal revision.Goal) revision.LastBuild {
	if !b.HasBuilt(goal) {
		return revision.LastBuild{}
	}
	return b.Last.LastBuild
}

// HasBuilt reports whether the latest build was of the goal.
func (b *Builder) HasBuilt(goal revision.Goal) bool {
	return b.Last != nil && b.Last.Spec == goal.Digest
}

// References returns those of the latest build.
func (b *Builder) References() map[manifest.ID]string {
	if b.Last == nil {
		return nil
	}
	return b.Last.References
}

// Requested reports whether the reconcile annotation asks for a build.
func (b *Builder) Requested(goal revision.Goal) bool {
	token := goal.Annotations[v1alpha1.ReconcileAnnotation]
	return token != "" && token != b.Served
}

// HasNewPlan reports whether a build that has changed something waits to be collected.
func (b *Builder) HasNewPlan() bool {
	return b.Running != nil && b.Running.hasEnded() && b.Running.Output.Plan != nil
}

// Collect gives take a build that has finished, if there is one. It then becomes the latest.
func (b *Builder) Collect(goal revision.Goal, take func(*Build)) {
	finished := b.Running
	if finished == nil {
		return
	}
	if finished.Spec != goal.Digest || goal.Spec.Suspend {
		b.Cancel()
		return
	}
	if !finished.hasEnded() {
		return
	}
	b.Cancel()
	take(finished)
	b.failures++
	if finished.Fault == nil {
		b.failures = 0
	} else if b.Last != nil {
		// A build that failed early has not seen every Secret that the current release was made from.
		finished.Secrets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Last.Secrets, finished.Secrets))))
	}
	finished.Output = revision.Output{}
	b.Last, b.Served = finished, finished.token
}

// Await returns the running build once it has finished.
func (b *Builder) Await(ctx context.Context) (*Build, error) {
	running := b.Running
	defer b.Cancel()
	select {
	case <-running.done:
		return running, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
