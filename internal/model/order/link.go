package order

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// linker infers who waits for whom inside one phase. Every need points at a lower tier, so there are no cycles.
type linker struct {
	Surroundings
	plan  *Plan
	phase *Phase
}

// guard is a webhook of this phase or of an earlier one.
type guard struct {
	*manifest.Webhook
	configuration *Step
	backends      []*Step
}

func (l linker) link() {
	guards := l.guards()
	for _, step := range l.phase.Steps {
		for _, service := range step.Backends {
			for _, backend := range l.behind(service) {
				// Applied, not ready: many backends need their configuration in order to start.
				need(step, backend, "")
				serve(backend, service)
			}
		}
	}
	for _, g := range guards {
		for _, backend := range g.backends {
			serve(backend, g.Service)
		}
	}
	for _, step := range l.phase.Steps {
		for _, id := range step.Uses {
			need(step, l.plan.Steps[id], "")
		}
		need(step, l.plan.Definitions[step.ID.GroupKind()], "")
		if step.Pod != nil {
			l.needCertificates(step)
		}
		switch {
		case step.Tier == TierCustom:
			l.guardResource(step, guards)
		case step.Pod != nil && len(step.Serves) == 0: // Two backends must not wait for each other's webhooks.
			l.guardPods(step, guards)
		case slices.Contains(dispensable, step.ID.Kind):
			l.guardDispensable(step, guards)
		}
	}
}

func serve(backend *Step, service manifest.ID) {
	if !slices.Contains(backend.Serves, service) {
		backend.Serves = append(backend.Serves, service)
	}
}

// need makes step wait for other.
// A step of an earlier phase is done already, and one of a later phase cannot be waited for.
func need(step, other *Step, webhook string) {
	if other == nil || other.Phase != step.Phase {
		return
	}
	if n := (Need{Step: other, Webhook: webhook}); !slices.Contains(step.Needs, n) {
		step.Needs = append(step.Needs, n)
	}
}

func (l linker) guards() []guard {
	var guards []guard
	for _, phase := range l.plan.Phases {
		for _, step := range phase.Steps {
			for i := range step.Webhooks {
				webhook := &step.Webhooks[i]
				guards = append(guards,
					guard{Webhook: webhook, configuration: step, backends: l.behind(webhook.Service)})
			}
		}
		if phase == l.phase {
			break
		}
	}
	return guards
}

// behind returns a Service of the bundle, and the workloads of this phase that it selects.
func (l linker) behind(id manifest.ID) []*Step {
	service := l.plan.Steps[id]
	if service == nil {
		return nil
	}
	backends := []*Step{service}
	if len(service.Selector) == 0 {
		return backends
	}
	selector := labels.SelectorFromValidatedSet(service.Selector)
	for _, step := range l.phase.Steps {
		// Charts often give their Jobs the labels of their server, but a Job answers no calls.
		if step.Pod != nil && step.ID.Group != manifest.Job.Group && step.ID.Namespace == id.Namespace &&
			selector.Matches(labels.Set(step.Pod.Labels)) {
			backends = append(backends, step)
		}
	}
	return backends
}

// guardResource keeps a custom resource from slipping past a webhook that is meant to see it.
func (l linker) guardResource(step *Step, guards []guard) {
	if len(guards) == 0 {
		return
	}
	creation := l.creation(step)
	for _, g := range guards {
		if g.Selects(creation) {
			follow(step, g)
		}
	}
}

func (l linker) creation(step *Step) manifest.Creation {
	resource := schema.GroupResource{Group: step.ID.Group, Resource: l.Plural(step.ID.GroupKind())}
	if crd := l.plan.Definitions[step.ID.GroupKind()]; crd != nil {
		resource.Resource = crd.Definition.Plural
	}
	return manifest.Creation{Resource: resource, Labels: step.Labels, NamespaceLabels: l.namespaceLabels(step)}
}

// guardPods puts a workload behind another component's webhook that changes its pods, such as a sidecar injector.
func (l linker) guardPods(step *Step, guards []guard) {
	if len(guards) == 0 {
		return
	}
	creation := manifest.Creation{
		Resource: corev1.Resource("pods"), Labels: step.Pod.Labels, NamespaceLabels: l.namespaceLabels(step),
	}
	for _, g := range guards {
		if g.configuration.ID.Is(manifest.MutatingWebhooks) &&
			g.configuration.Component != step.Component && g.Selects(creation) {
			step.Tier = TierInjected
			follow(step, g)
		}
	}
}

// dispensable lists the built-in kinds that no Pod needs in order to start, so that they can follow a webhook.
var dispensable = []string{"Ingress", "HorizontalPodAutoscaler", "PodDisruptionBudget"}

// guardDispensable puts such an object behind another component's webhook.
func (l linker) guardDispensable(step *Step, guards []guard) {
	for _, g := range guards {
		if g.configuration.Component != step.Component && g.Selects(l.creation(step)) {
			step.Tier = TierInjected
			follow(step, g)
		}
	}
}

// follow needs a backend's readiness only where the write could not succeed without it. Otherwise the backend might
// be waiting for this very object, and the rollout waits for it only so long.
func follow(step *Step, g guard) {
	if !slices.Contains(step.Guards, g.configuration.ID) {
		step.Guards = append(step.Guards, g.configuration.ID)
	}
	need(step, g.configuration, "")
	if g.Strict {
		for _, backend := range g.backends {
			need(step, backend, g.Name)
		}
		return
	}
	workloads := slices.DeleteFunc(slices.Clone(g.backends), func(backend *Step) bool { return backend.Pod == nil })
	open := OpenWebhook{Name: g.Name, Configuration: g.configuration, Backends: workloads}
	step.OpenWebhooks = append(step.OpenWebhooks, open)
}

func (l linker) namespaceLabels(step *Step) map[string]string {
	name := step.ID.Namespace
	if name == "" {
		return nil
	}
	merged := map[string]string{corev1.LabelMetadataName: name}
	maps.Copy(merged, l.NamespaceLabels(name))
	declared := l.plan.Steps[manifest.NewID(manifest.Namespace, "", name)]
	if declared != nil && declared.Phase <= step.Phase {
		maps.Copy(merged, declared.Labels)
	}
	return merged
}
