package engine

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// rolls reports whether a workload replaces its pods when their template changes.
func rolls(step *order.Step) bool {
	return step.ID.Group == "apps" && step.Pod != nil && step.ID.Kind != "ReplicaSet" && step.Strategy.Type != "OnDelete"
}

// samePods compares two workloads' pod templates as the server stores them: there `hostNetwork: false` is the same as
// none, while `runAsUser: 0` is not.
func samePods(before, after manifest.Fields) bool {
	var stored [2]corev1.PodTemplateSpec
	for i, workload := range []manifest.Fields{before, after} {
		if runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(manifest.PodTemplate(workload), &stored[i], true) != nil {
			return reflect.DeepEqual(manifest.PodTemplate(before), manifest.PodTemplate(after)) // It is newer than this build.
		}
	}
	return equality.Semantic.DeepEqual(stored[0], stored[1])
}
