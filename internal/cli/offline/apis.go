package offline

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// The minor versions of Kubernetes 1 that builtIns describes. A newer one is taken to serve what the newest does.
const (
	oldestMinor = 19
	newestMinor = 37
)

const accessReviews = "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"

// builtIns lists what an API server serves with no feature turned on: from the minor version since, and before until.
var builtIns = []struct {
	groupVersion        string
	since, until        uint
	namespaced, cluster string
}{
	{"v1", 0, 0, "Binding ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate " +
		"ReplicationController ResourceQuota Secret Service ServiceAccount",
		"ComponentStatus Namespace Node PersistentVolume"},
	{"admissionregistration.k8s.io/v1", 0, 0, "", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"},
	{"admissionregistration.k8s.io/v1", 30, 0, "", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"},
	{"admissionregistration.k8s.io/v1", 36, 0, "", "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"},
	{"admissionregistration.k8s.io/v1beta1", 0, 22, "", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"},
	{"apiextensions.k8s.io/v1", 0, 0, "", "CustomResourceDefinition"},
	{"apiextensions.k8s.io/v1beta1", 0, 22, "", "CustomResourceDefinition"},
	{"apiregistration.k8s.io/v1", 0, 0, "", "APIService"},
	{"apiregistration.k8s.io/v1beta1", 0, 22, "", "APIService"},
	{"apps/v1", 0, 0, "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""},
	{"authentication.k8s.io/v1", 0, 0, "", "TokenReview"},
	{"authentication.k8s.io/v1", 28, 0, "", "SelfSubjectReview"},
	{"authentication.k8s.io/v1beta1", 0, 22, "", "TokenReview"},
	{"authorization.k8s.io/v1", 0, 0, "LocalSubjectAccessReview", accessReviews},
	{"authorization.k8s.io/v1beta1", 0, 22, "LocalSubjectAccessReview", accessReviews},
	{"autoscaling/v1", 0, 0, "HorizontalPodAutoscaler", ""},
	{"autoscaling/v2", 23, 0, "HorizontalPodAutoscaler", ""},
	{"autoscaling/v2beta1", 0, 25, "HorizontalPodAutoscaler", ""},
	{"autoscaling/v2beta2", 0, 26, "HorizontalPodAutoscaler", ""},
	{"batch/v1", 0, 0, "Job", ""},
	{"batch/v1", 21, 0, "CronJob", ""},
	{"batch/v1beta1", 0, 25, "CronJob", ""},
	{"certificates.k8s.io/v1", 0, 0, "", "CertificateSigningRequest"},
	{"certificates.k8s.io/v1", 37, 0, "PodCertificateRequest", "ClusterTrustBundle"},
	{"certificates.k8s.io/v1beta1", 0, 22, "", "CertificateSigningRequest"},
	{"coordination.k8s.io/v1", 0, 0, "Lease", ""},
	{"coordination.k8s.io/v1beta1", 0, 22, "Lease", ""},
	{"discovery.k8s.io/v1", 21, 0, "EndpointSlice", ""},
	{"discovery.k8s.io/v1beta1", 0, 25, "EndpointSlice", ""},
	{"events.k8s.io/v1", 0, 0, "Event", ""},
	{"events.k8s.io/v1beta1", 0, 25, "Event", ""},
	{"extensions/v1beta1", 0, 22, "Ingress", ""},
	{"flowcontrol.apiserver.k8s.io/v1", 29, 0, "", "FlowSchema PriorityLevelConfiguration"},
	{"flowcontrol.apiserver.k8s.io/v1beta1", 20, 26, "", "FlowSchema PriorityLevelConfiguration"},
	{"flowcontrol.apiserver.k8s.io/v1beta2", 23, 29, "", "FlowSchema PriorityLevelConfiguration"},
	{"flowcontrol.apiserver.k8s.io/v1beta3", 26, 32, "", "FlowSchema PriorityLevelConfiguration"},
	{"networking.k8s.io/v1", 0, 0, "Ingress NetworkPolicy", "IngressClass"},
	{"networking.k8s.io/v1", 33, 0, "", "IPAddress ServiceCIDR"},
	{"networking.k8s.io/v1beta1", 0, 22, "Ingress", "IngressClass"},
	{"node.k8s.io/v1", 20, 0, "", "RuntimeClass"},
	{"node.k8s.io/v1beta1", 0, 25, "", "RuntimeClass"},
	{"policy/v1", 21, 0, "PodDisruptionBudget", ""},
	{"policy/v1beta1", 0, 25, "PodDisruptionBudget", "PodSecurityPolicy"},
	{"rbac.authorization.k8s.io/v1", 0, 0, "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"rbac.authorization.k8s.io/v1beta1", 0, 22, "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"resource.k8s.io/v1", 34, 0, "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"},
	{"resource.k8s.io/v1", 37, 0, "", "DeviceTaintRule"},
	{"scheduling.k8s.io/v1", 0, 0, "", "PriorityClass"},
	{"scheduling.k8s.io/v1beta1", 0, 22, "", "PriorityClass"},
	{"storage.k8s.io/v1", 0, 0, "", "CSIDriver CSINode StorageClass VolumeAttachment"},
	{"storage.k8s.io/v1", 24, 0, "CSIStorageCapacity", ""},
	{"storage.k8s.io/v1", 34, 0, "", "VolumeAttributesClass"},
	{"storage.k8s.io/v1beta1", 0, 22, "", "CSIDriver CSINode StorageClass VolumeAttachment"},
	{"storage.k8s.io/v1beta1", 21, 27, "CSIStorageCapacity", ""},
	{"storagemigration.k8s.io/v1", 37, 0, "", "StorageVersionMigration"},
}

// apis holds the resources of each group version.
type apis map[schema.GroupVersion][]metav1.APIResource

func builtInAPIs(minor uint) apis {
	served := apis{}
	for _, row := range builtIns {
		if minor < row.since || row.until != 0 && minor >= row.until {
			continue
		}
		for kind := range strings.FieldsSeq(row.namespaced) {
			served.add(schema.FromAPIVersionAndKind(row.groupVersion, kind), "", true)
		}
		for kind := range strings.FieldsSeq(row.cluster) {
			served.add(schema.FromAPIVersionAndKind(row.groupVersion, kind), "", false)
		}
	}
	return served
}

// add leaves a kind that is served already as it is. An empty plural is made from the kind.
func (a apis) add(gvk schema.GroupVersionKind, plural string, namespaced bool) {
	if plural == "" {
		guess, _ := meta.UnsafeGuessKindToResource(gvk)
		plural = guess.Resource
	}
	gv := gvk.GroupVersion()
	if !slices.ContainsFunc(a[gv], func(r metav1.APIResource) bool { return r.Kind == gvk.Kind }) {
		a[gv] = append(a[gv], metav1.APIResource{Name: plural, Kind: gvk.Kind, Namespaced: namespaced})
	}
}

// kindOf returns zero for a resource that is not served.
func (a apis) kindOf(resource schema.GroupVersionResource) schema.GroupKind {
	for _, served := range a[resource.GroupVersion()] {
		if served.Name == resource.Resource {
			return schema.GroupKind{Group: resource.Group, Kind: served.Kind}
		}
	}
	return schema.GroupKind{}
}

func (a apis) define(definition *manifest.Definition) {
	for _, version := range definition.Served {
		a.add(definition.Kind.WithVersion(version), definition.Plural, definition.Namespaced)
	}
}

// declare adds an API as Helm's capabilities write it: group/version, or group/version/Kind.
func (a apis) declare(api string) error {
	parts := strings.Split(api, "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return fmt.Errorf("%q is no API version: write it as group/version or group/version/Kind", api)
	}
	groupVersion := schema.GroupVersion{Group: parts[0], Version: parts[1]}
	if len(parts) == 2 {
		a[groupVersion] = slices.Clip(a[groupVersion]) // The key alone makes the version count.
		return nil
	}
	a.add(groupVersion.WithKind(parts[2]), "", a.seemsNamespaced(groupVersion.Group, parts[2]))
	return nil
}

// seemsNamespaced goes by another version of the kind or, failing that, by the custom of naming.
func (a apis) seemsNamespaced(group, kind string) bool {
	for groupVersion, resources := range a {
		for _, resource := range resources {
			if groupVersion.Group == group && resource.Kind == kind {
				return resource.Namespaced
			}
		}
	}
	return !strings.HasPrefix(kind, "Cluster") && !strings.HasSuffix(kind, "Class")
}
