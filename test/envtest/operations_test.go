package envtest_test

import (
	"net/http"
	"os/exec"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/test/manager"
)

var _ = Describe("The operator's process", func() {
	const holder = ".spec.holderIdentity"

	It("prints the version that it starts with", func() {
		version := strings.TrimSpace(string(must(exec.Command(managerBinary, "--version").Output())))
		Expect(version).NotTo(BeEmpty())
		Eventually(cluster.operatorLog).Should(ContainSubstring(`"msg":"Starting","version":%q`, version))
	})

	DescribeTable("exits at once for a mistake that waiting would not fix", func(want string, flags ...string) {
		var output strings.Builder
		process := must(manager.Start(managerBinary, cluster.proxy.Kubeconfig(), &output, flags...))
		DeferCleanup(process.Kill)
		Eventually(process.Exited()).Should(BeClosed())
		Expect(process.Wait()).NotTo(Succeed())
		Expect(output.String()).To(ContainSubstring(want))
	},
		Entry("a value apart from its flag", "--flag=value", "--leader-elect", "false"),
		Entry("an impossible namespace", "--namespace", "--namespace=Platform"),
		Entry("a short lease", "at least 4s", "--leader-elect-lease-duration=1s"),
		Entry("a missing file of mirrors", "--source-mirrors", "--source-mirrors=testdata/missing"),
		Entry("a missing certificate", "--metrics-cert-path", "--metrics-cert-path=testdata/missing"),
	)

	It("logs a rollout as JSON, without its values", func() {
		offset := strings.LastIndex(cluster.operatorLog(), "\n") + 1
		b := install(inline("app", configMap("settings", "not-for-the-log")))
		about := func(message string) OmegaMatcher {
			return And(HaveKeyWithValue("msg", message), HaveKeyWithValue("bundle", b.name()))
		}
		Eventually(logEntriesSince).WithArguments(offset).Should(ContainElements(
			And(about("Revision started"), HaveKeyWithValue("revision", 1.0), HaveKeyWithValue("cause", "Install")),
			And(about("Phase changed"), HaveKeyWithValue("phase", "main"), HaveKeyWithValue("state", "Ready")),
			And(about("Revision finished"), HaveKeyWithValue("outcome", "Succeeded"), HaveKey("created")),
			And(about("Event"), HaveKeyWithValue("reason", "Succeeded")),
		))
		Expect(cluster.operatorLog()).NotTo(ContainSubstring("not-for-the-log"))
	})

	It("is alive but not ready until the API server answers, and stops cleanly meanwhile", func() {
		ports, offset := newReplicaPorts(), 0
		cluster.runOperatorWith(ports.flags("--leader-elect")...)
		cluster.whileOperatorIsDown(func() {
			cluster.proxy.SetDown(true)
			offset = len(cluster.operatorLog())
		})
		Eventually(func() string { return cluster.operatorLog()[offset:] }).Should(ContainSubstring("Waiting for the API server"))
		first := cluster.operator
		cluster.restartOperator()
		Expect(first.Wait()).To(Succeed())

		Eventually(ports.liveness).Should(Equal(http.StatusOK))
		awaitRefusals()
		Expect(ports.readiness()).To(Equal(http.StatusInternalServerError))
		cluster.proxy.SetDown(false)
		Eventually(ports.readiness).Should(Equal(http.StatusOK))
		install(inline("app", configMap("settings", "on")))
	})

	It("has a ready standby, which finishes the rollout of a leader that stops and gives up its lease", func() {
		cluster.runOperatorWith("--leader-elect")
		server := deployment("server")
		server.hold()
		b := submit(inline("app", server))
		b.awaitWaitingFor("server")

		ports, token := newReplicaPorts(), metricsReaderToken()
		standby := must(manager.Start(managerBinary, cluster.proxy.Kubeconfig(), cluster.log, ports.flags("--leader-elect")...))
		DeferCleanup(standby.Kill)
		Eventually(ports.readiness).Should(Equal(http.StatusOK))
		Eventually(ports.scrape).WithArguments(token).Should(And(
			exportSeries(`leader_election_master_status{name="platformbundle-operator"} 0`), HaveField("Body", Not(ContainSubstring(b.name())))))

		leader := cluster.operator
		cluster.operator = standby
		leader.Stop()
		Expect(leader.Wait()).To(Succeed())
		server.release()
		b.awaitReady()
		Expect(b.history()).To(HaveLen(1))
		Eventually(ports.scrape).WithArguments(token).Should(exportSeries(`platformbundle_condition{bundle="` + b.name()))

		cluster.whileOperatorIsDown(func() { Expect(operatorLease()).To(haveField(holder, "")) })
	})

	It("outlives an outage that costs it the lease, and leads again", func() {
		cluster.runOperatorWith("--leader-elect", "--leader-elect-lease-duration=4s")
		b := install(fromTemplate("app", reporting(`"first"`)))
		before, offset := must(operatorLease().field(holder)), len(cluster.operatorLog())

		cluster.proxy.SetDown(true)
		Eventually(func() string { return cluster.operatorLog()[offset:] }).Should(mention("The lease is lost", "Waiting for the API server"))
		cluster.proxy.SetDown(false)

		b.upgrade(fromTemplate("app", reporting(`"second"`)))
		Expect(operatorLease()).NotTo(haveField(holder, before))
		Expect(cluster.operatorCrashed()).To(BeFalse())
	})
})
