// Package order works out the order in which a release is applied and removed. It is pure: it reads no cluster.
package order

import (
	"fmt"
	"iter"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// Plan is the order of a release's rollout.
type Plan struct {
	Phases []*Phase
	// Steps holds the one step that applies each object.
	Steps map[manifest.ID]*Step
	// Definitions holds the first CRD of each kind that the bundle defines.
	Definitions  map[schema.GroupKind]*Step
	Certificates []release.Certificate
	// Outputs holds, by component, the digest of its objects and hooks.
	Outputs  map[string]string
	Warnings []string
	// Digest identifies the set of objects, whatever their phases and, unless those have hooks, their components.
	Digest string

	// grants is worked out on first use, as few rollouts need it.
	grants func() []grant
}

// Phase is the order inside one phase.
type Phase struct {
	release.Phase
	// Steps are sorted by tier.
	Steps []*Step
	// Digest identifies the phase's objects.
	Digest string
}

// Step puts one object in place.
type Step struct {
	*manifest.Object
	Component string
	Position
	// Needs lists earlier steps of the same phase that this one waits for.
	Needs []Need
	// Serves lists the Services that cannot answer without this object.
	Serves []manifest.ID
	// Guards lists the bundle's webhook configurations that should see this object's creation.
	Guards []manifest.ID
	// OpenWebhooks lists the webhooks of those that would let it pass while their backend is down.
	OpenWebhooks []OpenWebhook
	// Certificate is set for a Secret that the operator issues.
	Certificate *release.Certificate
	// Policy is its component's. The fields below it hold the rules that select this object.
	Policy                        *release.Policy
	IgnoredPaths, IgnoredManagers []string
	Readiness                     *v1alpha1.ReadinessRule
	// Autoscaled means that one of the bundle's autoscalers targets the object.
	Autoscaled bool
	// Preview marks a step of a component that will be rendered again before its turn, so its faults do not count yet.
	Preview bool
	// Placeholder marks a Namespace that only has to exist by now, as a later phase declares it.
	Placeholder bool
	// Shareable marks a CRD of a chart's crds/. Shared means that it is another's:
	// it is waited for, and is not among Plan.Steps.
	Shareable, Shared bool
}

// Need is a step to wait for.
type Need struct {
	Step *Step
	// Webhook is set if Step backs that webhook and has to be ready. Otherwise Step only has to be applied.
	Webhook string
}

// OpenWebhook is a webhook that fails open, or whose match conditions may pass an object over.
type OpenWebhook struct {
	Name          string
	Configuration *Step
	// Backends are its workloads in the phase of the step that it guards.
	Backends []*Step
}

// Surroundings is what a plan depends on besides the release.
type Surroundings struct {
	// NamespaceLabels returns the labels of an existing namespace.
	NamespaceLabels func(name string) map[string]string
	// Plural returns the resource name of a kind that the cluster serves.
	Plural func(schema.GroupKind) string
}

// Build orders a release and reports all that is wrong with its structure. The plan is usable even then.
func Build(r *release.Release, surroundings Surroundings) (*Plan, []*fault.Fault) {
	p := &Plan{Steps: map[manifest.ID]*Step{}}
	for _, phase := range r.Phases {
		p.Phases = append(p.Phases, &Phase{Phase: phase})
	}
	faults := p.collect(r)
	faults = append(faults, p.declareNamespaces(r)...)
	p.addCertificates(r)
	p.addNamespaces(r)
	p.addRules(r)
	p.Definitions, p.grants = p.definitions(), sync.OnceValue(p.findGrants)
	faults = append(faults, p.checkDefinitions()...)

	var all []*Step
	var components []*release.Component
	for _, phase := range p.Phases {
		linker{plan: p, phase: phase, Surroundings: surroundings}.link()
		slices.SortStableFunc(phase.Steps, func(a, b *Step) int { return int(a.Tier - b.Tier) })
		phase.Digest = digestOf(phase.Steps, phase.Components)
		all, components = append(all, phase.Steps...), append(components, phase.Components...)
	}
	p.Digest = digestOf(slices.DeleteFunc(all, func(s *Step) bool { return s.Placeholder }),
		components, p.hookedOutputs(components)...)
	return p, faults
}

func (p *Plan) add(phase int, component string, object *manifest.Object) *Step {
	step := &Step{Object: object, Component: component, Position: Position{Phase: phase, Tier: TierOf(object)}}
	p.Phases[phase].Steps = append(p.Phases[phase].Steps, step)
	return step
}

// InOrder yields every step, placeholders and shared CRDs too, phase by phase.
func (p *Plan) InOrder() iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for _, phase := range p.Phases {
			for _, step := range phase.Steps {
				if !yield(step) {
					return
				}
			}
		}
	}
}

// Objects returns every object as it is applied.
func (p *Plan) Objects() map[manifest.ID]*manifest.Object {
	objects := make(map[manifest.ID]*manifest.Object, len(p.Steps))
	for id, step := range p.Steps {
		objects[id] = step.Object
	}
	return objects
}

// Place names where a step's object is written.
func (p *Plan) Place(s *Step) string {
	place := release.Place(p.Phases[s.Phase].Name, s.Component)
	if s.Origin.File == "" {
		return place
	}
	return fmt.Sprintf("%s, %s", place, s.Origin)
}

// Provisional reports whether the phase has a component that must be looked at again before it is applied.
func (p *Phase) Provisional() bool {
	return slices.ContainsFunc(p.Components, func(c *release.Component) bool { return c.Provisional })
}

// Tiers returns the phase's steps in groups that may be applied concurrently.
func (p *Phase) Tiers() [][]*Step {
	var tiers [][]*Step
	start := 0
	for i, step := range p.Steps {
		if i+1 == len(p.Steps) || p.Steps[i+1].Tier != step.Tier {
			tiers = append(tiers, p.Steps[start:i+1])
			start = i + 1
		}
	}
	return tiers
}
