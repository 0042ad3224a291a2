package manifest

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

// Kinds that the operator has rules for.
var (
	APIService         = schema.GroupKind{Group: "apiregistration.k8s.io", Kind: "APIService"}
	BarePod            = schema.GroupKind{Kind: "Pod"}
	ClusterRole        = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRole"}
	ClusterRoleBinding = schema.GroupKind{Group: rbacGroup, Kind: "ClusterRoleBinding"}
	ConfigMap          = schema.GroupKind{Kind: "ConfigMap"}
	CRD                = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Job                = schema.GroupKind{Group: "batch", Kind: "Job"}
	MutatingWebhooks   = schema.GroupKind{Group: AdmissionGroup, Kind: "MutatingWebhookConfiguration"}
	Namespace          = schema.GroupKind{Kind: "Namespace"}
	RoleBinding        = schema.GroupKind{Group: rbacGroup, Kind: "RoleBinding"}
	Secret             = schema.GroupKind{Kind: "Secret"}
	Service            = schema.GroupKind{Kind: "Service"}
	ValidatingWebhooks = schema.GroupKind{Group: AdmissionGroup, Kind: "ValidatingWebhookConfiguration"}
	Volume             = schema.GroupKind{Kind: "PersistentVolume"}
	VolumeClaim        = schema.GroupKind{Kind: "PersistentVolumeClaim"}
)

// AdmissionGroup is the API group of webhook configurations and admission policies.
const AdmissionGroup = "admissionregistration.k8s.io"

const rbacGroup = "rbac.authorization.k8s.io"

// builtIns is not client-go's global scheme, to which other libraries add their own types.
var builtIns = func() *runtime.Scheme {
	s := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(s))
	return s
}()

// NewTyped returns an empty object of a built-in kind's Go type, and an error for any other kind.
func NewTyped(kind schema.GroupVersionKind) (runtime.Object, error) {
	if kind == CRD.WithVersion("v1") {
		return &apiextensionsv1.CustomResourceDefinition{}, nil
	}
	return builtIns.New(kind)
}

// BuiltIn reports whether an API group is part of Kubernetes itself.
func BuiltIn(group string) bool {
	return group == CRD.Group || group == APIService.Group || builtIns.IsGroupRegistered(group)
}
