package prepare

import (
	"context"
	"iter"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// ownershipCheck is the part of the preflight that looks at live objects: whose they are, and what a changed CRD costs.
type ownershipCheck struct {
	CRDCheck
	claims *ownership.Claims
	bundle string
}

// run adds to output what it finds, and returns the faults.
func (c ownershipCheck) run(ctx context.Context, output *revision.Output) []*fault.Fault {
	candidates, faults := c.unclaimed()
	output.Existing, output.Kept = map[manifest.ID]bool{}, map[manifest.ID]bool{}
	for i, object := range c.find(ctx, candidates) {
		step := candidates[i]
		switch {
		case object == nil:
		case object.Ours() || object.Deleting || c.mayTake(step, object):
			output.Existing[step.ID], output.Kept[step.ID] = true, object.Keep || object.Deleting
		default:
			faults = append(faults, conflict(step, decide.Foreign(object)).At(c.plan.Place(step)))
		}
	}
	var changed []*order.Step
	for step := range c.checkedSteps() {
		hash, held := c.applied[step.ID]
		if step.Definition != nil && hash != step.Hash && (held || output.Existing[step.ID]) {
			changed = append(changed, step)
		}
	}
	var unsafe []*fault.Fault
	output.Cautions, unsafe = c.assessAll(ctx, changed)
	return append(faults, unsafe...)
}

// checkedSteps yields, in order, the steps that are final and are the bundle's to apply.
func (c ownershipCheck) checkedSteps() iter.Seq[*order.Step] {
	return func(yield func(*order.Step) bool) {
		for step := range c.plan.InOrder() {
			if !step.Preview && !step.Shared && !yield(step) {
				return
			}
		}
	}
}

// unclaimed returns the new objects that no bundle holds, and a fault for each that another does.
func (c ownershipCheck) unclaimed() (steps []*order.Step, faults []*fault.Fault) {
	for step := range c.checkedSteps() {
		if c.holds(step.ID) || step.Unresolved || step.ID.Is(manifest.Namespace) {
			continue
		}
		rival := c.claims.Rival(c.bundle, step.ID)
		switch {
		case rival == "":
			steps = append(steps, step)
		case step.Shareable:
			faults = append(faults, conflict(step, "").At(c.plan.Place(step)))
		default:
			faults = append(faults, fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
				"%s belongs to PlatformBundle %s: remove it here, or remove it there to hand it over",
				step.ID, rival).At(c.plan.Place(step)))
		}
	}
	return steps, faults
}

// find looks each object up. One that cannot be read counts as absent: a broken API must block only its own objects,
// and the first apply of an object is create-only in any case.
func (c ownershipCheck) find(ctx context.Context, steps []*order.Step) []*live.Object {
	found, refs := make([]*live.Object, len(steps)), make([]kube.Ref, len(steps))
	kinds := kube.NewKinds(c.cluster)
	for i, step := range steps {
		kind := kinds.Get(step.ID.GroupKind())
		switch {
		case kind == nil || len(kind.Served) == 0:
		case kind.Namespaced && c.cluster.Watches.Namespace(step.ID.Namespace) == nil:
		case step.ID.Is(manifest.CRD):
			found[i], _ = c.cluster.Watches.Get(watch.CRDs, types.NamespacedName{Name: step.ID.Name})
		default:
			refs[i] = kind.Ref(kind.Nearest(step.Version), step.ID)
		}
	}
	kube.Concurrently(refs, func(i int, ref kube.Ref) {
		if ref.Name != "" {
			found[i], _ = c.cluster.Read(ctx, ref)
		}
	})
	return found
}

// mayTake reports whether an object that is not the operator's may become the bundle's.
func (c ownershipCheck) mayTake(step *order.Step, object *live.Object) bool {
	return decide.Adoptable(step) || c.plan.TakesFromCertManager(step.ID, object.IssuedFor, c.holds)
}

// conflict is the fault of an object that is another's.
func conflict(step *order.Step, detail string) *fault.Fault {
	switch {
	case step.Shareable: // Its CRD came during the build. The next one shares it.
		return fault.Transientf(v1alpha1.ReasonProgressing,
			"%s has just been taken by another, and is about to be shared", step.ID)
	case step.Certificate != nil && step.Certificate.Mesh:
		return fault.Blockedf(v1alpha1.ReasonMeshRootConflict, "%s", issuer.MeshHasCA(step.ID))
	}
	return fault.Blockedf(v1alpha1.ReasonOwnershipConflict, "%s %s", step.ID, detail)
}
