package apiconvert

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	extensions  = "extensions/v1beta1"
	appsV1beta1 = "apps/v1beta1"
	flowControl = "flowcontrol.apiserver.k8s.io"
)

// removals lists each removed version with its successor, and the kinds that moved.
var removals = []struct {
	from, to string
	kinds    []string
}{
	{manifest.AdmissionGroup + "/v1beta1", manifest.AdmissionGroup + "/v1", []string{
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	}},
	{"apiextensions.k8s.io/v1beta1", "apiextensions.k8s.io/v1", []string{"CustomResourceDefinition"}},
	{"apiregistration.k8s.io/v1beta1", "apiregistration.k8s.io/v1", []string{"APIService"}},
	{appsV1beta1, "apps/v1", []string{"Deployment", "StatefulSet"}},
	{"apps/v1beta2", "apps/v1", []string{"DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"}},
	{"autoscaling/v2beta1", "autoscaling/v2", []string{"HorizontalPodAutoscaler"}},
	{"autoscaling/v2beta2", "autoscaling/v2", []string{"HorizontalPodAutoscaler"}},
	{"batch/v1beta1", "batch/v1", []string{"CronJob"}},
	{"coordination.k8s.io/v1beta1", "coordination.k8s.io/v1", []string{"Lease"}},
	{extensions, "apps/v1", []string{"DaemonSet", "Deployment", "ReplicaSet"}},
	{extensions, "networking.k8s.io/v1", []string{"Ingress", "NetworkPolicy"}},
	{flowControl + "/v1beta1", flowControl + "/v1", []string{"FlowSchema", "PriorityLevelConfiguration"}},
	{flowControl + "/v1beta2", flowControl + "/v1", []string{"FlowSchema", "PriorityLevelConfiguration"}},
	{flowControl + "/v1beta3", flowControl + "/v1", []string{"FlowSchema", "PriorityLevelConfiguration"}},
	{"networking.k8s.io/v1beta1", "networking.k8s.io/v1", []string{"Ingress", "IngressClass"}},
	{"node.k8s.io/v1beta1", "node.k8s.io/v1", []string{"RuntimeClass"}},
	{"policy/v1beta1", "policy/v1", []string{"PodDisruptionBudget"}},
	{"rbac.authorization.k8s.io/v1beta1", "rbac.authorization.k8s.io/v1", []string{
		"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding",
	}},
	{"scheduling.k8s.io/v1beta1", "scheduling.k8s.io/v1", []string{"PriorityClass"}},
	{"storage.k8s.io/v1beta1", "storage.k8s.io/v1", []string{
		"CSIDriver", "CSINode", "CSIStorageCapacity", "StorageClass", "VolumeAttachment",
	}},
}

var successors = func() map[schema.GroupVersionKind]schema.GroupVersionKind {
	index := map[schema.GroupVersionKind]schema.GroupVersionKind{}
	for _, r := range removals {
		for _, kind := range r.kinds {
			index[schema.FromAPIVersionAndKind(r.from, kind)] = schema.FromAPIVersionAndKind(r.to, kind)
		}
	}
	return index
}()

// successor returns what has taken the place of a kind on this cluster, if anything has.
func successor(from schema.GroupVersionKind, served Served) (schema.GroupVersionKind, bool) {
	to, found := successors[from]
	return to, found && !served(from) && served(to)
}

const usePodSecurity = "remove it, or turn it off in the chart's values, " +
	"and label the namespace for Pod Security Admission (pod-security.kubernetes.io/enforce)"

// withoutSuccessor holds the remedy for each kind that is gone for good, by its apiVersion and kind.
var withoutSuccessor = map[string]string{
	"policy/v1beta1/PodSecurityPolicy":            usePodSecurity,
	extensions + "/PodSecurityPolicy":             usePodSecurity,
	extensions + "/ThirdPartyResource":            "replace it with a CustomResourceDefinition",
	"settings.k8s.io/v1alpha1/PodPreset":          "remove it, and patch its settings into the pod templates",
	"auditregistration.k8s.io/v1alpha1/AuditSink": "remove it, and configure the API server's audit webhook",

	manifest.AdmissionGroup + "/v1alpha1/InitializerConfiguration": "replace it with a mutating webhook",
}
