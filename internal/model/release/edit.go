package release

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Without returns a release that lacks some objects and components. It is r itself if r has none of them.
func (r *Release) Without(objects map[manifest.ID]bool, components map[string]bool) *Release {
	goes := func(o *manifest.Object) bool { return objects[o.ID] }
	return r.edit(func(c *Component) *Component {
		if components[c.Name] {
			return nil
		}
		if !slices.ContainsFunc(c.Objects, goes) {
			return c
		}
		rest := *c
		rest.Objects = slices.DeleteFunc(slices.Clone(c.Objects), goes)
		rest.Input = "" // It is no longer what its inputs render to.
		return &rest
	})
}

// WithoutComponent returns a release that lacks a component, and also its phase if that has no other. It is r itself if
// r has no such component.
func (r *Release) WithoutComponent(name string) *Release {
	rest := r.Without(nil, map[string]bool{name: true})
	if rest != r {
		rest.Phases = slices.DeleteFunc(rest.Phases, func(phase Phase) bool { return len(phase.Components) == 0 })
	}
	return rest
}

// Confirmed returns the release with no component left provisional. It is for output that is known to have run.
func (r *Release) Confirmed() *Release {
	return r.edit(func(c *Component) *Component {
		if !c.Provisional {
			return c
		}
		confirmed := *c
		confirmed.Provisional = false
		return &confirmed
	})
}

// WithValues returns the release with values, by component, for those that have none.
func (r *Release) WithValues(values map[string]Values) *Release {
	return r.edit(func(c *Component) *Component {
		if c.Values.Plain != "" {
			return c
		}
		filled := *c
		filled.Values = values[c.Name]
		return &filled
	})
}

// edit puts what change returns, which may be nil, in the place of each component. If none changes, it returns r.
func (r *Release) edit(change func(*Component) *Component) *Release {
	if r == nil {
		return nil
	}
	edited, changed := *r, false
	edited.Phases = make([]Phase, len(r.Phases))
	for i, phase := range r.Phases {
		edited.Phases[i].Name = phase.Name
		for _, c := range phase.Components {
			replacement := change(c)
			changed = changed || replacement != c
			if replacement != nil {
				edited.Phases[i].Components = append(edited.Phases[i].Components, replacement)
			}
		}
	}
	if !changed {
		return r
	}
	return &edited
}

// Replacing returns a release that has what change returns, which may be nil, in the place of each object.
func (r *Release) Replacing(change func(*manifest.Object) *manifest.Object) *Release {
	return r.edit(func(c *Component) *Component {
		changed := *c
		changed.Objects = nil
		for _, object := range c.Objects {
			if replacement := change(object); replacement != nil {
				changed.Objects = append(changed.Objects, replacement)
			}
		}
		return &changed
	})
}
