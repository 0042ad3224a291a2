package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func (in intake) serveRollback(ctx context.Context, state revision.State) {
	// Whether a new spec makes a revision, and so what there is to go back from, is known once it is built.
	undecided := in.Revisions.Complete && state == revision.Building && !in.builder.HasBuilt(in.Goal)
	if undecided || !in.Revisions.TakeRollbackRequest(in.Goal) {
		return
	}
	var refusal string
	switch number, err := revision.RequestedRevision(in.Revisions.RollbackToken); {
	case err != nil:
		refusal = err.Error()
	case number > 0:
		refusal = in.restore(ctx, number)
	default:
		refusal = in.rollBack("was rolled back on request")
	}
	if refusal != "" {
		in.Revisions.Refused.Rollback = refusal
	}
}

// rollBack starts a revision that restores the last success from the store, or says why it cannot.
func (in intake) rollBack(what string) (refusal string) {
	refusal = in.Revisions.RollbackRefusal(in.Goal, in.Cluster.Surroundings())
	if refusal != "" {
		return refusal
	}
	target, refusal := in.claimTarget(in.Revisions.Previous, in.Revisions.PreviousObjects)
	if refusal == "" {
		in.Revisions.RollBack(in.Goal, target, what, in.Clock.Now)
		in.builder.Cancel()
	}
	return refusal
}

// restore is rollBack for any stored success.
func (in intake) restore(ctx context.Context, number int64) (refusal string) {
	revisions := in.Revisions
	success, err := revisions.Success(number)
	if err != nil {
		return err.Error()
	}
	success.Release, err = in.store.Render(ctx, revisions.Record, success)
	var taken map[manifest.ID]bool
	if err == nil {
		taken, err = in.findTaken(ctx, success.Release)
	}
	if err != nil {
		return in.Secrets().Text(err.Error()) + "; ask again"
	}
	success.Release = revisions.WithoutTaken(success.Release, taken)
	refusal = revisions.RestoreRefusal(success, in.Cluster.Surroundings())
	if refusal != "" {
		return refusal
	}
	target, refusal := in.claimTarget(success.Release, success.Release.Objects())
	if refusal != "" {
		return refusal
	}
	revisions.Restore(in.Goal, success, target, in.Clock.Now)
	in.builder.Cancel()
	var names []string
	for id := range taken {
		names = append(names, id.String())
	}
	if slices.Sort(names); len(names) > 0 {
		revisions.Caution("the rollback leaves out what is no longer the bundle's: " + fault.Few(names, 5, ", "))
	}
	return ""
}

// claimTarget returns what going back to a render, whose objects are forms, would roll out.
func (in intake) claimTarget(
	render *release.Release, forms map[manifest.ID]*manifest.Object,
) (target revision.Output, refusal string) {
	in.Revisions.Doubt(forms, in.Unsure) // The forms of CRDs are about to be trusted.
	target = in.Revisions.RollbackTarget(render, in.Cluster.Surroundings())
	refusal = revision.Unserved(target.Plan, in.Cluster.Kind)
	if refusal == "" && !in.claim(target.Plan) {
		refusal = "another bundle now holds some of the earlier revision's objects"
	}
	return target, refusal
}

// findTaken returns the objects of an earlier render that have left the bundle, and that it may not take back: those
// that are another's by now, and CRDs, which may have changed since.
func (in intake) findTaken(ctx context.Context, render *release.Release) (map[manifest.ID]bool, error) {
	var left []manifest.ID
	for id := range render.Objects() {
		if !in.Revisions.Holds(id) && !id.Is(manifest.Namespace) {
			left = append(left, id)
		}
	}
	c, found, errs := in.Cluster, make([]manifest.Fields, len(left)), make([]error, len(left))
	kube.Concurrently(left, func(i int, id manifest.ID) {
		if kind := c.Kind(id.GroupKind()); kind != nil && len(kind.Served) > 0 {
			found[i], errs[i] = c.Get(ctx, kind.Ref(kind.Served[0], id))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, fmt.Errorf("looking for the earlier revision's objects: %w", err)
	}
	taken := map[manifest.ID]bool{}
	for i, id := range left {
		theirs := found[i] != nil && (id.Is(manifest.CRD) || !live.Summarize(found[i]).MayBeOf(in.Goal.Name))
		if theirs || in.mover.rival(id) != "" {
			taken[id] = true
		}
	}
	return taken, nil
}
