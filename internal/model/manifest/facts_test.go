package manifest_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const namespaced = "metadata: {name: x, namespace: ns}, "

func TestFactsUses(t *testing.T) {
	const binding = "apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, "
	for in, want := range map[string]string{
		binding + "roleRef: {kind: Role, name: r}":        "[Role ns/r]",
		binding + "roleRef: {kind: ClusterRole, name: r}": "[ClusterRole r]",
		aPod + "spec: {serviceAccountName: a, priorityClassName: b, runtimeClassName: c, imagePullSecrets: [{name: d}]}": "[" +
			"ServiceAccount ns/a PriorityClass b RuntimeClass c Secret ns/d]",
		aPod + `spec: {volumes: [{configMap: {name: a}}, {secret: {secretName: b}}, {persistentVolumeClaim: {claimName: c}},
		 {projected: {sources: [{configMap: {name: d}}, {secret: {name: e}}]}}]}`: "[" +
			"ConfigMap ns/a Secret ns/b PersistentVolumeClaim ns/c ConfigMap ns/d Secret ns/e]",
		aPod + `spec: {initContainers: [{envFrom: [{configMapRef: {name: a}}, {secretRef: {name: b}}]}],
		 containers: [{env: [{valueFrom: {configMapKeyRef: {name: c}}}, {valueFrom: {secretKeyRef: {name: d}}}]}]}`: "[" +
			"ConfigMap ns/a Secret ns/b ConfigMap ns/c Secret ns/d]",
		"apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {spec: {serviceAccountName: a}}}}}": "[ServiceAccount ns/a]",
		aWidget + "spec: {template: {spec: {serviceAccountName: a}}}":                                                   "[]",
	} {
		NewWithT(t).Expect(fmt.Sprint(frozen(t, namespaced+in).Uses)).To(Equal(want), in)
	}
}

func TestFactsOfAWebhookConfiguration(t *testing.T) {
	g := NewWithT(t)
	const service = "service: {namespace: ns, name: hooks}"
	facts := frozen(t, aValidation+named+`webhooks: [
		{name: default, clientConfig: {caBundle: YWJj, `+service+`}},
		{name: open, failurePolicy: Ignore, clientConfig: {`+service+`}},
		{name: conditional, matchConditions: [{name: c, expression: "true"}], clientConfig: {url: "https://127.0.0.1"}}]`).Facts
	g.Expect(facts.Backends).To(Equal([]manifest.ID{{Kind: "Service", Namespace: "ns", Name: "hooks"}}))
	g.Expect(facts.Trust).To(Equal(map[string]string{"default/caBundle": "35d95694d3f160215db293c7899daa59", "open/failurePolicy": "Ignore"}))
	g.Expect(facts.Webhooks).To(HaveExactElements(HaveField("Strict", true), HaveField("Strict", false), HaveField("Strict", false)))
}

func TestFactsListServedVersionsWithTheStoredOneFirst(t *testing.T) {
	crd := frozen(t, aCRD+named+`spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets},
		versions: [{name: v1, served: true}, {name: v2, served: false}, {name: v3, served: true, storage: true}]}`)
	NewWithT(t).Expect(crd.Definition).To(And(
		HaveField("Kind", schema.GroupKind{Group: "example.com", Kind: "Widget"}), HaveField("Plural", "widgets"),
		HaveField("Namespaced", false), HaveField("Served", []string{"v3", "v1"})))
}

func TestAJobExpiresWithAnyTTL(t *testing.T) {
	for spec, want := range map[string]bool{"{}": false, "{ttlSecondsAfterFinished: 0}": true} {
		NewWithT(t).Expect(frozen(t, "apiVersion: batch/v1, kind: Job, spec: "+spec).Expires).To(Equal(want), spec)
	}
}

func TestSecretValues(t *testing.T) {
	const data = `data: {a: aHVudGVyMg==, b: "not base64"}`
	g := NewWithT(t)
	g.Expect(frozen(t, aSecret+data).SecretValues()).To(ConsistOf("hunter2", "not base64"))
	g.Expect(frozen(t, aConfigMap+data).SecretValues()).To(BeEmpty())
}

func TestWebhookSelects(t *testing.T) {
	rule := func(operation, group, resource, scope string) string {
		return fmt.Sprintf("rules: [{operations: [%q], apiGroups: [%q], resources: [%q], scope: %q}], ", operation, group, resource, scope)
	}
	all := rule("*", "*", "*", "*")
	for _, c := range []struct {
		webhook                   string
		namespaced, clusterScoped bool
	}{
		{all, true, true},
		{"rules: []", false, false},
		{rule("CREATE", "example.com", "widgets", "Namespaced"), true, false},
		{rule("CREATE", "example.com", "*/*", "Cluster"), false, true},
		{rule("UPDATE", "*", "*", "*"), false, false},
		{rule("*", "other.com", "*", "*"), false, false},
		{rule("*", "*", "widgets/status", "*"), false, false},
		{all + "objectSelector: {matchLabels: {app: a}}", true, true},
		{all + "objectSelector: {matchLabels: {app: b}}", false, false},
		{all + "objectSelector: {matchExpressions: [{key: app, operator: Nonsense}]}", false, false},
		{all + "namespaceSelector: {matchLabels: {team: a}}", true, true},
		{all + "namespaceSelector: {matchLabels: {team: b}}", false, true},
	} {
		g := NewWithT(t)
		webhook := frozen(t, aValidation+"webhooks: [{"+c.webhook+"}]").Webhooks[0]
		creation := manifest.Creation{Resource: schema.GroupResource{Group: "example.com", Resource: "widgets"}, Labels: map[string]string{"app": "a"}}
		g.Expect(webhook.Selects(creation)).To(Equal(c.clusterScoped), "cluster-scoped: "+c.webhook)
		creation.NamespaceLabels = map[string]string{"team": "a"}
		g.Expect(webhook.Selects(creation)).To(Equal(c.namespaced), "namespaced: "+c.webhook)
	}
}
