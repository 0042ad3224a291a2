package envtest_test

import (
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/manager"
)

var _ = Describe("A writer that is out of date", func() {
	// Only the first edition has the object "first", and only the later ones "later".
	edition := func(mode string) v1alpha1.Component {
		extra := configMap("later", "a")
		if mode == "one" {
			extra = configMap("first", "a")
		}
		return inMode(mode, chartOfObjects(extra, job("migrate").asHook("pre-install,pre-upgrade")))
	}
	restoreState := func(b bundle, backup []corev1.Secret) {
		GinkgoHelper()
		b.loseState()
		for _, stored := range backup {
			stored.ObjectMeta = metav1.ObjectMeta{Namespace: stored.Namespace, Name: stored.Name, Labels: stored.Labels}
			Expect(cluster.Create(ctx, &stored)).To(Succeed())
		}
	}

	It("takes nothing back with state from a backup, and runs no hook again", func() {
		jobs := startJobLog()
		b := install(edition("one"))
		backup := b.stateSecrets()
		b.upgrade(edition("two"))
		b.upgrade(edition("three"))
		history := b.history()
		Expect(jobs.started()).To(HaveLen(3))
		versions := report().record()

		cluster.whileOperatorIsDown(func() { restoreState(b, backup) })
		b.reconcile()
		b.awaitReady()
		Expect(versions()).To(HaveEach(HaveField("Object", HaveKeyWithValue("data", HaveKeyWithValue("mode", "three")))))
		Expect(configMapNamed("first")).To(beGone())
		Expect(jobs.started()).To(BeEmpty())
		Expect(b.history()).To(Equal(history))

		b.uninstall()
		Expect(configMapNamed("later")).To(beGone())
	})

	DescribeTable("writes nothing when it wakes up after another has upgraded the bundle",
		func(awaitDecision func(), flags ...string) {
			cluster.runOperatorWith(flags...)
			b := install(edition("one"))
			frozen := cluster.operator
			DeferCleanup(frozen.Kill)
			Expect(syscall.Kill(frozen.PID(), syscall.SIGSTOP)).To(Succeed())
			flags = append(flags, "--namespace", operatorNamespace, "--allow-loopback-sources")
			cluster.operator = must(manager.Start(managerBinary, must(cluster.plane.Kubeconfig()), cluster.log, flags...))
			b.upgrade(edition("two"))
			history := b.history()

			forgetRequests() // Only the frozen one goes through the proxy.
			Expect(syscall.Kill(frozen.PID(), syscall.SIGCONT)).To(Succeed())
			Eventually(requestsOtherThanWatches).ShouldNot(BeEmpty())
			awaitDecision()
			Expect(writesOutsideElection()).To(BeEmpty())
			Expect(configMapNamed("first")).To(beGone())
			Expect(b.history()).To(Equal(history))
		},
		Entry("as a deposed leader", func() {
			// Its metrics begin anew when it starts again as a standby.
			Eventually(readOperatorWork).Should(HaveField("Passes", 0))
		}, "--leader-elect", "--leader-elect-lease-duration=4s"),
		Entry("with no election", func() { awaitLook(func() {}) }),
	)

	It("starts again when etcd is restored under it, and creates nothing that the restored state lacks", func() {
		useNewCluster()
		snapshot := filepath.Join(GinkgoT().TempDir(), "etcd")
		b := install(inline("app", configMap("settings", "one")))
		Expect(cluster.plane.Snapshot(snapshot)).To(Succeed())
		b.upgrade(inline("app", configMap("settings", "two"), configMap("later", "a")))

		Expect(cluster.plane.Restore(snapshot)).To(Succeed())
		Eventually(cluster.operatorLog).Should(mention("restored to an earlier time"))
		b.reconcile()
		b.awaitReady()
		Expect(b.history()).To(HaveLen(1))
		Expect(configMapNamed("later")).To(beGone())

		configMapNamed("settings").patch(`data: {mode: edited}`)
		Eventually(configMapNamed).WithArguments("settings").Should(haveMode("one"))
	})
})

// writesOutsideElection leaves out the Lease, and its Events. Those of bundles are in another namespace.
func writesOutsideElection() []string {
	return slices.DeleteFunc(pathsOf(cluster.proxy.Writes()), func(path string) bool {
		return strings.HasPrefix(path, "/apis/coordination.k8s.io/") ||
			path == "/api/v1/namespaces/"+operatorNamespace+"/events"
	})
}
