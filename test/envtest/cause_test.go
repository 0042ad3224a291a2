package envtest_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// controlledBy makes an object what a workload's controller would create.
func (o object) controlledBy(owner object) object {
	GinkgoHelper()
	Eventually(owner).Should(exist())
	return o.with(`metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %q, controller: true}]}`,
		owner.manifest.GetAPIVersion(), owner.manifest.GetKind(), owner.name(), owner.uid())
}

// podOf creates a Pod from the template of a workload, and gives its container a state as a kubelet would.
func podOf(owner object, name, state string) object {
	GinkgoHelper()
	pod := ownObject("v1", "Pod", name).controlledBy(owner)
	template := owner.live().Object["spec"].(map[string]any)["template"]
	pod = pod.with("%s", must(json.Marshal(template)))
	pod.create()
	pod.showContainer(state)
	return pod
}

func (o object) showContainer(state string) {
	GinkgoHelper()
	o.patchSubresource("status", `status: {containerStatuses: [{name: main, image: x, imageID: "", ready: false, `+state+`}]}`)
}

func (o object) warn(reason, message string) {
	GinkgoHelper()
	ownObject("v1", "Event", uniqueName("event")).with(
		`{type: Warning, reason: %s, message: %q, involvedObject: {kind: %s, namespace: %s, name: %s, uid: %q}}`,
		reason, message, o.manifest.GetKind(), namespace, o.name(), o.uid()).create()
}

var _ = Describe("The cause of what is not ready", func() {
	const (
		pullBacksOff = `restartCount: 0, state: {waiting: {reason: ImagePullBackOff}}`
		outOfMemory  = `restartCount: 4, state: {terminated: {exitCode: 137, reason: OOMKilled, message: a line of its log}}`
	)
	image := func(o object, tag string) object {
		return o.with(`spec: {template: {spec: {containers: [{name: main, image: "registry.example.com/app:%s"}]}}}`, tag)
	}
	replicaSet := func(web object, tag string) object {
		set := image(deployment("web"), tag).controlledBy(web).with(
			`{kind: ReplicaSet, metadata: {name: web-%[1]s, labels: {app: web}, annotations: {deployment.kubernetes.io/revision: "%[1]s"}}}`, tag)
		set.create()
		return set
	}

	It("comes from a Deployment's own current Pods, and outlasts a rollback", func() {
		web := deployment("web")
		b := installWithOptions(`{onFailure: Rollback}`, inline("app", web))
		Expect(requestsOtherThanWatches()).NotTo(ContainElement(ContainSubstring("/pods")))
		podOf(replicaSet(web, "1"), "web-1-old", `restartCount: 0, state: {waiting: {reason: InvalidImageName}}`)
		pod := podOf(replicaSet(web, "2"), "web-2-new", pullBacksOff)
		pod.warn("Failed", `Failed to pull image "registry.example.com/app:2": not found`)

		web.hold()
		b.change(inline("app", image(web, "2")))
		cause := mention("Deployment "+namespace+"/web", "ImagePullBackOff", `"registry.example.com/app:2"`, "not found")
		Eventually(b.verdict).Should(HaveField("Message", And(cause, Not(ContainSubstring("web-2")))))

		web.patchSubresource("status",
			`status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}`)
		Eventually(b.history).Should(HaveLen(3))
		web.release()
		b.awaitStalled(v1alpha1.ReasonRolledBack, "ImagePullBackOff")
		Expect(b.history()).To(HaveExactElements(HaveField("Message", ""), HaveField("Message", cause), HaveField("Message", "")))
		Expect(cluster.proxy.Requests()).NotTo(ContainElement(And(HaveField("Watch", true), HaveField("Path", HaveSuffix("/pods")))))
	})

	It("is read from a hook before its policy deletes it, and has no logs", func() {
		migrate := job("migrate").asHook("pre-install").deletedOn("hook-failed")
		migrate.hold()
		b := submit(chartOfObjects(migrate))
		podOf(migrate, "migrate-x2x4z", outOfMemory)
		migrate.exceedBackoffLimit()

		b.awaitStalled(v1alpha1.ReasonHookFailed, "OOMKilled", "kubectl logs -n "+namespace+" job/migrate -c main")
		Eventually(migrate).Should(beGone())
		Expect(b.history()[0].Message).To(And(ContainSubstring("OOMKilled"), Not(ContainSubstring("a line of its log"))))
	})

	It("is done without until the ServiceAccount may read it, and is the same after a restart", func() {
		ownNamespace().createOutside()
		account, setup := installer("installer"), job("setup")
		account.may(`"*"`, "batch", "jobs")
		setup.hold()
		b := submitSpec(account.spec(inline("app", setup)))
		Eventually(setup).Should(exist())
		setup.warn("FailedCreate", `Error creating: pods "setup-x2x4z" is forbidden: exceeded quota: small, `+
			`requested: pods=1, used: pods=4, limited: pods=4`)
		Eventually(requestsOtherThanWatches).Should(ContainElement(ContainSubstring(namespace + "/events")))
		b.awaitWaitingFor("has not completed")

		account.may("list", "", "pods,events")
		b.awaitWaitingFor("its Pods are refused (FailedCreate): exceeded quota: small, requested: pods=1;")
		forgetRequests()
		cluster.restartOperator()
		Eventually(requestsOtherThanWatches).Should(ContainElement(ContainSubstring(namespace + "/events")))
		expectNoWrites()
	})
})
