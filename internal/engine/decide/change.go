package decide

import (
	"bytes"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Change is an Action as a preview shows it. Nothing in it is masked.
type Change struct {
	Action                    Verb
	ID                        manifest.ID
	Version, Phase, Component string
	// Why is given where the action alone would surprise.
	Why string
	// Before is the part of the live object that the write concerns, and After what is sent. Either may be nil.
	Before, After manifest.Fields
	// Tainted means that Before may hold a value from a Secret that is no longer known.
	Tainted bool
	// Restarts means that a workload's pods are replaced.
	Restarts bool
}

// ChangesSecretValue reports whether a key of a Secret gets another value, or goes.
func (c Change) ChangesSecretValue() bool {
	if !c.ID.Is(manifest.Secret) {
		return false
	}
	after := manifest.DataOf(c.After)
	for key, value := range manifest.DataOf(c.Before) {
		if !bytes.Equal(value, after[key]) {
			return true
		}
	}
	return false
}

// Restarts reports whether a write replaces a workload's pods.
func Restarts(step *order.Step, c Change) bool {
	if step.ID.Group != "apps" || step.Pod == nil || c.Before == nil {
		return false
	}
	if c.Action == Recreate && step.ID.Kind != "StatefulSet" { // A StatefulSet's pods outlive it.
		return true
	}
	return step.ID.Kind != "ReplicaSet" && step.Strategy.Type != "OnDelete" && !samePods(c.Before, c.After)
}

// samePods compares two workloads' pod templates as the server stores them: there `hostNetwork: false` is the same as
// none, while `runAsUser: 0` is not.
func samePods(before, after manifest.Fields) bool {
	var stored [2]corev1.PodTemplateSpec
	templates := [2]manifest.Fields{manifest.PodTemplate(before), manifest.PodTemplate(after)}
	for i, template := range templates {
		err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(template, &stored[i], true)
		if err != nil { // It is newer than this build.
			return reflect.DeepEqual(templates[0], templates[1])
		}
	}
	return equality.Semantic.DeepEqual(stored[0], stored[1])
}
