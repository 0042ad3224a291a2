package order

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Behind returns a Service of the bundle and the workloads that it selects, in whichever phase.
func (p *Plan) Behind(service manifest.ID) []*Step {
	var backends []*Step
	for _, phase := range p.Phases {
		for _, step := range (linker{plan: p, phase: phase}).behind(service) {
			if !slices.Contains(backends, step) {
				backends = append(backends, step)
			}
		}
	}
	return backends
}

// Awaits reports whether a step is other, or waits for it in their phase, directly or not.
func (s *Step) Awaits(other *Step) bool {
	return s == other || slices.ContainsFunc(s.Needs, func(n Need) bool {
		return n.Step.Tier < s.Tier && n.Step.Awaits(other)
	})
}
