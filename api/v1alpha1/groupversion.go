// Package v1alpha1 holds the platformbundle.io/v1alpha1 API.
//
// +kubebuilder:object:generate=true
// +groupName=platformbundle.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion identifies this API.
var GroupVersion = schema.GroupVersion{Group: "platformbundle.io", Version: "v1alpha1"}

// AddToScheme registers this API's types.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion,
		&PlatformBundle{}, &PlatformBundleList{},
		&PlatformFleet{}, &PlatformFleetList{},
		&PlatformFleetMember{}, &PlatformFleetMemberList{},
	)
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
