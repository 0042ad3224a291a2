package engine

import (
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// noteOrphans takes the components' deletionPolicy straight from the spec. It must count even if that spec is never
// rendered, or is rolled back, and it must be remembered once the component has left the spec.
func (p *pass) noteOrphans() {
	if p.plan == nil && len(p.record.Inventory) == 0 {
		return
	}
	current, previous := p.record.Current.ByName(), p.record.Previous.ByName()
	orphans := slices.DeleteFunc(slices.Clone(p.record.Orphans), func(name string) bool {
		return p.record.Complete && current[name] == nil && previous[name] == nil
	})
	for _, phase := range p.bundle.Spec.Phases {
		for _, c := range phase.Components {
			orphans = slices.DeleteFunc(orphans, func(name string) bool { return name == c.Name })
			if c.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
				orphans = append(orphans, c.Name)
			}
		}
	}
	if slices.Sort(orphans); !slices.Equal(orphans, p.record.Orphans) {
		p.record.Orphans, p.unsaved = orphans, true
	}
}
