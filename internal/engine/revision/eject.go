package revision

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Ejecting reports whether the bundle must send nothing, as its objects are being given to another installer. That
// ends when the component leaves the spec, or when the bundle is deleted and orphans them.
func Ejecting(bundle *v1alpha1.PlatformBundle) bool {
	name := bundle.Annotations[v1alpha1.EjectAnnotation]
	if !bundle.DeletionTimestamp.IsZero() && bundle.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
		return false
	}
	return name == v1alpha1.EjectAll || slices.ContainsFunc(bundle.Spec.Phases, func(phase v1alpha1.Phase) bool {
		return slices.ContainsFunc(phase.Components, func(c v1alpha1.Component) bool { return c.Name == name })
	})
}

// Eject forgets the component that the eject annotation names, which has left the spec, and returns the objects that
// leave the inventory. Nothing of it is pruned, no hook runs, and a rollback does not ask for it back.
func (r *Revisions) Eject(goal Goal, around order.Surroundings, now time.Time) (gone map[manifest.ID]bool) {
	name := goal.Annotations[v1alpha1.EjectAnnotation]
	if name == "" || name == v1alpha1.EjectAll || Ejecting(goal.PlatformBundle) {
		return nil
	}
	if c := r.Current.ByName()[name]; c != nil {
		rest, previous, objects, spec := r.Current.WithoutComponent(name), r.Previous, r.PreviousObjects, r.Spec
		r.Accept(goal, Output{Release: rest, Plan: planOf(rest, around)}, now)
		r.Previous, r.PreviousObjects, r.Spec = previous, objects, spec // The spec has yet to be built.
		r.Retired = slices.DeleteFunc(r.Retired, func(retired string) bool { return retired == c.Release })
	}
	gone = map[manifest.ID]bool{}
	for id, entry := range r.Inventory {
		if entry.Component == name && (r.Plan == nil || r.Plan.Steps[id] == nil) {
			gone[id] = true
			delete(r.Inventory, id)
			delete(r.PreviousObjects, id)
		}
	}
	delete(r.Runs, name)
	delete(r.Installed, name)
	r.Previous = r.Previous.Without(gone, nil).WithoutComponent(name)
	if r.Previous != nil && len(r.Previous.Phases) == 0 {
		r.Previous, r.PreviousObjects = nil, nil
	}
	return gone
}
