package health_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestOf(t *testing.T) {
	const (
		job        = "apiVersion: batch/v1, kind: Job, "
		api        = "apiVersion: apiregistration.k8s.io/v1, kind: APIService, "
		crd        = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
		namespace  = "apiVersion: v1, kind: Namespace, "
		widget     = "apiVersion: example.com/v1, kind: Widget, "
		deployment = "apiVersion: apps/v1, kind: Deployment, metadata: {name: d, generation: 2}, spec: {replicas: 1}, "
		rolledOut  = `replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]`
		deleted    = `deletionTimestamp: "2030-01-02T03:04:05Z"`
	)
	conditions := func(list string) string { return "status: {conditions: [" + list + "]}" }
	const established = `{type: Established, status: "True"}`
	for _, c := range []struct {
		name, object string
		state        health.State
		detail       string
	}{
		{"a running Job", job + `status: {active: 1, startTime: "2030-01-02T03:04:05Z"}`, health.Waiting, "has not completed"},
		{"a complete Job", job + conditions(`{type: Complete, status: "True"}`), health.Ready, ""},
		{"a suspended Job", job + "spec: {suspend: true}", health.Ready, ""},
		{
			"a failed Job", job + conditions(`{type: Failed, status: "True", reason: BackoffLimitExceeded}`),
			health.Failed, "has failed (BackoffLimitExceeded); fix the cause and delete the Job to run it again",
		},
		{"a new APIService", api, health.Waiting, "is not available"},
		{
			"an APIService with no backend", api + conditions(`{type: Available, status: "False", reason: MissingEndpoints, message: none}`),
			health.Waiting, "is not available (MissingEndpoints: none)",
		},
		{"an available APIService", api + conditions(`{type: Available, status: "True"}`), health.Ready, ""},
		{"a new CRD", crd, health.Waiting, "is not established"},
		{"an established CRD", crd + conditions(established), health.Ready, ""},
		{
			"an established CRD whose names clash", crd + conditions(established+`, {type: NamesAccepted, status: "False", reason: ListKindConflict}`),
			health.Failed, "has NamesAccepted=False (ListKindConflict); rename it, or remove the other CRD",
		},
		{
			"an established CRD that is deleted", crd + "metadata: {finalizers: [cleanup], " + deleted + "}, " + conditions(established),
			health.Waiting, "is being deleted (finalizer cleanup)",
		},
		{"an active Namespace", namespace + "status: {phase: Active}", health.Ready, ""},
		{
			"a terminating Namespace", namespace + "metadata: {" + deleted + "}, " +
				conditions(`{type: NamespaceContentRemaining, status: "True", message: 1 widget}, {type: Other, status: "False"}`),
			health.Waiting, "is being deleted (NamespaceContentRemaining: 1 widget)",
		},
		{"a LoadBalancer with no address", "apiVersion: v1, kind: Service, spec: {type: LoadBalancer, clusterIP: 127.96.0.9}", health.Ready, ""},
		{"a Deployment that is rolled out", deployment + "status: {observedGeneration: 2, " + rolledOut + "}", health.Ready, ""},
		{
			"a Deployment whose status is old", deployment + "status: {observedGeneration: 1, " + rolledOut + "}",
			health.Waiting, "is not ready (Deployment generation is 2, but latest observed generation is 1)",
		},
		{
			"a Deployment past its deadline", deployment + conditions(`{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}`),
			health.Failed, "has failed: Progress deadline exceeded",
		},
		{"a resource that is not Ready", widget + conditions(`{type: Ready, status: "False", message: soon}`), health.Waiting, "is not ready (soon)"},
		{"a stalled resource", widget + conditions(`{type: Stalled, status: "True", message: stuck}`), health.Failed, "has failed: stuck"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			objects, err := manifest.DecodeMappings([]byte("{" + c.object + "}"))
			g.Expect(err).To(BeNil())
			g.Expect(health.Of(objects[0])).To(Equal(health.Verdict{State: c.state, Detail: c.detail}))
		})
	}
}
