package envtest_test

import (
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("kubectl bundle", func() {
	digits := func(plan *v1alpha1.PlanStatus) string { return strings.TrimPrefix(plan.Digest, "sha256:")[:12] }

	It("approves only the plan whose digest it is given", func() {
		b := newBundle()
		manual := b.declaration(v1alpha1.PlatformBundleSpec{
			Approval: v1alpha1.ApprovalManual, Phases: []v1alpha1.Phase{phase("main", inline("app", configMap("a", "one")))},
		})
		held := kubectlBundle("apply", "-f", "-").reading(manual).exitsWith(4)
		stale := b.status().Plan
		Expect(held.stdout).To(mention("create ConfigMap", "kubectl bundle approve "+b.name()+" "+digits(stale)))

		b.change(inline("app", configMap("a", "two")))
		plan := b.awaitPendingPlan(stale.Digest)
		approve := kubectlBundle("approve", b.name())
		Expect(approve.plus(stale.Digest).exitsWith(1).stderr).To(mention("nothing was approved", digits(plan)))
		Expect(approve.plus(digits(plan)[:3]).exitsWith(2).stderr).To(mention("at least 7"))
		Expect(approve.reading("y\n").exitsWith(2).stderr).To(mention("no terminal", digits(plan)))
		Expect(b.live().GetAnnotations()).NotTo(HaveKey(v1alpha1.ApproveAnnotation))

		Expect(approve.plus(digits(plan)[:7]).output()).To(mention("Approved plan "+digits(plan), "Ready"))
		Expect(configMapNamed("a")).To(haveMode("two"))
		Expect(approve.plus(digits(plan)).exitsWith(1).stderr).To(mention("no plan that waits"))
	})

	It("asks on a terminal, and approves nothing if the plan changes meanwhile", func() {
		b := submitWithOptions(`approval: Manual`, inline("app", configMap("a", "one")))
		ask := func(plan *v1alpha1.PlanStatus) pluginTerminal {
			terminal := kubectlBundle("approve", b.name()).onTerminal()
			Eventually(terminal.output).Should(gbytes.Say(`(?s)Plan %s.*create ConfigMap.*\[y/N\]`, digits(plan)))
			return terminal
		}
		answer := func(terminal pluginTerminal, keys string, status int) {
			GinkgoHelper()
			terminal.press(keys)
			Eventually(terminal.exited).Should(Receive(Equal(status)))
		}
		first := b.awaitPendingPlan("")
		answer(ask(first), "\n", 1)
		overtaken := ask(first)
		b.change(inline("app", configMap("a", "two")))
		second := b.awaitPendingPlan(first.Digest)
		answer(overtaken, "y\n", 1)
		Expect(b.live().GetAnnotations()).NotTo(HaveKey(v1alpha1.ApproveAnnotation))

		answer(ask(second), "y\n", 0)
		Expect(configMapNamed("a")).To(haveMode("two"))
	})

	It("rolls back, says why it cannot, and reconciles forward again", func() {
		b := install(inline("app", configMap("a", "one")))
		rollback, reconcile := kubectlBundle("rollback", b.name()), kubectlBundle("reconcile", b.name())
		Expect(rollback.exitsWith(1).stderr).To(mention("not rolled back", "no earlier revision"))
		Expect(reconcile.output()).To(mention("No new revision"))

		b.upgrade(inline("app", configMap("a", "two")))
		Expect(rollback.output()).To(mention("is rolled back, as revision 3"))
		Expect(configMapNamed("a")).To(haveMode("one"))
		Expect(rollback.exitsWith(1).stderr).To(mention("rolled back already"))

		Expect(reconcile.output()).To(mention("revision 4 is ready"))
		Expect(configMapNamed("a")).To(haveMode("two"))
	})

	It("suspends once the operator knows, leaves no request lying in wait, and resumes", func() {
		b := newBundle()
		b.applyCall(inline("app", configMap("a", "one"))).output()
		var session *gexec.Session
		cluster.whileOperatorIsDown(func() {
			session = kubectlBundle("suspend", b.name()).startWaiting()
			Expect(b.object).To(haveField(".spec.suspend", "true"))
		})
		Eventually(session).Should(gexec.Exit(0))
		Expect(b.verdict(Default).Reason).To(Equal(v1alpha1.ReasonSuspended))

		for _, command := range []string{"rollback", "reconcile"} {
			Expect(kubectlBundle(command, b.name()).exitsWith(2).stderr).To(mention("is suspended"))
		}
		Expect(b.live().GetAnnotations()).To(BeEmpty())
		Expect(b.applyCall(inline("app", configMap("a", "two"))).exitsWith(4).stdout).To(mention("kubectl bundle resume " + b.name()))
		Expect(configMapNamed("a")).To(haveMode("one"))

		Expect(kubectlBundle("resume", b.name()).output()).To(mention("revision 2 is ready"))
		Expect(configMapNamed("a")).To(haveMode("two"))
	})

	It("starts a rotation of a root, if there is one", func() {
		b := install(inline("app", configMap("a", "one")))
		rotate := kubectlBundle("rotate-ca", b.name())
		Expect(rotate.exitsWith(2).stderr).To(mention("no CA to rotate"))

		spec := hooks.spec()
		spec.Authority.Overlap = lasting(time.Hour)
		b.changeSpec(spec)
		b.awaitReady()
		Expect(rotate.output()).To(mention("is being rotated"))
		Expect(b.status().Authority.Stage).To(Equal(v1alpha1.StageTrusting))
		Expect(kubectlBundle("status", b.name()).output()).To(mention("the CA is Trusting", "Certificates: "+string(hooks)+": renewal"))
		Expect(rotate.output()).To(mention("under way"))
	})
})
