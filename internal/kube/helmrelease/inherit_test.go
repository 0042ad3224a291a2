package helmrelease

import (
	"maps"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	configMap = "apiVersion: v1, kind: ConfigMap, "
	pods      = `selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {serviceAccountName: a,
      volumes: [{name: a, secret: {secretName: a}}], containers: [{name: a, image: "a:1", ports: [{containerPort: 80}],
      readinessProbe: {httpGet: {port: 80}}, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}`
	deployment = "apiVersion: apps/v1, kind: Deployment, spec: {" + pods + "}"
	claimSpec  = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
)

// substance is an object without what adoption may change.
func substance(object manifest.Fields) manifest.Fields {
	rest := maps.Clone(object)
	delete(rest, "status")
	metadata := manifest.Map(object, "metadata")
	rest["metadata"] = []any{metadata["uid"], metadata["generation"], metadata["finalizers"]}
	return rest
}

func TestAdoptionChangesNothing(t *testing.T) {
	for name, c := range map[string]struct{ object, byOthers string }{
		"Deployment":  {deployment, `spec: {replicas: 3, template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}`},
		"StatefulSet": {"apiVersion: apps/v1, kind: StatefulSet, spec: {" + pods + ", volumeClaimTemplates: [{metadata: {name: b}, " + claimSpec + "}]}", ""},
		"DaemonSet":   {"apiVersion: apps/v1, kind: DaemonSet, spec: {" + pods + "}", ""},
		"Job":         {"apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}", ""},
		"Pod":         {"apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}]}", ""},
		"Service":     {"apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}", "metadata: {finalizers: [example.com/a]}"},
		"NodePort":    {"apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{port: 80}]}", ""},
		"balancer":    {"apiVersion: v1, kind: Service, spec: {type: LoadBalancer, externalTrafficPolicy: Local, ports: [{port: 80}]}", ""},
		"Secret":      {"apiVersion: v1, kind: Secret, stringData: {a: a}, data: {b: Yg==}", ""},
		"claim":       {"apiVersion: v1, kind: PersistentVolumeClaim, " + claimSpec, "spec: {volumeName: a, storageClassName: a}"},
		"volume": {
			"apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}",
			"spec: {claimRef: {namespace: a, name: a}}"},
		"aggregated role": {
			"apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: a}}]}",
			`rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]`},
		"CRD": {`apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: as.NAME.example.com}, spec: {
          group: NAME.example.com, scope: Cluster, names: {kind: A, plural: as},
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`, ""},
		"webhooks": {`apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, webhooks: [{name: a.example.com,
          sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: a}}}]`,
			"webhooks: [{name: a.example.com, clientConfig: {caBundle: Y2E=}}]"},
	} {
		for _, how := range []string{"created", "applied", "untracked"} {
			t.Run(name+" "+how, func(t *testing.T) {
				r := newRig(t)
				object := r.object(c.object)
				if how == "applied" {
					r.apply("helm", object)
				} else {
					r.create("helm", object)
				}
				r.patch("controller", object, c.byOthers)
				if how == "untracked" { // The first apply gives all that exists to before-first-apply.
					r.patch("controller", object, "metadata: {managedFields: [{}]}")
					r.apply(v1alpha1.FieldManager, object)
				}
				before := r.get(object)
				r.Expect(substance(r.adopt(object))).To(Equal(substance(before)))
			})
		}
	}
}

func TestAdoptionKeepsATemplateThatItsInstallerChanged(t *testing.T) {
	for name, patch := range map[string]string{
		"a default of an earlier image": "spec: {containers: [{name: a, imagePullPolicy: Always}]}",
		"kapp's labels":                 `metadata: {labels: {kapp.k14s.io/app: "1"}}`,
		"an old default of a host port": "spec: {hostNetwork: true, containers: [{name: a, ports: [{containerPort: 80, hostPort: 80}]}]}",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			object := r.object(deployment)
			manifest.Map(object, "spec", "template", "spec")["hostNetwork"] = true
			r.create("kapp", object)
			r.patch("kapp", object, "spec: {template: {"+patch+"}}")
			before := r.get(object)
			r.Expect(substance(r.adopt(object))).To(Equal(substance(before)))
		})
	}
}

func TestAdoptionRemovesOnlyWhatTheInstallerLeft(t *testing.T) {
	for manager, marks := range map[string]string{
		"helm":                      "",
		"kubectl-client-side-apply": `annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}`,
		"renamed-kubectl":           `annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}`,
		"renamed-helm":              "annotations: {meta.helm.sh/release-name: a}",
		"renamed-kapp":              `labels: {kapp.k14s.io/app: "1"}`,
	} {
		t.Run(manager, func(t *testing.T) {
			r := newRig(t)
			old := r.object(configMap + "metadata: {finalizers: [example.com/a], " + marks + "}, data: {keep: a, legacy: b}")
			r.create(manager, old)
			r.patch("controller", old, "data: {theirs: c}")
			adopted := r.adopt(r.object(configMap + "data: {keep: a}"))
			r.Expect(adopted["data"]).To(Equal(manifest.Fields{"keep": "a", "theirs": "c"}))
			r.Expect(adopted["metadata"]).
				To(And(HaveKey("finalizers"), Not(HaveKey("annotations")), Not(HaveKey("labels"))))

			r.apply(v1alpha1.FieldManager, r.object(configMap))
			r.Expect(r.get(old)["data"]).To(Equal(manifest.Fields{"theirs": "c"}))
		})
	}
}

func TestAdoptionMergesEveryEntry(t *testing.T) {
	r := newRig(t)
	const secret = "apiVersion: v1, kind: Secret, "
	r.apply("helm", r.object(secret+"stringData: {keep: a, applied: a}"))
	r.patch("helm", r.object(secret), "stringData: {updated: a}")
	r.apply(v1alpha1.FieldManager, r.object(secret+"data: {ours: YQ==}"))
	r.Expect(r.adopt(r.object(secret + "data: {keep: YQ==}"))["data"]).To(Equal(manifest.Fields{"keep": "YQ=="}))
}

func TestAdoptionAcrossVersionsLeavesSubresources(t *testing.T) {
	r := newRig(t)
	const autoscaler = "kind: HorizontalPodAutoscaler, spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}"
	old := r.object("apiVersion: autoscaling/v1, " + autoscaler + ", minReplicas: 3}")
	r.create("kubectl", old)
	r.patch("kubectl", old, "status: {desiredReplicas: 4}", "status")
	adopted := r.adopt(r.object("apiVersion: autoscaling/v2, " + autoscaler + "}"))
	r.Expect(adopted["spec"]).To(HaveKeyWithValue("minReplicas", int64(1)))
	r.Expect(manifest.Maps(adopted, "metadata", "managedFields")).To(ConsistOf(
		HaveKeyWithValue("manager", v1alpha1.FieldManager), HaveKeyWithValue("subresource", "status")))
}

func TestStatusIsNotInherited(t *testing.T) {
	r := newRig(t)
	object := r.object(`metadata: {managedFields: [{manager: helm, operation: Apply, fieldsV1: {"f:spec": {}, "f:status": {".": {}, "f:a": {}}}}]}`)
	r.Expect(string(Inherit(object, manifest.Fields{"apiVersion": "example.com/v1"}))).
		To(ContainSubstring(`"fieldsV1":{"f:spec":{}}`))
}

func TestInheritLosesARace(t *testing.T) {
	r := newRig(t)
	object := r.object(configMap + "data: {a: a}")
	r.create("helm", object)
	patch := Inherit(r.get(object), object)
	r.patch("controller", object, "data: {b: b}")
	_, err := r.cluster.Patch(t.Context(), refOf(object), types.JSONPatchType, patch)
	r.Expect(err).To(MatchError(apierrors.IsConflict, "Conflict"))
}
