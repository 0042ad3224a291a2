package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A change to an immutable field", func() {
	recreating := func(c v1alpha1.Component) v1alpha1.Component { return withOptions(c, `recreate: true`) }
	// No garbage collector runs, so a Pod that is still owned stands for one that would go with its owner.
	podOf := func(owner object) object {
		pod := ownObject("v1", "Pod", owner.name()+"-0").in(owner.manifest.GetNamespace()).with(`
metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %q}]}
spec: {containers: [{name: main, image: "registry.example.com/app:1"}]}`,
			owner.manifest.GetAPIVersion(), owner.manifest.GetKind(), owner.name(), owner.uid())
		pod.create()
		return pod
	}
	orphaned := haveField(".metadata.ownerReferences", "")

	DescribeTable("stalls the bundle, naming the field and the option, and recreates the object once that is set",
		func(dir, field, path, value string, pods gomegatypes.GomegaMatcher) {
			workload := testdataObjects(dir + "/v1.yaml")[1]
			b := install(fromTestdata("app", dir+"/v1.yaml"))
			uid, pod := workload.uid(), podOf(workload)

			b.change(fromTestdata("app", dir+"/v2.yaml"))
			b.awaitStalled(v1alpha1.ReasonImmutableField, workload.String(), field, "recreate")
			Expect(deletedPaths()).To(BeEmpty())

			b.upgrade(recreating(fromTestdata("app", dir+"/v2.yaml")))
			Expect(workload).To(And(Not(haveUID(uid)), haveField(path, value)))
			Expect(deletedPaths()).To(ConsistOf(workload.path()))
			Expect(pod).To(pods)
			b.expectIdleReconcile()
		},
		Entry("a Job's template", "immutable-job", "spec.template",
			firstImage, "registry.example.com/setup:2", Not(orphaned)),
		Entry("a Deployment's selector", "immutable-selector", "spec.selector",
			".spec.selector.matchLabels", `{"app":"front"}`, Not(orphaned)),
		Entry("a StatefulSet's claim templates, whose Pods outlive it", "immutable-statefulset", "volumeClaimTemplates",
			".spec.volumeClaimTemplates[0].spec.resources.requests.storage", "2Gi", orphaned),
	)

	DescribeTable("deletes nothing, even with recreate",
		func(declare func() object, change string, reason gomegatypes.GomegaMatcher) {
			o := declare()
			b := install(recreating(inline("app", o)))
			b.change(recreating(inline("app", o.with("%s", change))))
			Eventually(b.verdict).Should(And(
				HaveField("Stalled", true), HaveField("Reason", reason), HaveField("Message", mention(o.String())),
			))
			steadily(deletedPaths).Should(BeEmpty())
		},
		Entry("if the new object is invalid too", func() object { return deployment("web") },
			`spec: {selector: {matchLabels: {app: not-the-templates}}}`,
			BeElementOf(v1alpha1.ReasonObjectRejected, v1alpha1.ReasonImmutableField)),
		Entry("if the new object would be invalid only when created", func() object { return job("setup") },
			`spec: {template: {metadata: {labels: {batch.kubernetes.io/job-name: other}}}}`,
			BeElementOf(v1alpha1.ReasonObjectRejected, v1alpha1.ReasonImmutableField)),
		Entry("if the change is merely invalid", func() object { return deployment("web") },
			`spec: {replicas: -1}`, Equal(v1alpha1.ReasonObjectRejected)),
	)

	It("recreates a binding without being asked, and prunes its old role only then", func() {
		before, after := testdataObjects("immutable-roleref/v1.yaml"), testdataObjects("immutable-roleref/v2.yaml")
		oldRole, binding := before[0], after[1]
		b := install(inline("app", before...))
		forgetRequests()
		b.upgrade(inline("app", after...))
		Expect(binding).To(haveField(".roleRef.name", "demo-14-new"))
		paths := writtenPaths()
		Expect(paths[len(paths)-1]).To(Equal(oldRole.path()))
		Expect(oldRole).To(beGone())
	})

	It("is not what a switch to the Recreate strategy is: the Deployment is patched", func() {
		web := deployment("web").in("demo-38")
		b := install(recreating(fromTestdata("app", "strategy-recreate/v1.yaml")))
		uid := web.uid()
		b.upgrade(recreating(fromTestdata("app", "strategy-recreate/v2.yaml")))
		Expect(web).To(And(haveUID(uid), haveFieldThat(".spec.strategy", MatchJSON(`{"type": "Recreate"}`))))
		b.expectIdleReconcile()
	})
})
