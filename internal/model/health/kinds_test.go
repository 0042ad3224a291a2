package health_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// judged gives the verdict on an object at generation 2.
func judged(t *testing.T, apiVersion, kind, fields string) health.Verdict {
	t.Helper()
	text := fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {generation: 2}, %s}", apiVersion, kind, fields)
	objects, err := manifest.DecodeMappings(text)
	NewWithT(t).Expect(err).To(BeNil())
	return health.Of(objects[0])
}

func TestTheStatusOfACustomResource(t *testing.T) {
	const ready, stalled = `type: Ready, status: "True"`, `type: Stalled, status: "True"`
	unreported, reported := health.Verdict{State: health.Ready, Unreported: true}, health.Verdict{State: health.Ready}
	stale := health.Verdict{Detail: "waits for its controller to see its latest generation"}
	for status, want := range map[string]health.Verdict{
		`null`:                            unreported,
		`Running`:                         unreported,
		`{conditions: {a: b}}`:            unreported,
		`{conditions: [Ready, 1]}`:        unreported,
		`{conditions: [{type: Ready}]}`:   unreported,
		`{observedGeneration: 1}`:         stale,
		`{observedGeneration: -1}`:        stale,
		`{observedGeneration: "1"}`:       unreported,
		`{observedGeneration: 5d8b9c7f4}`: unreported,
		`{observedGeneration: {a: 1}}`:    unreported,

		`{conditions: [{` + ready + `}]}`:                                     reported,
		`{conditions: [{` + ready + `, reason: 7, message: {}}]}`:             reported,
		`{conditions: [{type: Ready, status: true}]}`:                         reported,
		`{conditions: [{type: Ready, status: false, message: soon}]}`:         {Detail: "is not ready (soon)"},
		`{conditions: [{` + ready + `, observedGeneration: 2}]}`:              reported,
		`{conditions: [{` + ready + `, observedGeneration: 0}]}`:              reported,
		`{conditions: [{` + ready + `, observedGeneration: 1}]}`:              stale,
		`{conditions: [{` + ready + `, observedGeneration: "1"}]}`:            stale,
		`{conditions: [{` + stalled + `, observedGeneration: 1}]}`:            stale,
		`{conditions: [{` + ready + `}], observedGeneration: "1"}`:            stale,
		`{conditions: [{` + ready + `}, {type: Old, observedGeneration: 1}]}`: reported,
	} {
		NewWithT(t).Expect(judged(t, "example.com/v1", "Widget", "status: "+status)).To(Equal(want), status)
	}
	for observed, want := range map[string]health.Verdict{
		"1": stale, "2": unreported, "5d8b9c7f4": unreported, "6574968794": unreported,
	} {
		status := fmt.Sprintf("status: {observedGeneration: %q}", observed)
		NewWithT(t).Expect(judged(t, "argoproj.io/v1alpha1", "Rollout", status)).To(Equal(want), observed)
	}
}

func TestAReportThatNeverComesIsNotWaitedFor(t *testing.T) {
	const suspended, failing = "spec: {suspend: true}, ", `status: {conditions: [{type: Ready, status: "False"}]}`
	for fields, passes := range map[string]bool{
		"spec: {type: oci}":                            true,
		"spec: {type: default}":                        false,
		"spec: {type: oci}, " + failing:                false,
		suspended:                                      true,
		suspended + "status: {observedGeneration: -1}": true,
		suspended + failing:                            false,
	} {
		verdict := judged(t, "source.toolkit.fluxcd.io/v1", "HelmRepository", fields)
		NewWithT(t).Expect(verdict.State == health.Ready && !verdict.Unreported).To(Equal(passes), fields)
	}
}

func TestADaemonSet(t *testing.T) {
	const onDelete = "type: OnDelete"
	rolling := func(limit string) string { return "rollingUpdate: {maxUnavailable: " + limit + "}" }
	for name, c := range map[string]struct {
		strategy                    string
		desired, updated, available int
		ready, warns                bool
	}{
		"no node":                           {rolling("1"), 0, 0, 0, true, false},
		"one node down":                     {rolling("1"), 3, 3, 2, true, false},
		"two nodes down":                    {rolling("1"), 3, 3, 1, false, false},
		"a percentage, rounded up":          {rolling("10%"), 11, 11, 9, true, false},
		"past a percentage":                 {rolling("10%"), 11, 11, 8, false, false},
		"none may be down":                  {rolling("0"), 3, 3, 2, false, false},
		"a bad image on one node":           {rolling("1"), 1, 1, 0, false, false},
		"a bad image on the first of three": {rolling("1"), 3, 1, 2, false, false},
		"a bad image on all at once":        {rolling("100%"), 3, 3, 0, false, false},
		"old Pods that are to be replaced":  {rolling("1"), 2, 0, 2, false, false},
		"old Pods that stay":                {onDelete, 2, 0, 2, true, true},
		"old Pods that stay, one down":      {onDelete, 3, 0, 2, true, true},
		"the only new Pod may be down":      {onDelete, 3, 1, 2, false, false},
		"a bad image from the start":        {onDelete, 1, 1, 0, false, false},
	} {
		verdict := judged(t, "apps/v1", "DaemonSet", fmt.Sprintf(`spec: {updateStrategy: {%s}}, status: {
			observedGeneration: 2, desiredNumberScheduled: %[2]d, currentNumberScheduled: %[2]d,
			updatedNumberScheduled: %d, numberAvailable: %d}`, c.strategy, c.desired, c.updated, c.available))
		got := []bool{verdict.State == health.Ready, verdict.Warning != ""}
		NewWithT(t).Expect(got).To(Equal([]bool{c.ready, c.warns}), name)
	}
}

func TestOtherWorkloads(t *testing.T) {
	const (
		seen      = "status: {observedGeneration: 2, "
		onDelete  = "spec: {replicas: 3, updateStrategy: {type: OnDelete}}, "
		partition = "spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, "
		paused    = "spec: {replicas: 2, paused: true}, "
		three     = seen + "replicas: 3, readyReplicas: 3, currentRevision: a, updateRevision: b, "
	)
	for _, c := range []struct {
		apiVersion, kind, fields string
		want                     health.State
	}{
		{"apps/v1", "DaemonSet", "status: {observedGeneration: 1}", health.Waiting},
		{"apps/v1", "StatefulSet", onDelete + three + "}", health.Ready},
		{"apps/v1", "StatefulSet", onDelete + seen + "replicas: 3, updatedReplicas: 3}", health.Waiting},
		{"apps/v1", "StatefulSet", onDelete + "status: {observedGeneration: 1, readyReplicas: 3}", health.Waiting},
		{"apps/v1", "StatefulSet", partition + three + "updatedReplicas: 1}", health.Ready},
		{"apps/v1", "StatefulSet", partition + three + "}", health.Waiting},
		{"apps/v1", "Deployment", paused + seen + "}", health.Ready},
		{"apps/v1", "Deployment", paused + seen + "replicas: 2, availableReplicas: 2}", health.Ready},
		{"apps/v1", "Deployment", paused + seen + "replicas: 2}", health.Waiting},
		{"apps/v1", "Deployment", paused, health.Waiting},
		{"batch/v1", "Job", "spec: {parallelism: 0}", health.Ready},
		{"v1", "Pod", "status: {phase: Succeeded}", health.Ready},
		{"v1", "Pod", "status: {phase: Failed}", health.Failed},
	} {
		NewWithT(t).Expect(judged(t, c.apiVersion, c.kind, c.fields).State).To(Equal(c.want), "%s %s", c.kind, c.fields)
	}
}
