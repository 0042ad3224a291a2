package lastapplied_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/lastapplied"
)

func bundleOf(applied, values string) *v1alpha1.PlatformBundle {
	bundle := &v1alpha1.PlatformBundle{}
	bundle.Annotations = map[string]string{
		corev1.LastAppliedConfigAnnotation: `{"spec":{"phases":[{"components":[` +
			`{"name":"c","values":` + applied + `}]}]}}`,
	}
	bundle.Spec.Phases = []v1alpha1.Phase{{
		Name: "p", Components: []v1alpha1.Component{{Name: "c", Values: &runtime.RawExtension{Raw: []byte(values)}}},
	}}
	return bundle
}

func valuesOf(bundle *v1alpha1.PlatformBundle) string {
	return string(bundle.Spec.Phases[0].Components[0].Values.Raw)
}

func TestWhichNullsComeBack(t *testing.T) {
	for _, c := range []struct{ applied, values, want string }{
		{`{"a":null}`, `{}`, `{"a":null}`},
		{`{"a":{"b":null,"c":1}}`, `{"a":{"c":9007199254740993}}`, `{"a":{"b":null,"c":9007199254740993}}`},
		{`{"a":[{"b":null}]}`, `{"a":[{}]}`, `{"a":[{"b":null}]}`},
		{`{"a":[{"b":null}]}`, `{"a":[{},{}]}`, `{"a":[{},{}]}`},
		{`{"a":null}`, `{"a":1}`, `{"a":1}`},
		{`{"a":{"b":null}}`, `{}`, `{}`},
		{`{"a":{"b":null}}`, `{"a":1}`, `{"a":1}`},
		{`{"a":null`, `{}`, `{}`},
	} {
		bundle := bundleOf(c.applied, c.values)
		if got := valuesOf(lastapplied.WithNulls(bundle)); got != c.want || valuesOf(bundle) != c.values {
			t.Errorf("%s over %s: got %s, and left %s", c.applied, c.values, got, valuesOf(bundle))
		}
	}
}

func TestOnlyALaterServerSideApplyEndsThem(t *testing.T) {
	const (
		component = `"f:spec":{"f:phases":{"k:{\"name\":\"p\"}":` +
			`{"f:components":{"k:{\"name\":\"c\"}":{"f:name":{},"f:values":{}}}}}}`
		itself = `"f:metadata":{"f:annotations":{"f:` + corev1.LastAppliedConfigAnnotation + `":{}}}`
	)
	entry := func(operation metav1.ManagedFieldsOperationType, second int64, fields string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{
			Operation: operation, Time: new(metav1.Unix(second, 0)), FieldsV1: metav1.NewFieldsV1("{" + fields + "}"),
		}
	}
	for name, c := range map[string]struct {
		clientOwns, serverOwns string
		serverAt               int64
		want                   string
	}{
		"later":                  {itself, component, 3, `{}`},
		"earlier":                {itself + "," + component, component, 1, `{"a":null}`},
		"later, of other fields": {itself, `"f:spec":{"f:suspend":{}}`, 3, `{"a":null}`},
		"second in one second":   {itself + "," + component, component, 2, `{}`},
		"first in one second":    {itself, component, 2, `{"a":null}`},
	} {
		bundle := bundleOf(`{"a":null}`, `{}`)
		bundle.ManagedFields = []metav1.ManagedFieldsEntry{
			entry("Apply", c.serverAt, c.serverOwns), entry("Update", 2, c.clientOwns),
		}
		if got := valuesOf(lastapplied.WithNulls(bundle)); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
