package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("When things go wrong", func() {
	It("a phase that times out fails its revision, which still succeeds if it gets ready later", func() {
		web, later := deployment("web"), configMap("later", "a")
		web.hold()
		slow := phase("slow", inline("app", web))
		slow.Timeout = &metav1.Duration{Duration: 2 * time.Second}
		b := submitPhases(slow, phase("second", inline("later", later)))

		b.awaitStalled(v1alpha1.ReasonPhaseTimedOut, "slow", web.String())
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeFailed))
		Expect(b.status().Phases[0].State).To(Equal(v1alpha1.PhaseFailed))
		Expect(later).To(beGone())

		web.release()
		b.awaitReady()
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded))
	})

	It("a failed Job stalls the bundle without waiting for the timeout", func() {
		setup := job("setup")
		setup.hold()
		b := submit(inline("app", setup))
		setup.exceedBackoffLimit()

		b.awaitStalled(v1alpha1.ReasonObjectFailed, setup.String())
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeFailed))
	})

	It("a change that the server finds invalid stalls the bundle, and is not sent in a loop", func() {
		b := install(inline("app", deployment("web")))
		b.change(inline("app", deployment("web").with(`spec: {replicas: -1}`)))
		b.awaitStalled(v1alpha1.ReasonObjectRejected, deployment("web").String(), "spec.replicas")
		forgetRequests()
		steadily(objectWrites).Should(BeEmpty())
	})

	It("a change to an immutable field stalls the bundle, is not sent in a loop, and shows no Secret value", func() {
		const password = "correct-horse-battery"
		values := secret("values", "values.yaml", "password: "+password+"-1")
		ownNamespace().create()
		values.create()
		// The server quotes a Job's whole pod template when it refuses a change to it.
		setup := job("setup").with(`spec: {template: {spec: {containers: [
			{name: main, image: "registry.example.com/setup:1", env: [{name: PASSWORD, value: "{{ .Values.password }}"}]}]}}}`)
		b := install(withValuesFrom(fromTemplate("app", manifests(setup)), values))

		values.patch(`stringData: {values.yaml: "password: %s-2"}`, password)
		b.awaitStalled(v1alpha1.ReasonImmutableField, setup.String())
		forgetRequests()
		steadily(objectWrites).Should(BeEmpty())

		Expect(b.object).NotTo(haveFieldThat(".status", ContainSubstring(password)))
		Expect(b.events()).To(HaveEach(HaveField("Message", Not(ContainSubstring(password)))))
		Expect(cluster.operatorLog()).NotTo(ContainSubstring(password))
	})

	It("objects that stop being ready are reported with no revision, and a fix to a later phase still ships", func() {
		web := deployment("web")
		first := phase("first", inline("app", web))
		b := installPhases(first, phase("second", inline("settings", configMap("settings", "a"))))

		web.hold()
		b.awaitNotReady(v1alpha1.ReasonDegraded, web.String())
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded))

		b.changePhases(first, phase("second", inline("settings", configMap("settings", "fixed"))))
		Eventually(configMapNamed).WithArguments("settings").Should(haveMode("fixed"))

		web.release()
		b.awaitReady()
		Expect(b.history()).To(HaveLen(2))
	})

	It("an operator that starts while the API server is down waits for it", func() {
		cluster.whileOperatorIsDown(func() { cluster.proxy.SetDown(true) })
		awaitRefusals()
		Expect(cluster.operatorCrashed()).To(BeFalse())

		cluster.proxy.SetDown(false)
		install(inline("app", configMap("settings", "a")))
	})

	It("an operator that loses the API server catches up when it is back", func() {
		web, settings := deployment("web"), configMap("settings", "a")
		b := install(inline("app", web, settings))
		cluster.proxy.SetDown(true)
		web.delete()
		b.change(inline("app", web, configMap("settings", "b")))
		awaitRefusals()
		Expect(cluster.operatorCrashed()).To(BeFalse())

		cluster.proxy.SetDown(false)
		b.awaitReady()
		Expect(settings).To(haveMode("b"))
		Eventually(web).Should(exist())
	})
})
