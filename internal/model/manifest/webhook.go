package manifest

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// Webhook is one entry of a mutating or validating webhook configuration.
type Webhook struct {
	Name string
	// Service is the backend. It has no name for a webhook that is called by URL.
	Service ID
	// Strict means that a write which the webhook selects is certain to fail while the backend is down.
	Strict bool

	rules               []admissionv1.RuleWithOperations
	namespaces, objects labels.Selector
}

// Creation is a request to create an object, as a webhook sees it.
type Creation struct {
	Resource schema.GroupResource
	Labels   map[string]string
	// NamespaceLabels is nil for a cluster-scoped object.
	NamespaceLabels map[string]string
}

func webhooksOf(configuration Fields) []Webhook {
	var webhooks []Webhook
	for _, entry := range Maps(configuration, "webhooks") {
		// The fields read here are the same in both kinds of webhook.
		var typed admissionv1.ValidatingWebhook
		if runtime.DefaultUnstructuredConverter.FromUnstructured(entry, &typed) != nil {
			continue // Preflight or the server names the fault.
		}
		webhooks = append(webhooks, Webhook{
			Name:       typed.Name,
			Service:    serviceAt(Map(entry, "clientConfig", "service")),
			Strict:     Text(entry, "failurePolicy") != string(admissionv1.Ignore) && len(typed.MatchConditions) == 0,
			rules:      typed.Rules,
			namespaces: webhookSelector(typed.NamespaceSelector),
			objects:    webhookSelector(typed.ObjectSelector),
		})
	}
	return webhooks
}

func webhookSelector(selector *metav1.LabelSelector) labels.Selector {
	if selector == nil {
		return labels.Everything()
	}
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return labels.Nothing()
	}
	return parsed
}

// Selects reports whether the API server would call the webhook for c, match conditions aside.
func (w *Webhook) Selects(c Creation) bool {
	namespaced := c.NamespaceLabels != nil
	if !w.objects.Matches(labels.Set(c.Labels)) || namespaced && !w.namespaces.Matches(labels.Set(c.NamespaceLabels)) {
		return false
	}
	return slices.ContainsFunc(w.rules, func(rule admissionv1.RuleWithOperations) bool {
		scope := ptr.Deref(rule.Scope, admissionv1.AllScopes)
		inScope := scope == admissionv1.AllScopes || (scope == admissionv1.NamespacedScope) == namespaced
		return inScope && covers(rule.Operations, admissionv1.Create) && covers(rule.APIGroups, c.Resource.Group) &&
			(covers(rule.Resources, c.Resource.Resource) || slices.Contains(rule.Resources, "*/*"))
	})
}

func covers[T ~string](list []T, value T) bool {
	return slices.Contains(list, value) || slices.Contains(list, "*")
}
