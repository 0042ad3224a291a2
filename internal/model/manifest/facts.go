package manifest

import "slices"

// Facts are what ordering and drift detection need to know of an object.
type Facts struct {
	Labels map[string]string
	// Uses lists objects that should exist first: a pod's ServiceAccount, configuration and claims, a binding's role.
	Uses []ID
	// Pod is set for workloads.
	Pod *Pod
	// Selector is a Service's pod selector.
	Selector map[string]string
	// Backends are the Services behind a webhook configuration or an APIService.
	Backends []ID
	// Webhooks are the entries of a webhook configuration.
	Webhooks []Webhook
	// Definition is set for CRDs.
	Definition *Definition
	// Trust holds the values of the trust fields that the object sets, by TrustField.Key.
	Trust map[string]string
	Caller
	// Conversion is a CRD's conversion webhook, as ConversionOf gives it.
	Conversion string
	// Scales is the workload that an autoscaler targets.
	Scales ID
	// Strategy is a workload's way of being updated.
	Strategy Strategy
	// Expires marks a Job that the cluster deletes once it has finished.
	Expires bool
}

func factsOf(id ID, fields Fields) Facts {
	facts := Facts{
		Labels: TextMap(fields, "metadata", "labels"), Caller: CallerOf(fields),
		Scales: ScaleTarget(fields), Strategy: StrategyOf(fields),
	}
	if template := PodTemplate(fields); template != nil {
		facts.Pod = &Pod{Labels: TextMap(template, "metadata", "labels")}
		facts.Uses = podUses(id.Namespace, Map(template, "spec"))
	}
	switch id.GroupKind() {
	case Service:
		facts.Selector = TextMap(fields, "spec", "selector")
	case RoleBinding, ClusterRoleBinding:
		facts.Uses = []ID{boundRole(id, fields)}
	case CRD:
		facts.Definition, facts.Conversion = DefinitionOf(fields), ConversionOf(fields)
	case Job:
		facts.Expires = Map(fields, "spec")["ttlSecondsAfterFinished"] != nil
	case APIService:
		facts.addBackend(serviceAt(Map(fields, "spec", "service")))
	case MutatingWebhooks, ValidatingWebhooks:
		facts.Webhooks = webhooksOf(fields)
		for _, webhook := range facts.Webhooks {
			facts.addBackend(webhook.Service)
		}
	}
	for _, field := range TrustFields(fields) {
		if value := field.Value(); value != "" {
			if facts.Trust == nil {
				facts.Trust = map[string]string{}
			}
			facts.Trust[field.Key] = value
		}
	}
	return facts
}

func (f *Facts) addBackend(service ID) {
	if service.Name != "" && !slices.Contains(f.Backends, service) {
		f.Backends = append(f.Backends, service)
	}
}

func serviceAt(reference Fields) ID {
	return NewID(Service, Text(reference, "namespace"), Text(reference, "name"))
}

func boundRole(binding ID, fields Fields) ID {
	role := ID{Group: rbacGroup, Kind: Text(fields, "roleRef", "kind"), Name: Text(fields, "roleRef", "name")}
	if !role.Is(ClusterRole) {
		role.Namespace = binding.Namespace
	}
	return role
}
