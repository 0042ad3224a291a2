package engine

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/store"
)

func TestStateBuiltWithoutNullsWaitsForAChange(t *testing.T) {
	applied := func(values, token string) *v1alpha1.PlatformBundle {
		bundle := &v1alpha1.PlatformBundle{}
		bundle.Annotations = map[string]string{
			v1alpha1.ReconcileAnnotation: token,
			corev1.LastAppliedConfigAnnotation: `{"spec":{"phases":[{"components":[` +
				`{"name":"c","values":` + values + `}]}]}}`,
		}
		bundle.Spec.Phases = []v1alpha1.Phase{{
			Components: []v1alpha1.Component{{Name: "c", Values: &runtime.RawExtension{Raw: []byte("{}")}}},
		}}
		return bundle
	}
	found, renamed := applied(`{"a":null}`, ""), applied(`{"a":null}`, "")
	renamed.Spec.Phases[0].Name = "other"
	for name, c := range map[string]struct {
		next     *v1alpha1.PlatformBundle
		restored bool
	}{
		"no change":    {found, false},
		"another null": {applied(`{"a":null,"b":null}`, ""), true},
		"another spec": {renamed, true},
		"a request":    {applied(`{"a":null}`, "now"), true},
	} {
		n, record := &nulls{}, &store.Record{State: store.State{Spec: revision.GoalOf(found).Digest}}
		if n.goalOf(found, record, "").PlatformBundle != found {
			t.Errorf("%s: the nulls count at once", name)
		}
		if restored := n.goalOf(c.next, record, "").PlatformBundle != c.next; restored != c.restored || record.HeedsNulls != c.restored {
			t.Errorf("%s: got %t", name, restored)
		}
	}
}
