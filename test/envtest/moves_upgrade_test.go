package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A chart that comes from another bundle", func() {
	var (
		one          bundle
		stays, chart v1alpha1.Component
		jobs         jobLog
	)
	handovers := func() (found []string) {
		var list corev1.SecretList
		Expect(cluster.List(ctx, &list, client.MatchingLabels{"platformbundle.io/state": "handover"})).To(Succeed())
		for _, stored := range list.Items {
			found = append(found, string(stored.Data["handover.json"]))
		}
		return found
	}
	BeforeEach(func() {
		jobs = startJobLog()
		stays = inline("stays", configMap("stays", "a"))
		chart = fromTemplate("app", reporting("print .Values.mode .Release.Revision")+"---\n"+
			manifests(job("setup").asHook("pre-install"), job("migrate").asHook("pre-upgrade")))
		one = install(stays, inMode("a", chart))
		one.upgrade(stays, inMode("b", chart))
		Expect(jobs.started()).To(HaveExactElements("setup", "migrate"))
	})

	DescribeTableSubtree("continues its release", func(move func(to v1alpha1.Component) bundle) {
		It("and runs no hook if it is the same", func() {
			move(inMode("b", chart)).awaitReady()
			Expect(report()).To(haveMode("b2"))
			Expect(jobs.started()).To(BeEmpty())
		})

		It("and runs its upgrade hooks if it has changed", func() {
			two := move(inMode("c", chart))
			two.awaitReady()
			Expect(report()).To(And(haveMode("c3"), belongTo(two)))
			Expect(jobs.started()).To(HaveExactElements("migrate"))
			Expect(handovers()).NotTo(ContainElement(ContainSubstring(ownNamespace().name() + "/app")))
		})
	},
		Entry("in one commit", func(to v1alpha1.Component) bundle {
			two := submit(to)
			two.awaitWaitingFor("waits for a handover")
			one.upgrade(stays)
			return two
		}),
		Entry("after it was orphaned", func(to v1alpha1.Component) bundle {
			one.upgrade(stays, withOptions(inMode("b", chart), `deletionPolicy: Orphan`))
			one.upgrade(stays)
			return submit(to)
		}),
	)

	It("is upgraded after its bundle was orphaned and the operator has restarted", func() {
		one.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		Expect(handovers()).To(ContainElement(ContainSubstring(ownNamespace().name() + "/app")))
		cluster.whileOperatorIsDown(func() {})
		install(inMode("c", chart))
		Expect(report()).To(haveMode("c3"))
		Expect(jobs.started()).To(HaveExactElements("migrate"))
	})

	It("is installed anew if what was orphaned has been deleted", func() {
		one.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		report().delete()
		install(inMode("c", chart))
		Expect(report()).To(haveMode("c1"))
		Expect(jobs.started()).To(HaveExactElements("setup"))
	})

	It("leaves a handover only for as long as its objects exist", func() {
		orphan := func(name string) {
			install(fromTemplate(name, manifests(configMap(name, "a")))).uninstallWith(v1alpha1.DeletionPolicyOrphan)
		}
		handoverOf := func(name string) OmegaMatcher {
			return ContainElement(ContainSubstring(ownNamespace().name() + "/" + name))
		}
		orphan("deleted")
		orphan("running")
		Expect(handovers()).To(handoverOf("deleted"))
		configMapNamed("deleted").delete()
		one.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		Expect(handovers()).To(And(handoverOf("running"), handoverOf("app"), Not(handoverOf("deleted"))))
	})

	It("repeats no upgrade that its stuck phase has already made", func() {
		gate := deployment("gate")
		gate.hold()
		one.change(stays, inMode("c", chart), inline("gate", gate))
		Eventually(one.status).Should(HaveField("Phases", ContainElement(HaveField("Components",
			ContainElement(And(HaveField("ReleaseRevision", int32(3)), HaveField("HooksPending", false)))))))
		Expect(jobs.started()).To(HaveExactElements("migrate"))

		two := submit(inMode("c", chart))
		two.awaitWaitingFor("waits for a handover")
		one.change(stays, inline("gate", gate))
		two.awaitReady()
		Expect(report()).To(And(haveMode("c3"), belongTo(two)))
		Expect(jobs.started()).To(BeEmpty())
	})

	It("is upgraded in a trade, though its new version has fewer objects", func() {
		traded := inline("traded", configMap("traded", "a"))
		larger := fromTemplate("app", reporting(".Values.mode")+"---\n"+manifests(configMap("dropped", "a")))
		one.upgrade(stays, inMode("b", larger))
		two := install(traded)
		one.change(stays, traded)
		two.change(inMode("c", chart))
		two.awaitReady()
		one.awaitReady()
		Expect(report()).To(haveMode("c4"))
		Expect(jobs.started()).To(HaveExactElements("migrate"))
		Expect(configMapNamed("dropped")).To(beGone())
	})

	It("runs its hooks if a rollback brings it back after it was removed", func() {
		one.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		two := install(stays, inMode("b", chart))
		two.upgrade(stays)
		Expect(report()).To(beGone())
		two.patch(`metadata: {annotations: {%s: now}}`, v1alpha1.RollbackAnnotation)
		two.awaitStalled(v1alpha1.ReasonRolledBack)
		Eventually(report).Should(haveMode("b2"))
		Expect(jobs.started()).To(HaveExactElements("migrate"))
	})

	It("is planned with its upgrade hooks", func() {
		specOf := func(c v1alpha1.Component) v1alpha1.PlatformBundleSpec {
			return v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", c)}}
		}
		files := bundleText(one.name(), specOf(stays)) + "\n---\n" + bundleText("second-half", specOf(inMode("c", chart)))
		shown := kubectlBundle("plan", "-f", "-", "--operator-namespace", operatorNamespace).reading(files).run()
		Expect(shown.stdout + shown.stderr).To(And(mention("pre-upgrade", "migrate", "c3"), Not(mention("pre-install"))))
	})
})
