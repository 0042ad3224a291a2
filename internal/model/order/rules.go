package order

import (
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/release"
)

// addRules gives each step what its component's policy says of it, and each component the digest of its output.
func (p *Plan) addRules(r *release.Release) {
	steps := map[string][]*Step{}
	for step := range p.InOrder() {
		steps[step.Component] = append(steps[step.Component], step)
		if scaled := p.Steps[step.Scales]; scaled != nil {
			scaled.Autoscaled = true
		}
	}
	p.Outputs = map[string]string{}
	for phase, component := range r.Components() {
		own := steps[component.Name]
		for _, step := range own {
			step.Policy = &component.Policy
		}
		each := func(field string, index int, target v1alpha1.Target, do func(*Step)) {
			matched := component.Provisional
			for _, step := range own {
				if customize.Matches(target, step.ID, step.Labels) {
					do(step)
					matched = true
				}
			}
			if !matched {
				p.Warnings = append(p.Warnings, fmt.Sprintf("%s: the target of %s[%d] matches no object",
					release.Place(p.Phases[phase].Name, component.Name), field, index))
			}
		}
		for i, rule := range component.Ignore {
			each("ignore", i, rule.Target, func(s *Step) {
				s.IgnoredPaths = append(s.IgnoredPaths, rule.Paths...)
				s.IgnoredManagers = append(s.IgnoredManagers, rule.Managers...)
			})
		}
		for i, rule := range component.Readiness {
			each("readiness", i, rule.Target, func(s *Step) {
				if s.Readiness == nil {
					s.Readiness = &component.Readiness[i]
				}
			})
		}
		p.Outputs[component.Name] = outputOf(component)
	}
}
