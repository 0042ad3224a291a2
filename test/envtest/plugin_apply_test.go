package envtest_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

var _ = Describe("kubectl bundle apply", func() {
	It("follows a rollout in plain lines, through a lost connection, until it is Ready", func() {
		proxy := must(apiproxy.Start(cluster.config))
		DeferCleanup(proxy.Close)
		b, web := newBundle(), deployment("web")
		web.hold()
		session := b.applyCall(inline("app", web)).plus("--kubeconfig", fileHolding(string(proxy.Kubeconfig()))).start()
		Eventually(session).Should(gbytes.Say("PlatformBundle %s created", b.name()))
		Eventually(session).Should(gbytes.Say("phase main, component app: 1/2 ready; %s", web))

		proxy.SetDown(true)
		Eventually(session).Should(gbytes.Say("Trying to reconnect"))
		web.release()
		b.awaitReady()
		proxy.SetDown(false)
		Eventually(session).Should(gexec.Exit(0))
		Expect(session).To(gbytes.Say("Ready: revision 1 is ready"))
		Expect(string(session.Out.Contents())).NotTo(ContainSubstring("\x1b"))
	})

	It("takes neither the Ready of an earlier spec, nor that of earlier values, for its own", func() {
		b, chart := newBundle(), fromTemplate("app", reporting(".Values.mode"))
		file := func(values string, components ...v1alpha1.Component) string {
			source := valuesConfigMap("values", values)
			return b.declaring(append(components, withValuesFrom(chart, source)), source, ownNamespace())
		}
		kubectlBundle("apply", "-f", file("mode: one")).output()
		Expect(kubectlBundle("apply", "-f", file("mode: one")).output()).To(mention("/values unchanged", b.name()+" unchanged", "Ready"))

		for _, changed := range []string{file("mode: two"), file("mode: two", inline("more", configMap("more", "a")))} {
			var session *gexec.Session
			cluster.whileOperatorIsDown(func() {
				session = kubectlBundle("apply", "-f", changed).startWaiting()
				Eventually(session).Should(gbytes.Say("Pending: waiting for the operator"))
				Expect(string(session.Out.Contents())).NotTo(ContainSubstring("Ready"))
			})
			Eventually(session).Should(gexec.Exit(0))
			Expect(report()).To(haveMode("two"))
		}
		Expect(configMapNamed("more")).To(exist())
	})

	It("gives the cause of a stall and what to do, also while a dependent bundle waits", func() {
		b, dependent := newBundle(), newBundle()
		waiting := fileHolding(dependent.declaration(v1alpha1.PlatformBundleSpec{
			DependsOn: []v1alpha1.Dependency{{Name: b.name()}}, Phases: []v1alpha1.Phase{phase("main", inline("app", configMap("a", "a")))},
		}))
		result := b.applyCall(fromConfigMap("app", configMapNamed("absent"))).plus("-f", waiting).exitsWith(1)
		Expect(result.stdout).To(mention("Stalled (ReferenceMissing)", namespace+"/absent", "What to do: Create", "DependencyNotReady"))
		Expect(result.stderr).To(mention(b.name() + " is stalled"))
	})

	It("can leave at once, tells a timeout from a failure, and says when the operator is missing", func() {
		b, web := newBundle(), deployment("web")
		web.hold()
		call := b.applyCall(inline("app", web))
		cluster.whileOperatorIsDown(func() {
			Expect(call.plus("--wait=false").output()).To(Equal("PlatformBundle " + b.name() + " created\n"))
			Expect(kubectlBundle("status", b.name()).output()).To(mention("operator has not answered", "no Deployment", "Pending"))
		})
		b.awaitWaitingFor(web.String())
		Expect(call.plus("--timeout=5s").exitsWith(3).stderr).To(mention("timed out after 5s", "status "+b.name()+" --watch"))
	})

	It("changes nothing if a bundle is invalid, and names the field", func() {
		b := newBundle()
		file := b.declaring([]v1alpha1.Component{inline("Capital", configMap("a", "a"))}, ownNamespace())
		Expect(kubectlBundle("apply", "-f", file).exitsWith(2).stderr).To(mention(file+" line", "spec.phases[0].components[0].name"))
		Expect([]object{ownNamespace(), b.object}).To(HaveEach(beGone()))
	})

	It("changes nothing if another object is invalid, and quotes no Secret", func() {
		ownNamespace().create()
		b, values := newBundle(), configMap("values", "a")
		file := b.declaring([]v1alpha1.Component{inline("app", configMap("a", "a"))}, values, secretNamed("login").with(`stringData: {pin: 12345678}`))
		Expect(kubectlBundle("apply", "-f", file).exitsWith(2).stderr).To(And(mention("/login: .stringData.pin", "quotes"), Not(mention("12345678"))))
		Expect([]object{values, b.object}).To(HaveEach(beGone()))
	})

	It("removes what client-side apply had declared, and takes another manager's field only if forced", func() {
		b, kept, dropped := newBundle(), inline("kept", configMap("kept", "a")), inline("dropped", configMap("dropped", "a"))
		kubectl("apply", "--validate=false", "-f", b.declaring([]v1alpha1.Component{kept, dropped}))
		b.awaitReady()
		b.applyCall(kept).output()
		Expect(configMapNamed("dropped")).To(beGone())

		b.upgrade(inline("kept", configMap("kept", "b")))
		Expect(b.applyCall(kept).exitsWith(2).stderr).To(mention(someoneElse, "--force-conflicts"))
		b.applyCall(kept).plus("--force-conflicts").output()
		Expect(configMapNamed("kept")).To(haveMode("a"))
	})

	It("draws a tree on a terminal, honours NO_COLOR, and gives the cursor back after Ctrl-C", func() {
		b, web := newBundle(), deployment("web")
		web.hold()
		terminal := b.applyCall(inline("app", web)).withEnv("NO_COLOR=1").onTerminal()
		Eventually(terminal.output).Should(gbytes.Say(`└─ . app .* 1/2\s+\S+ +%s`, web))
		terminal.press("\x03")
		Eventually(terminal.exited).Should(Receive(Equal(130)))
		Expect(terminal.output).To(gbytes.Say(`\x1b\[\?25hinterrupted; the operator goes on`))
		Expect(string(terminal.output.Contents())).NotTo(MatchRegexp(`\x1b\[\d+m`))

		web.release()
		b.awaitReady()
		terminal = kubectlBundle("status", b.name()).onTerminal()
		Eventually(terminal.exited).Should(Receive(BeZero()))
		Expect(terminal.output).To(gbytes.Say(`\x1b\[32mReady`))
	})
})

var _ = Describe("kubectl bundle", func() {
	It("prints status and history as data, watches until the bundle is gone, and completes its name", func() {
		b := install(inline("app", configMap("a", "one")))
		var status struct {
			Name, State string
			Status      v1alpha1.PlatformBundleStatus
		}
		Expect(json.Unmarshal([]byte(kubectlBundle("status", b.name(), "-o", "json").output()), &status)).To(Succeed())
		Expect(status).To(And(HaveField("Name", b.name()), HaveField("State", "Ready"), HaveField("Status", b.status())))
		Expect(kubectlBundle("history", b.name(), "-o", "json").output()).To(MatchJSON(must(json.Marshal(b.history()))))
		Expect(kubectlBundle("history", b.name()).output()).To(MatchRegexp(`\n1 +Succeeded +Install .* \+2 `))
		Expect(kubectlBundle("status", "absent").exitsWith(2).stderr).To(mention("no bundle absent", b.name()))

		link := filepath.Join(GinkgoT().TempDir(), "kubectl_complete-bundle")
		Expect(os.Symlink(must(pluginBinary()), link)).To(Succeed())
		offered := must(exec.Command(link, "rollback", "--kubeconfig", cluster.kubeconfig, "bun").Output())
		Expect(strings.Split(string(offered), "\n")).To(ContainElement(b.name() + "\tReady"))

		session := kubectlBundle("status", b.name(), "--watch", "-o", "yaml").start()
		Eventually(session).Should(gbytes.Say("revision 1 is ready"))
		b.upgrade(inline("app", configMap("a", "two")))
		Eventually(session).Should(gbytes.Say("(?s)\n---\n.*revision 2 is ready"))
		b.uninstall()
		Eventually(session).Should(gexec.Exit(0))
	})

	It("finds the operator's version, and says so if it has no ready Pod", func() {
		operator := deployment("operator").with(`
metadata: {labels: {app.kubernetes.io/name: platformbundle-operator}}
spec: {template: {spec: {containers: [{name: main, image: "registry.example.com:5000/operator:v1.2.3"}]}}}`)
		Expect(kubectlBundle("version").output()).To(mention("Plugin:", "Operator: unknown"))
		ownNamespace().create()
		operator.hold()
		operator.create()
		DeferCleanup(operator.delete)
		Expect(kubectlBundle("version").output()).To(mention("Operator: v1.2.3 (Deployment " + namespace + "/operator"))
		cluster.whileOperatorIsDown(func() {
			b := submit(inline("app", configMap("a", "a")))
			Expect(kubectlBundle("status", b.name()).output()).To(mention("no ready Pod", "-n "+namespace+" deployment/operator"))
		})
	})
})
