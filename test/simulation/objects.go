package simulation

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// stampAnnotation holds the number of the edition that last changed an object's component. On a bundle it holds the
// number of the edition.
const stampAnnotation = "example.com/stamp"

const (
	bundleKind  = "PlatformBundle"
	crdKind     = "CustomResourceDefinition"
	claimKind   = "PersistentVolumeClaim"
	webhookKind = "ValidatingWebhookConfiguration"
	widgetKind  = "Widget"
	webhookPort = 19443
)

// id names an object among those of one seed.
type id struct{ kind, name string }

func (i id) String() string { return i.kind + " " + i.name }

var (
	webhookService = id{"Service", "guard"}
	tlsSecret      = id{"Secret", "guard-tls"}
	app            = id{"Deployment", "app"}
	passwordSecret = id{"Secret", "password"}
	preHook        = id{"Job", "pre"}
	postHook       = id{"Job", "post"}
	firstWidget    = id{widgetKind, "first"}
	userWidget     = id{widgetKind, "users-own"}
	userClaim      = id{claimKind, "users-own"}
)

func (s *script) definition() id { return id{crdKind, "widgets." + s.name + ".example.com"} }

func (i id) isHook() bool { return i == preHook || i == postHook }

// holdsData reports whether only a purge may delete the object.
func (i id) holdsData() bool {
	return i.kind == crdKind || i.kind == claimKind || i.kind == "Namespace" || i == userWidget
}

// A form is how objects of one kind are written. In its body, %[1]s is the seed's name, %[2]d the stamp and %[3]s the
// object's name.
type form struct {
	apiVersion, body string
	// drift is a merge patch that changes a declared field.
	drift string
}

const (
	workloadBody = `spec: {selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s, name: %[3]s, version: v%[2]d}}, spec: {containers: [{name: main, image: app}]}}}`
	workloadDrift = `{"spec":{"template":{"metadata":{"labels":{"version":"drifted"}}}}}`
	labelBody     = "metadata: {labels: {app: %[1]s, version: v%[2]d}}\n"
	labelDrift    = `{"metadata":{"labels":{"version":"drifted"}}}`
)

var forms = map[string]form{
	"ConfigMap":   {"v1", `data: {app: %[1]s, version: v%[2]d}`, `{"data":{"version":null}}`},
	"Deployment":  {"apps/v1", workloadBody, workloadDrift},
	"StatefulSet": {"apps/v1", workloadBody, workloadDrift},
	"DaemonSet":   {"apps/v1", workloadBody, workloadDrift},
	"Service":     {"v1", labelBody + `spec: {selector: {name: %[3]s}, ports: [{port: ` + strconv.Itoa(webhookPort) + `}]}`, labelDrift},
	claimKind:     {"v1", labelBody + `spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`, labelDrift},
	widgetKind:    {"", `spec: {app: %[1]s, version: v%[2]d}`, `{"spec":{"version":"drifted"}}`},
	crdKind: {"apiextensions.k8s.io/v1", labelBody + `spec: {group: %[1]s.example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: v%[2]d,
    properties: {spec: {type: object, additionalProperties: {type: string}}}}}}]}`, labelDrift},
	webhookKind: {"admissionregistration.k8s.io/v1", labelBody + `webhooks: [{name: guard.example.com, sideEffects: None,
  admissionReviewVersions: [v1], failurePolicy: Fail,
  clientConfig: {service: {namespace: %[1]s, name: guard, port: ` + strconv.Itoa(webhookPort) + `}},
  rules: [{apiGroups: [%[1]s.example.com], apiVersions: ["*"], resources: [widgets], operations: [CREATE, UPDATE]}]}]`, labelDrift},
	"Namespace": {"v1", "", ""},
	// The chart and the operator make these, so the model knows nothing of their content.
	"Secret": {"v1", "", ""},
	"Job":    {"batch/v1", "", ""},
}

// refused is a Deployment that the API server does not accept.
var refused = id{"Deployment", "refused"}

// manifest returns what a seed's object looks like at a stamp.
func (s *script) manifest(object id, stamp int) *unstructured.Unstructured {
	u, f := &unstructured.Unstructured{Object: map[string]any{}}, forms[object.kind]
	if f.body != "" {
		if err := yaml.Unmarshal(fmt.Appendf(nil, f.body, s.name, stamp, object.name), &u.Object); err != nil {
			panic(err) // The forms are constants.
		}
	}
	if object == refused {
		u.Object["spec"].(map[string]any)["replicas"] = int64(-1)
	}
	u.SetAPIVersion(f.apiVersion)
	switch object.kind {
	case widgetKind:
		u.SetAPIVersion(s.name + ".example.com/" + s.versions(stamp)[0])
	case crdKind:
		s.defineVersions(u, stamp)
	}
	u.SetKind(object.kind)
	u.SetName(object.name)
	if object.kind != crdKind && object.kind != webhookKind && object.kind != "Namespace" {
		u.SetNamespace(s.name)
	}
	if object != tlsSecret {
		u.SetAnnotations(map[string]string{stampAnnotation: strconv.Itoa(stamp)})
	}
	return u
}

// stampOf returns 0 for an object that has no stamp.
func stampOf(u *unstructured.Unstructured) int {
	stamp, _ := strconv.Atoi(u.GetAnnotations()[stampAnnotation])
	return stamp
}
