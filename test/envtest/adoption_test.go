package envtest_test

import (
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = DescribeTableSubtree("Adopting a release", func(helm helmCLI) {
	const chart, release = "testdata/adoptable", "shop"
	var (
		app                v1alpha1.Component
		web, login, legacy object
	)
	record := func(revision string) object {
		return ownObject("v1", "Secret", "sh.helm.release.v1."+release+".v"+revision)
	}
	expectUpgradeHooksOnly := func() {
		GinkgoHelper()
		Expect([]object{job("pre-upgrade"), job("post-upgrade")}).To(HaveEach(exist()))
		Expect([]object{job("pre-install"), job("post-install")}).To(HaveEach(beGone()))
	}

	BeforeEach(func() {
		app = fromChartDir("app", chart)
		app.ReleaseName = release
		web, login, legacy = deployment("web"), ownObject("v1", "Secret", "login"), configMapNamed("legacy")
		helm.install(app, chart)
		helm.run(namespace, "upgrade", release, chart)
		for _, hook := range []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"} {
			Expect(cluster.Delete(ctx, job(hook).manifest, client.PropagationPolicy("Background"))).To(Succeed())
		}
	})

	It("is refused until it is asked for, and then changes no pod, password or certificate, and runs no hook", func() {
		unchanged := And(haveUID(web.uid()), haveField(".spec", must(web.field(".spec"))))
		generated := must(login.field(".data"))
		b := submit(app)
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, "Helm release", release, "adopt: true")
		Expect(objectWrites()).To(BeEmpty())

		b.upgrade(adopting(app))
		Expect(web).To(And(unchanged, belongTo(b)))
		Expect(login).To(And(haveField(".data", generated), belongTo(b)))
		Expect(report()).To(haveMode("upgrade 2"))
		Expect(pathsOfJobsWritten()).To(BeEmpty())
		Expect(web).NotTo(Or(haveManager("helm"), haveFieldThat(".metadata", ContainSubstring("meta.helm.sh"))))
		Expect(web).To(haveLabel("app.kubernetes.io/managed-by", ""))

		By("staying the same once `adopt` is taken away")
		b.upgrade(app)
		b.expectSilentRestart(report())
		Expect(web).To(unchanged)
		Expect(login).To(haveField(".data", generated))

		By("removing, in its next upgrade, a field and an object that Helm had made")
		b.upgrade(withValues(app, "legacy: false"))
		Expect(report()).To(And(haveMode("upgrade 3"), haveField(".data.legacy", "")))
		Expect(legacy).To(beGone())
		expectUpgradeHooksOnly()
	})

	It("is an upgrade of it if the values differ, and prunes what only the old release had", func() {
		uid := web.uid()
		b := install(adopting(withValues(app, "legacy: false")))
		Expect(web).To(And(haveUID(uid), belongTo(b)))
		Expect(report()).To(And(haveMode("upgrade 3"), haveField(".data.legacy", "")))
		expectUpgradeHooksOnly()
		Expect(legacy).To(beGone())
	})

	It("first hides it, and no other, from Helm, and gives the command that brings it back", func() {
		helm.run(namespace, "install", "neighbour", chartDir(manifests(configMap("neighbour", "a"))))
		b := install(adopting(app))
		Expect(writtenPaths()[:2]).To(ConsistOf(record("1").path(), record("2").path()))
		Expect(helm.releases(namespace)).To(ConsistOf("neighbour"))
		output, err := helm.try(namespace, "uninstall", release)
		Expect(err).To(HaveOccurred())
		Expect(output).To(mention("not found"))
		Expect(web).To(survive())

		command := regexp.MustCompile("kubectl ([^`]*label [^`]*owner=helm[^`]*)").FindStringSubmatch(b.warnings())
		Expect(command).NotTo(BeNil(), "a command in %q", b.warnings())
		b.reconcile()
		Eventually(b.warnings).ShouldNot(mention("is retired"), "the warning is not for ever")
		b.uninstallWith(v1alpha1.DeletionPolicyOrphan)
		kubectl(strings.Fields(command[1])...)
		Expect(helm.releases(namespace)).To(ConsistOf("neighbour", release))
		Expect(helm.run(namespace, "history", release)).To(mention("superseded", "deployed"))
	})
},
	Entry("of Helm 3", helm3),
	Entry("of Helm 4", helm4),
)

var _ = Describe("Adopting a release with an upgrade", func() {
	var (
		app     v1alpha1.Component
		old     object
		oldRole object
	)
	// installOld has Helm install objects that app does not render, beside old and oldRole.
	installOld := func(dropped ...object) {
		GinkgoHelper()
		old = deployment("old")
		oldRole = objectNamed("rbac.authorization.k8s.io/v1", "ClusterRole", uniqueName("old"))
		chart := chartDir(manifests(configMap("stays", "a")) + "\n{{ if .Values.old }}\n---\n" +
			manifests(append(dropped, old, oldRole)...) + "\n{{ end }}\n")
		app = adopting(fromChartDir("app", chart))
		helm3.install(withValues(app, "old: true"), chart)
	}

	It("prunes as planned, but not what is kept, holds data, or has become another's", func() {
		kept, data := marked(configMap("kept", "a"), "helm.sh/resource-policy: keep"), claim()
		rehomed, moved, taken := configMap("rehomed", "a"), configMap("moved", "a"), configMap("taken", "a")
		installOld(kept, data, rehomed, moved, taken)
		rehomed.patch(`metadata: {annotations: {meta.helm.sh/release-name: other}}`)
		gate := deployment("gate")
		gate.hold()
		other := submitPhases(phase("first", inline("gate", gate)), phase("second", adopting(inline("taken", taken))))
		other.awaitWaitingFor("gate")
		uid := moved.uid()

		b, spec := newBundle(), specOfComponents(app, adopting(inline("moved", moved)))
		Expect(b.planFor(1, spec).Changes).To(ContainElements(planned("prune", old), planned("prune", oldRole),
			planned("keep", kept), planned("keep", data), planned("keep", rehomed), planned("keep", taken)))
		b.submit(spec)
		b.awaitReady()
		Expect([]object{old, oldRole}).To(HaveEach(beGone()))
		Expect([]object{kept, data, rehomed, taken}).To(HaveEach(survive()))
		Expect(moved).To(And(haveUID(uid), belongTo(b)))
		Expect(b.warnings()).To(mention(kept.String(), data.String(), rehomed.String()))
		Expect(b.history()[0]).To(HaveField("Deleted", BeEquivalentTo(2)))

		By("pruning once, and not at a later revision")
		kept.patch(`metadata: {annotations: {helm.sh/resource-policy: null}}`)
		b.upgrade(app, inline("moved", configMap("moved", "b")))
		Expect(kept).To(survive())
		gate.release()
		other.awaitReady()
	})

	It("prunes nothing if it is rolled back, and prunes when it is tried again", func() {
		installOld()
		base, setup := inline("base", configMap("base", "a")), job("setup")
		b := installWithOptions(`{onFailure: Rollback}`, base)
		setup.hold()
		b.change(base, app, inline("setup", setup))
		setup.exceedBackoffLimit()
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Eventually(b.outcomes).Should(HaveExactElements(
			v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeRolledBack, v1alpha1.OutcomeSucceeded))
		Expect([]object{old, oldRole}).To(HaveEach(survive()))

		b.upgrade(base, app)
		Expect([]object{old, oldRole}).To(HaveEach(beGone()))
		Expect(b.status().Phases[0].Components[1].ReleaseRevision).To(BeEquivalentTo(2), "it is still an upgrade")
	})

	DescribeTable("prunes nothing if it is given up after its hook has failed", func(end func(bundle)) {
		migrate := job("migrate")
		migrate.hold()
		installOld()
		failing := adopting(fromTemplate("app", manifests(configMap("stays", "a"), migrate.asHook("pre-upgrade"))))
		b := submit(failing)
		migrate.exceedBackoffLimit()
		b.awaitStalled(v1alpha1.ReasonHookFailed)
		end(b)
		Expect([]object{old, oldRole}).To(HaveEach(survive()))
	},
		Entry("as the bundle is deleted", bundle.uninstall),
		Entry("as the component is removed", func(b bundle) { b.upgrade(inline("base", configMap("base", "a"))) }),
	)

	It("counts on from the bundle's revision when the component is renamed later", func() {
		installOld()
		b := install(app)
		b.upgrade(withValues(app, "a: 1"))
		b.upgrade(withOptions(withValues(app, "a: 2"), `{name: renamed, releaseName: app}`))
		Expect(b.firstComponent().ReleaseRevision).To(BeEquivalentTo(4))
	})

	DescribeTable("leaves the release whole if its turn never comes", func(end func(bundle)) {
		installOld()
		gate := deployment("gate")
		gate.hold()
		b := submitPhases(phase("first", inline("gate", gate)), phase("second", app))
		b.awaitWaitingFor("gate")
		end(b)
		Expect([]object{old, oldRole}).To(HaveEach(survive()))
		Expect(helm3.releases(namespace)).To(ConsistOf("app"))
	},
		Entry("as the bundle is deleted", bundle.uninstall),
		Entry("as the component is removed", func(b bundle) { b.upgrade(inline("base", configMap("base", "a"))) }),
	)
})

var _ = Describe("Adopting objects", func() {
	DescribeTable("restarts nothing, and lets later removals work", func(manager string, flags ...string) {
		web := deployment("web").with(`spec: {minReadySeconds: 5}`)
		ownNamespace().create()
		kubectl(append([]string{"apply", "--filename", fileHolding(manifests(web))}, flags...)...)
		web.patch(`metadata: {labels: {team: blue}}`)
		unchanged := And(haveUID(web.uid()), haveField(".spec.template", must(web.field(".spec.template"))))
		b := submit(inline("app", web))
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, web.String(), manager, "adopt: true")
		Expect(objectWrites()).To(BeEmpty())

		b.upgrade(adopting(inline("app", web)))
		Expect(web).To(And(unchanged, belongTo(b), Not(haveManager(manager))))
		b.expectIdleReconcile()

		b.upgrade(inline("app", deployment("web")))
		Expect(web).To(And(unchanged, haveField(".spec.minReadySeconds", ""), haveLabel("team", "blue")))

		b.uninstall()
		Expect(web).To(beGone())
	},
		Entry("after kubectl apply", "kubectl-client-side-apply"),
		Entry("after kubectl apply --server-side", "kubectl", "--server-side"),
	)

	It("removes what only client-side apply had set, and leaves other managers' fields", func() {
		settings := configMapNamed("settings").in("demo-23")
		kubectl("apply", "--filename", "testdata/client-side-leftovers/before.yaml")
		settings.patch(`data: {theirs: c}`)
		uid := settings.uid()

		b := install(adopting(fromTestdata("app", "client-side-leftovers/v1.yaml")))
		Expect(settings).To(And(haveUID(uid), haveField(".data", `{"keep":"a","theirs":"c"}`), haveManager(someoneElse)))
		Expect(settings.live().GetAnnotations()).To(BeEmpty())
		b.expectIdleReconcile()
	})

	It("keeps kapp's labels in a workload's selector and pod template for good, and drops the rest of its bookkeeping", func() {
		const (
			app         = `kapp.k14s.io/app: "1700000000"`
			association = `kapp.k14s.io/association: v1.0123456789abcdef`
		)
		web, front := deployment("web"), service("web")
		ownNamespace().create()
		for _, o := range []object{
			web.with(`spec: {selector: {matchLabels: {%s}}, template: {metadata: {labels: {%[1]s, %s}}}}`, app, association),
			front.with(`spec: {selector: {%s}}`, app),
		} {
			o = o.with(`metadata: {labels: {%s, %s}, annotations: {kapp.k14s.io/identity: v1, kapp.k14s.io/original: "{}"}}`,
				app, association)
			Expect(cluster.Create(ctx, o.manifest, client.FieldOwner("kapp"))).To(Succeed())
		}
		template := must(web.field(".spec.template"))
		samePods := And(haveUID(web.uid()), haveField(".spec.template.metadata", must(web.field(".spec.template.metadata"))))

		b := install(adopting(inline("app", web, front)))
		Expect(web).To(And(samePods, haveField(".spec.template", template)))
		Expect([]object{web, front}).To(HaveEach(And(
			belongTo(b), Not(haveFieldThat(".metadata['labels','annotations']", ContainSubstring("kapp.k14s.io"))),
		)))
		b.expectSilentRestart(front)

		b.upgrade(inline("app",
			web.with(`spec: {template: {spec: {containers: [{name: main, image: "registry.example.com/app:2"}]}}}`),
			front.with(`spec: {ports: [{port: 8443}]}`),
		))
		Expect(web).To(And(samePods, haveField(".spec.template.spec.containers[0].image", "registry.example.com/app:2")))
		// With kapp's label, the Service would lose its pods if the Deployment were ever created again.
		Expect(front).To(And(haveField(".spec.selector", `{"app":"web"}`), haveField(".spec.ports[*].port", "8443")))
	})

	It("runs no install hook of a chart whose workload runs with no Helm release, as under Argo CD", func() {
		ownNamespace().create()
		web := deployment("web").createOutside()
		hook := marked(job("setup"), "helm.sh/hook: pre-install")
		b := install(adopting(fromTemplate("app", manifests(web, hook))))
		Expect(web).To(belongTo(b))
		Expect(pathsOfJobsWritten()).To(BeEmpty())
	})

	It("is asked for by each component on its own", func() {
		wanted, other := configMap("wanted", "a"), configMap("other", "a")
		ownNamespace().create()
		wanted.create()
		other.create()
		b := submit(adopting(inline("adopting", wanted)), inline("plain", other))
		b.awaitStalled(v1alpha1.ReasonOwnershipConflict, other.String())
		Expect(objectWrites()).To(BeEmpty())
	})

	It("never takes another bundle's", func() {
		settings := configMap("settings", "first")
		first := install(inline("app", settings))
		forgetRequests()
		second := submit(adopting(inline("app", configMap("settings", "second"))))
		second.awaitStalled(v1alpha1.ReasonOwnershipConflict, settings.String(), first.name())
		second.uninstall()
		Expect(objectWrites()).To(BeEmpty())
	})
})
