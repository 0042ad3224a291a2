package prepare

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Triggers is what a pass has seen that may call for a build.
type Triggers struct {
	// APIChanges names the differences between the cluster's APIs and those that the current release was built for.
	APIChanges []string
	// Reached means that the rollout has reached something that the last build had to leave open.
	Reached bool
}

// Due returns when the next build of a goal is to start.
func (b *Builder) Due(goal revision.Goal, triggers Triggers, now time.Time) time.Time {
	last, interval := b.Last, goal.Spec.GetInterval()
	apisChanged := b.hasNotSeen(triggers.APIChanges)
	b.apiChanges = triggers.APIChanges // Each causes one build, which may fail or be held back.
	switch {
	case apisChanged, b.Outdated, !b.HasBuilt(goal), b.referencesChanged(),
		b.Claims.WasFreed(goal.Name):
		return now
	case last.Fault != nil:
		return last.ended.Add(min(decide.Backoff(last.Fault.Class, b.failures, time.Minute), interval))
	case triggers.Reached:
		return last.ended.Add(20 * time.Millisecond) // Never a hot loop, should a build not bring what was hoped.
	}
	return last.ended.Add(interval)
}

// UpToDate reports whether there has been a build, and none is running or due for one of the changes of API.
func (b *Builder) UpToDate(apiChanges []string) bool {
	return b.Running == nil && b.Last != nil && !b.hasNotSeen(apiChanges)
}

func (b *Builder) hasNotSeen(changes []string) bool {
	return slices.ContainsFunc(changes, func(change string) bool { return !slices.Contains(b.apiChanges, change) })
}

// referencesChanged compares the watched ConfigMaps and Secrets with what the last build saw. The watch may also be
// behind the build, so each version that it shows causes one build at most.
func (b *Builder) referencesChanged() bool {
	changed, shown := false, map[manifest.ID]string{}
	for id, version := range b.Last.References {
		ref := kube.DataRef(id)
		object, state := b.Cluster.Watches.Get(ref.Alone(), ref.Key())
		before, known := b.referenced[id]
		if state != watch.Current {
			if known {
				shown[id] = before
			}
			continue
		}
		shown[id] = ""
		if object != nil {
			shown[id] = object.ResourceVersion
		}
		changed = changed || shown[id] != version && (!known || shown[id] != before)
	}
	b.referenced = shown
	return changed
}

// MayCheckApproved reports whether held output that is approved can be checked with no source. After a check that has
// failed, the ordinary builds take over, at their pace.
func (b *Builder) MayCheckApproved(goal revision.Goal) bool {
	return b.HasBuilt(goal) && !b.Last.OfApproved && (b.Last.Fault == nil || b.Last.SourceDown())
}
