package apiconvert

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestLeavesOtherObjectsAlone(t *testing.T) {
	everything := func(schema.GroupVersionKind) bool { return true }
	nothing := func(schema.GroupVersionKind) bool { return false }
	for name, c := range map[string]struct {
		apiVersion, kind string
		served           Served
	}{
		"a current version":                  {"policy/v1", "PodDisruptionBudget", current},
		"an old version that is served":      {"policy/v1beta1", "PodDisruptionBudget", everything},
		"a successor that is not served":     {"policy/v1beta1", "PodDisruptionBudget", nothing},
		"a kind without successor, served":   {"policy/v1beta1", "PodSecurityPolicy", everything},
		"a custom kind with a built-in name": {"example.com/v1beta1", "Ingress", current},
		"a kind that the version never had":  {"apps/v1beta1", "DaemonSet", current},
		"a malformed apiVersion":             {"a/b/c", "Deployment", current},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			given := object(t, c.apiVersion, c.kind, "spec: {selector: {}, empty: null}")
			before := runtime.DeepCopyJSON(given)
			g.Expect(Convert(given, c.served)).To(BeZero())
			g.Expect(given).To(Equal(before))
		})
	}
}

func TestRefusesWhatCannotBeCarriedOver(t *testing.T) {
	for want, given := range map[string]manifest.Fields{
		"no successor: remove it, or turn it off":  object(t, "policy/v1beta1", "PodSecurityPolicy", ""),
		"Pod Security Admission":                   object(t, extensions, "PodSecurityPolicy", ""),
		"patch its settings into the pod":          object(t, "settings.k8s.io/v1alpha1", "PodPreset", ""),
		"to apps/v1, as it has no spec.selector":   object(t, extensions, "Deployment", "spec: {template: {}}"),
		"spec.version is not one of spec.versions": widgetCRD(t, "version: v2, versions: [{name: v1, storage: true}]"),
		"preserveUnknownFields is not a boolean":   widgetCRD(t, `version: v1, preserveUnknownFields: "false"`),
		"exactly one version marked as storage":    widgetCRD(t, "versions: [{name: v1, served: true}]"),
		"must be object at the root":               widgetCRD(t, "version: v1, validation: {openAPIV3Schema: {type: array}}"),
		"required of type []string":                widgetCRD(t, "version: v1, validation: {openAPIV3Schema: {required: true}}"),
		"both spec.subresources and spec.versions[0].subresources": widgetCRD(t,
			"subresources: {status: {}}, versions: [{name: v1, storage: true, subresources: {}}]"),
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			before := runtime.DeepCopyJSON(given)
			result, err := Convert(given, current)
			g.Expect(err).To(MatchError(ContainSubstring(want)))
			g.Expect(result).To(BeZero())
			g.Expect(given).To(Equal(before))
		})
	}
}

func TestAWebhookForARemovedVersion(t *testing.T) {
	const (
		old    = "{apiGroups: [extensions], apiVersions: [v1beta1], resources: [deployments]}"
		served = "{apiGroups: [apps], apiVersions: [v1], resources: [deployments]}"
		pods   = `{apiGroups: [""], apiVersions: [v1], resources: [pods]}`
		all    = `{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"]}`
	)
	for webhooks, refused := range map[string]bool{
		"{rules: [" + old + "]}":                            true,
		"{rules: [" + old + "], matchPolicy: Equivalent}":   true,
		"{rules: [" + old + ", " + pods + "]}":              true,
		"{rules: [" + old + "]}, {rules: [" + all + "]}":    true,
		"{rules: [" + old + ", " + served + "]}":            false,
		"{rules: [" + old + "]}, {rules: [" + served + "]}": false,
		"{rules: [" + all + "]}":                            false,
	} {
		_, err := Convert(object(t, manifest.AdmissionGroup+"/v1beta1", "ValidatingWebhookConfiguration",
			"webhooks: ["+webhooks+"]"), current)
		want := Succeed()
		if refused {
			want = MatchError(ContainSubstring("never be called for deployments of apps/v1"))
		}
		NewWithT(t).Expect(err).To(want, webhooks)
	}
}

func TestKeepsMistakesForTheTypeCheck(t *testing.T) {
	const template = "selector: {matchLabels: {a: b}}"
	for name, c := range map[string]struct {
		given manifest.Fields
		path  string
	}{
		"an unknown field": {object(t, extensions, "Deployment", "spec: {replica: kept, "+template+"}"),
			".spec.replica"},
		"text where defaults belong": {object(t, extensions, "Deployment", "spec: {strategy: kept, "+template+"}"),
			".spec.strategy"},
		"a field in a moved map": {object(t, extensions, "Ingress", "spec: {backend: {port: kept}}"),
			".spec.defaultBackend.port"},
		"an old field beside the new":   {object(t, extensions, "Ingress", "spec: {backend: {serviceName: kept, service: {name: b}}}"), ".spec.defaultBackend.serviceName"},
		"a field of a metric":           {object(t, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "spec: {metrics: [{pods: {goal: kept}}]}"), ".spec.metrics.0.pods.goal"},
		"a CRD's field outside schemas": {widgetCRD(t, "version: v1, scoped: kept"), ".spec.scoped"},
	} {
		t.Run(name, func(t *testing.T) {
			mustConvert(t, c.given)
			NewWithT(t).Expect(leaves(c.given)).To(HaveKeyWithValue(c.path, "kept"))
		})
	}
}

func TestDropsAMalformedBehavior(t *testing.T) {
	g := NewWithT(t)
	given := object(t, "autoscaling/v2beta1", "HorizontalPodAutoscaler", "spec: {maxReplicas: 2}")
	fill(given, "{", "metadata", "annotations", behaviorAnnotation)
	g.Expect(mustConvert(t, given)).To(ConsistOf(ContainSubstring(behaviorAnnotation)))
	g.Expect(given["spec"]).NotTo(HaveKey("behavior"))
}

func TestAcceptsAPlaceholderCABundle(t *testing.T) {
	given := widgetCRD(t, `version: v1, conversion: {strategy: Webhook, conversionReviewVersions: [v1],
  webhookClientConfig: {caBundle: "$(CA)", service: {namespace: a, name: b}}}`)
	mustConvert(t, given)
	NewWithT(t).Expect(manifest.Map(given, "spec", "conversion", "webhook")).To(Equal(parse(t,
		`{conversionReviewVersions: [v1], clientConfig: {caBundle: "$(CA)", service: {namespace: a, name: b}}}`)))
}
