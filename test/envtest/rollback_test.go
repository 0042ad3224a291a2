package envtest_test

import (
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("Rolling back", func() {
	const automatically = `{onFailure: Rollback, interval: 1s}`
	settings := func() object { return configMapNamed("settings") }
	good := func(mode string) v1alpha1.Component { return inline("app", configMap("settings", mode)) }
	// The server refuses this Deployment, after the settings have been applied.
	refused := func() object { return deployment("refused").with(`spec: {replicas: -1}`) }
	bad := func() v1alpha1.Component { return inline("app", configMap("settings", "bad"), refused()) }
	revision := func(cause v1alpha1.Cause, outcome v1alpha1.Outcome) gomegatypes.GomegaMatcher {
		return And(HaveField("Cause", cause), HaveField("Outcome", outcome))
	}
	installed := revision(v1alpha1.CauseInstall, v1alpha1.OutcomeSucceeded)
	wentBack := revision(v1alpha1.CauseRollback, v1alpha1.OutcomeSucceeded)
	request := func(b bundle) {
		GinkgoHelper()
		token := uniqueName("token")
		b.patch(`metadata: {annotations: {%s: %s}}`, v1alpha1.RollbackAnnotation, token)
		Eventually(b.object).Should(haveField(".status.lastHandledRollback", token))
	}

	It("restores the last success when a revision fails, and stays there until the spec changes", func() {
		dropped, added, setup := configMap("dropped", "a"), configMap("added", "a"), job("setup")
		b := installWithOptions(automatically, inline("app", configMap("settings", "a"), dropped))
		uid := dropped.uid()
		setup.hold()
		b.change(inline("app", configMap("settings", "bad"), added, setup))
		setup.exceedBackoffLimit()

		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(b.history()).To(HaveExactElements(
			wentBack, revision(v1alpha1.CauseSpecChanged, v1alpha1.OutcomeRolledBack), installed))
		Expect(b.history()[1].Reason).To(Equal(v1alpha1.ReasonObjectFailed))
		Expect(settings()).To(haveMode("a"))
		Expect(dropped).To(haveUID(uid))
		Expect([]object{added, setup}).To(HaveEach(beGone()))

		forgetRequests()
		steadily(writes).Should(BeEmpty())
		b.expectSilentRestart(settings())

		b.upgrade(good("fixed"))
		Expect(settings()).To(haveMode("fixed"))
	})

	It("follows a phase that times out, and a requested reconcile tries the revision again", func() {
		web := deployment("web")
		b := installWithOptions(automatically, good("a"))
		web.hold()
		slow := phase("main", inline("app", configMap("settings", "b"), web))
		slow.Timeout = &metav1.Duration{Duration: 3 * time.Second}
		b.changePhases(slow)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(settings()).To(haveMode("a"))

		slow.Timeout = nil // That is no new revision, and spares the second try a race with the clock.
		b.changePhases(slow)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		web.release()
		b.reconcile()
		b.awaitReady()
		Expect(settings()).To(haveMode("b"))
		Expect(b.history()[0]).To(revision(v1alpha1.CauseRetry, v1alpha1.OutcomeSucceeded))
	})

	It("ends when the source has new content", func() {
		server := newServer()
		publish := func(c v1alpha1.Component) string { return server.Put("/app.yaml", []byte(c.Source.Inline)) }
		b := installWithOptions(automatically, fromURL("app", publish(good("a"))))
		publish(bad())
		b.awaitStalled(v1alpha1.ReasonRolledBack)

		publish(good("fixed"))
		b.awaitReady()
		Expect(settings()).To(haveMode("fixed"))
	})

	It("undoes a success on request, from stored state, with the target's rollback hooks and random values", func() {
		server, jobs := newServer(), startJobLog()
		dir := chartDir(reporting("randAlphaNum 24") + "---\n" + manifests(
			job("before-{{ .Values.mode }}").asHook("pre-rollback"), job("after-{{ .Values.mode }}").asHook("post-rollback"),
			job("upgrade").asHook("pre-upgrade"),
		))
		Expect(server.AddDir(dir)).To(Succeed())
		chart := fromRepository("app", server.URL, filepath.Base(dir), "1.0.0")
		b := install(inMode("a", chart))
		drawn := must(report().field(".data.mode"))
		b.upgrade(inMode("b", chart))
		Expect(report()).NotTo(haveMode(drawn))

		cluster.whileOperatorIsDown(server.Close)
		request(b)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(report()).To(haveMode(drawn))
		Expect(jobs.started()).To(HaveExactElements("upgrade", "before-a", "after-a"))
		Expect(b.history()).To(HaveExactElements(
			wentBack, revision(v1alpha1.CauseSpecChanged, v1alpha1.OutcomeSucceeded), installed))
	})

	It("waits for a request by default, and leaves CRDs as they were applied", func() {
		crd := func(version string) v1alpha1.Component {
			return inline("crds", widgetCRD().with(`metadata: {labels: {version: %s}}`, version))
		}
		b := install(crd("old"), good("a"))
		b.change(crd("new"), bad())
		b.awaitStalled(v1alpha1.ReasonObjectRejected)
		steadily(settings).Should(haveMode("bad"))

		request(b)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(settings()).To(haveMode("a"))
		Expect(widgetCRD()).To(haveLabel("version", "new"))
	})

	It("leaves a failed first install as it is, and answers a request with a warning", func() {
		b := submitWithOptions(automatically, bad())
		b.awaitStalled(v1alpha1.ReasonObjectRejected, refused().String())
		request(b)
		Eventually(b.warnings).Should(MatchRegexp(`(?i)roll ?back`))
		b.awaitStalled(v1alpha1.ReasonObjectRejected)
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeFailed))
		Expect(settings()).To(haveMode("bad"))
	})

	It("is not set off by a success that degrades later", func() {
		web := deployment("web")
		b := installWithOptions(automatically, good("a"))
		b.upgrade(inline("app", configMap("settings", "b"), web))
		web.hold()
		b.awaitNotReady(v1alpha1.ReasonDegraded)
		steadily(b.history).Should(HaveLen(2))
	})
})
