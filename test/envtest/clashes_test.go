package envtest_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Drift that clashes with the bundle", func() {
	const pod, main = "/spec/template/spec", "/spec/template/spec/containers/0"
	front := func() object { return testdataObjects("edited-port-not-repaired/v1.yaml")[0].in(namespace) }
	app := func() object { return testdataObjects("edited-port-not-repaired/v1.yaml")[1].in(namespace) }
	edit := func(o object, manager, operations string) {
		GinkgoHelper()
		patch := client.RawPatch(types.JSONPatchType, toJSON("%s", operations))
		Expect(cluster.Patch(ctx, o.manifest.DeepCopy(), patch, client.FieldOwner(manager))).To(Succeed())
	}
	set := func(path, value string) string { return fmt.Sprintf(`{op: add, path: %s, value: %s}`, path, value) }
	swap := func(parent, from, to, value string) string {
		return fmt.Sprintf(`{op: remove, path: %s/%s}, %s`, parent, from, set(parent+"/"+to, value))
	}
	editBoth := func() {
		edit(front(), "editor", "["+set("/spec/ports/0/port", "81")+"]")
		kubectl("set", "env", "--namespace", namespace, "deployment/app", "NODE=fixed")
	}
	const ports, env = ".spec.ports[*].port", ".spec.template.spec.containers[0].env"

	It("is undone, and what others have added beside it stays", func() {
		web := app().with(`
spec:
  strategy: {rollingUpdate: {maxSurge: 2}}
  template:
    spec:
      volumes: [{name: scratch, emptyDir: {}}]
      containers:
      - name: main
        image: registry.example.com/app:1
        env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}, {name: MODE, value: a}]
        ports: [{name: web, containerPort: 8080}, {containerPort: 9090}]
        volumeMounts: [{name: scratch, mountPath: /scratch}]
        livenessProbe: {httpGet: {port: 8080}}`)
		typed := front().with(`spec: {type: ClusterIP}`)
		budget := ownObject("policy/v1", "PodDisruptionBudget", "app").with(`spec: {minAvailable: 1}`)
		other, custom := withOwnName(typed, "other"), widget("first")
		crd := widgetCRD().with(`
spec:
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties: {size: {type: integer}, preset: {type: string}, note: {type: string}}
            oneOf: [{required: [size]}, {required: [preset]}]`)
		b := install(inline("app", web, typed, other, budget, crd, custom))
		custom.editAs("tuner", "/spec/note", "stays")
		edit(web, "tuner", "["+set(pod+"/volumes/-", "{name: logs, emptyDir: {}}")+", "+
			set(main+"/volumeMounts/-", "{name: logs, mountPath: /logs}")+", "+
			set(main+"/env/-", "{name: DEBUG, value: x}")+", "+
			set(main+"/livenessProbe/initialDelaySeconds", "7")+"]")
		edit(typed, "tuner", "["+set("/spec/ports/0", "{name: metrics, port: 9000}")+"]")

		for _, c := range []struct {
			o          object
			operations string
		}{
			{typed, set("/spec/ports/1/port", "81")},
			{typed, set("/spec/ports/1/protocol", "UDP")},
			{typed, set("/spec/ports/1/port", "82") + ", " + set("/spec/ports/1/targetPort", "1")},
			{typed, set("/spec/type", "LoadBalancer") + ", " + set("/spec/loadBalancerSourceRanges", "[192.0.2.0/24]")},
			{other, set("/spec/type", "ExternalName") + ", " + set("/spec/externalName", "example.com")},
			{web, set(main+"/ports/0/containerPort", "8081")},
			{web, set(main+"/ports/1/containerPort", "9091")},
			{web, set(main+"/volumeMounts/0/mountPath", "/elsewhere")},
			{web, swap(main+"/env/0", "valueFrom", "value", "fixed")},
			{web, swap(main+"/env/1", "value", "valueFrom", "{fieldRef: {fieldPath: metadata.name}}")},
			{web, swap(main+"/livenessProbe", "httpGet", "tcpSocket", "{port: 1}")},
			{web, swap(pod+"/volumes/0", "emptyDir", "hostPath", "{path: /a}")},
			{web, swap("/spec/strategy", "rollingUpdate", "type", "Recreate")},
			{budget, swap("/spec", "minAvailable", "maxUnavailable", "1")},
			{custom, swap("/spec", "size", "preset", "large")},
		} {
			By(c.operations)
			spec := func() string { return comparableSpec(c.o) }
			before := spec()
			edit(c.o, "editor", "["+c.operations+"]")
			Eventually(spec).Should(MatchJSON(before))
		}
		b.awaitReady()
		b.expectIdleReconcile()
	})

	It("is only reported under Report, and is ended by an upgrade, as the plan shows", func() {
		b := installWithOptions(`driftPolicy: Report`, inline("app", front(), app()))
		declared := must(app().field(env))
		forgetRequests()
		editBoth()
		b.awaitDrifted(v1alpha1.ReasonDriftDetected, ".spec.ports[name=web].port was changed by editor", "NODE")
		Expect(objectWrites()).To(BeEmpty())

		const next = `metadata: {labels: {version: next}}`
		spec := specOfComponents(inline("app", front().with(next), app().with(next)))
		spec.DriftPolicy = v1alpha1.DriftPolicyReport
		Expect(b.rollOutAsPlanned(spec).Changes).To(ConsistOf(
			planned("update", front(), withDiff("port: 81", "port: 80")),
			planned("update", app(), withDiff("value: fixed", "valueFrom"), HaveField("Restarts", true)),
		))
		Expect(front()).To(haveField(ports, "80"))
		Expect(app()).To(haveField(env, declared))
	})

	DescribeTable("stays where an ignore rule says so", func(rule string) {
		version := func(name string) v1alpha1.Component {
			const labelled = `metadata: {labels: {version: %s}}`
			c := inline("app", front().with(labelled, name), app().with(labelled, name))
			return withOptions(c, `ignore: [%s]`, rule)
		}
		b := install(version("first"))
		editBoth()
		b.reconcile()
		b.upgrade(version("next"))
		Expect(front()).To(And(haveLabel("version", "next"), haveField(ports, "81")))
		Expect(app()).To(And(haveLabel("version", "next"), haveField(env, `[{"name":"NODE","value":"fixed"}]`)))
	},
		Entry("by manager", `{managers: [editor, kubectl-set]}`),
		Entry("by path", `{paths: ["/spec/ports/0/port", "`+main+`/env/*/value"]}`),
	)
})

func withOwnName(o object, name string) object { return o.with(`metadata: {name: %s}`, name) }

// comparableSpec returns a live spec without the addresses that the server gives again, and with its lists sorted: an
// item that is put back may come last.
func comparableSpec(o object) string {
	GinkgoHelper()
	spec, _ := o.live().Object["spec"].(map[string]any)
	for _, key := range []string{"clusterIP", "clusterIPs"} {
		delete(spec, key)
	}
	return string(must(json.Marshal(withSortedLists(spec))))
}

func withSortedLists(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		for _, inner := range typed {
			withSortedLists(inner)
		}
	case []any:
		for _, item := range typed {
			withSortedLists(item)
		}
		slices.SortFunc(typed, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	}
	return value
}
