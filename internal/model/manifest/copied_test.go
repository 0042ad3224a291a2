package manifest

import "testing"

func TestCopiedToPods(t *testing.T) {
	const gatewayAPI = "gateway.networking.k8s.io/v1"
	for name, c := range map[string]struct {
		apiVersion          string
		infrastructure      Fields
		labels, annotations bool
	}{
		"a Gateway":                {gatewayAPI, nil, true, true},
		"with labels for its Pods": {gatewayAPI, Fields{"labels": Fields{"a": "b"}}, false, true},
		"with annotations":         {gatewayAPI, Fields{"annotations": Fields{"a": "b"}}, true, false},
		"with only parameters":     {gatewayAPI, Fields{"parametersRef": Fields{"name": "a"}}, true, true},
		"Istio's own kind":         {"networking.istio.io/v1", nil, false, false},
	} {
		spec := Fields{"infrastructure": c.infrastructure}
		object := Fields{"apiVersion": c.apiVersion, "kind": "Gateway", "spec": spec}
		labels, annotations := CopiedToPods(object, "labels"), CopiedToPods(object, "annotations")
		if labels != c.labels || annotations != c.annotations {
			t.Errorf("%s: labels are copied: %t, annotations: %t", name, labels, annotations)
		}
	}
}
