package apiconvert

import "k8s.io/apimachinery/pkg/runtime/schema"

// A rule bridges one difference between a removed version and its successor. It makes an old default explicit only
// if the default has changed, since whoever applies a field owns it.
type rule func(*conversion)

var webhookRules = []rule{keepWebhookDefaults, declareSideEffects, renameDuplicateWebhooks, refuseUnmatchedRules}

// kindRules are applied in order. An entry with no version is for every removed version of its kind. A kind with no
// entry changes only its apiVersion.
var kindRules = []struct {
	kind, version string
	rules         []rule
}{
	{"ClusterRoleBinding", "", []rule{dropIgnoredBindingFields}},
	{"CustomResourceDefinition", "", []rule{
		keepScopeDefault, listVersions, makeSchemasStructural, spreadOverVersions, renameColumnPaths, requireSchemas,
		nestConversionWebhook, markUnapproved, validateCRD,
	}},
	{"DaemonSet", extensions, []rule{inheritTemplateLabels, keepUpdateOnDelete, dropTemplateGeneration}},
	{"Deployment", extensions, []rule{inheritTemplateLabels, keepRolloutOneByOne, keepUnlimitedRollouts, dropRollback}},
	{"Deployment", appsV1beta1, []rule{inheritTemplateLabels, keepShortHistory, dropRollback}},
	{"HorizontalPodAutoscaler", "autoscaling/v2beta1", []rule{restructureMetrics, liftBehavior}},
	{"HorizontalPodAutoscaler", "", []rule{followMovedTargets}},
	{"Ingress", "", []rule{restructureBackends, keepPathType}},
	{"MutatingWebhookConfiguration", "", webhookRules},
	{"PodDisruptionBudget", "", []rule{keepEmptySelectorEmpty}},
	{"PriorityLevelConfiguration", "", []rule{keepConcurrencyShares}},
	{"ReplicaSet", extensions, []rule{inheritTemplateLabels}},
	{"RoleBinding", "", []rule{dropIgnoredBindingFields}},
	{"StatefulSet", appsV1beta1, []rule{inheritTemplateLabels, keepUpdateOnDelete}},
	{"ValidatingWebhookConfiguration", "", webhookRules},
}

func rulesFor(from schema.GroupVersionKind) []rule {
	rules := []rule{dropNulls}
	for _, entry := range kindRules {
		if entry.kind == from.Kind && (entry.version == "" || entry.version == from.GroupVersion().String()) {
			rules = append(rules, entry.rules...)
		}
	}
	return rules
}
