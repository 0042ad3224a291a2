package order

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Relation is why one step comes before another.
type Relation string

// The relations. Each reads as "From relation To".
const (
	// Defines leads from a CRD to a custom resource.
	Defines Relation = "defines"
	// Backs leads from a Service or a workload to the webhook configuration or APIService that calls it.
	Backs Relation = "backs"
	// Admits leads from a webhook configuration, or from its backend, to an object that it must see.
	Admits Relation = "admits"
	// Supplies leads from a ServiceAccount, a role, a configuration, a claim or a certificate to its user.
	Supplies Relation = "supplies"
)

// Edge says that To needs From.
type Edge struct {
	From, To *Step
	Relation Relation
}

// Edges returns what each step waits for in its own phase, and what it rests on in earlier ones.
func (p *Plan) Edges() []Edge {
	var edges []Edge
	for step := range p.InOrder() {
		var needed []*Step
		for _, n := range step.Needs {
			needed = append(needed, n.Step)
		}
		for _, webhook := range step.OpenWebhooks {
			needed = append(needed, webhook.Backends...)
		}
		needed = append(needed, p.Definitions[step.ID.GroupKind()])
		for _, id := range slices.Concat(step.Uses, step.Backends, step.Guards) {
			needed = append(needed, p.Steps[id])
		}
		for i, from := range needed {
			if from != nil && from != step && from.Phase <= step.Phase && !slices.Contains(needed[:i], from) {
				edges = append(edges, Edge{From: from, To: step, Relation: relationOf(from, step)})
			}
		}
	}
	return edges
}

func relationOf(from, to *Step) Relation {
	backend := from.ID.Is(manifest.Service) || from.Pod != nil
	switch {
	case from.Definition != nil:
		return Defines
	case backend && len(to.Backends) > 0:
		return Backs
	case backend, slices.Contains(to.Guards, from.ID):
		return Admits
	}
	return Supplies
}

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
