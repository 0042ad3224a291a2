package envtest_test

import (
	"net/http"
	"path"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/platformbundle/operator/test/apiproxy"
)

// What the operator has sent since the spec began, or since forgetRequests, as the proxy saw it.

func forgetRequests() { cluster.proxy.Reset() }

// writes lists writes of every kind: objects, dry runs, state, status and Events.
func writes() []string { return describeRequests(cluster.proxy.Writes()) }

// requestsOtherThanWatches lists reads and writes alike.
func requestsOtherThanWatches() []string {
	return describeRequests(slices.DeleteFunc(cluster.proxy.Requests(), func(r apiproxy.Request) bool { return r.Watch }))
}

// objectWrites leaves out dry runs, and the operator's writes to bundles, their state and their Events.
func objectWrites() []apiproxy.Request {
	return slices.DeleteFunc(cluster.proxy.Writes(), func(r apiproxy.Request) bool {
		return r.DryRun ||
			strings.HasPrefix(r.Path, "/apis/platformbundle.io/") ||
			strings.HasPrefix(r.Path, "/api/v1/namespaces/"+operatorNamespace+"/secrets") ||
			strings.HasPrefix(r.Path, "/api/v1/namespaces/default/events")
	})
}

// writtenPaths lists the targets of objectWrites, in order.
func writtenPaths() []string { return pathsOf(objectWrites()) }

func deletedPaths() []string {
	return pathsOf(slices.DeleteFunc(objectWrites(), func(r apiproxy.Request) bool { return r.Method != http.MethodDelete }))
}

func writesTo(o object) []apiproxy.Request {
	return slices.DeleteFunc(objectWrites(), func(r apiproxy.Request) bool { return r.Path != o.path() })
}

func pathsOf(requests []apiproxy.Request) []string {
	paths := make([]string, len(requests))
	for i, r := range requests {
		paths[i] = r.Path
	}
	return paths
}

func describeRequests(requests []apiproxy.Request) []string {
	lines := make([]string, len(requests))
	for i, r := range requests {
		lines[i] = r.String()
	}
	return lines
}

// path is the object's URL path. It asks no server, so that it also works for a kind that is not served.
func (o object) path() string {
	kind := o.manifest.GroupVersionKind()
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return resourcePath(resource.GroupVersion().String(), resource.Resource, o.manifest.GetNamespace(), o.name())
}

func resourcePath(apiVersion, resource, namespace, name string) string {
	root := "/apis"
	if apiVersion == "v1" {
		root = "/api"
	}
	if namespace != "" {
		resource = path.Join("namespaces", namespace, resource)
	}
	return path.Join(root, apiVersion, resource, name)
}

// expectInOrder expects each object among paths, and each one first seen after the one before it.
func expectInOrder(paths []string, objects ...object) {
	GinkgoHelper()
	var want, got []string
	for _, o := range objects {
		want = append(want, o.path())
	}
	for _, p := range paths {
		if slices.Contains(want, p) && !slices.Contains(got, p) {
			got = append(got, p)
		}
	}
	Expect(got).To(Equal(want))
}

// expectNoWrites expects none so far, and none once the operator has looked.
func expectNoWrites() {
	GinkgoHelper()
	steadily(writes).Should(BeEmpty())
}

// expectIdleReconcile expects a requested pass to cost the status patch that acknowledges it, and nothing else.
func (b bundle) expectIdleReconcile() {
	GinkgoHelper()
	history := b.history()
	forgetRequests()
	b.reconcile()
	expectOnlyWrite(b.path() + "/status")
	Expect(b.history()).To(Equal(history))
}

// expectSilentRestart expects a new operator to write nothing. Silence alone could mean that it never looked at the
// bundle, so it must then put the label of probe back, with one write and the Event that says so.
func (b bundle) expectSilentRestart(probe object) {
	GinkgoHelper()
	b.restartAndRelabel(probe)
	repairAndEvent := ConsistOf(
		HavePrefix(http.MethodPatch+" "+probe.path()+" "),
		HavePrefix(http.MethodPost+" /api/v1/namespaces/default/events "),
	)
	Eventually(writes).Should(repairAndEvent)
	steadily(writes).Should(repairAndEvent)
}

// restartAndRelabel is expectSilentRestart without a limit on what the repair of the label costs.
func (b bundle) restartAndRelabel(probe object) {
	GinkgoHelper()
	forgetRequests()
	cluster.restartOperator()
	Eventually(cluster.proxy.Requests).Should(ContainElement(And(
		HaveField("Watch", true), HaveField("Path", HaveSuffix("/"+path.Base(path.Dir(probe.path())))),
	)), "the operator watches the kind of %s", probe)
	expectNoWrites()

	probe.patch(`metadata: {labels: {platformbundle.io/bundle: null}}`)
	Eventually(probe).Should(belongTo(b))
}

func expectOnlyWrite(path string) {
	GinkgoHelper()
	Eventually(writes).ShouldNot(BeEmpty())
	steadily(writes).Should(HaveExactElements(HavePrefix(http.MethodPatch + " " + path + " ")))
}

func dryRuns(requests []apiproxy.Request) []apiproxy.Request {
	return slices.DeleteFunc(requests, func(r apiproxy.Request) bool { return !r.DryRun })
}
