package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("After a loss of state, a chart's hooks", func() {
	var jobs jobLog
	BeforeEach(func() { jobs = startJobLog() })
	// Each Job is named after its event.
	hooks := func() []object {
		var all []object
		for _, event := range []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"} {
			all = append(all, job(event).asHook(event))
		}
		return all
	}
	bystander := func(template string) v1alpha1.Component {
		hook := job("bystander").asHook("pre-install,pre-upgrade").deletedOn("hook-succeeded")
		return fromTemplate("bystander", template+"\n"+manifests(configMap("bystander", "a"), hook))
	}
	loseOutput := func(b bundle) {
		output := b.stateLabel()
		output["platformbundle.io/state"] = "release"
		Expect(cluster.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(operatorNamespace), output)).To(Succeed())
	}

	DescribeTable("run once for what has changed meanwhile, and for nothing else",
		func(lose func(bundle)) {
			other := bystander("")
			b := install(chartOfObjects(hooks()...), other)
			Expect(jobs.started()).To(HaveLen(3))
			next := chartOfObjects(append(hooks(), configMap("added", "a"))...)
			for _, changed := range []v1alpha1.Component{next, inMode("b", next)} {
				cluster.whileOperatorIsDown(func() {
					lose(b)
					b.change(changed, other)
				})
				b.awaitReady()
				Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))
			}
			Expect(b.status().Phases[0].Components).To(HaveExactElements(
				HaveField("ReleaseRevision", int32(3)), HaveField("ReleaseRevision", int32(1))))
		},
		Entry("if all is lost", bundle.loseState),
		Entry("if the stored output is lost", loseOutput),
	)

	It("are those of an upgrade if values have changed and the spec has not", func() {
		values := valuesConfigMap("values", "mode: a")
		ownNamespace().create()
		values.create()
		b := install(withValuesFrom(fromTemplate("app",
			reporting("print .Values.mode .Release.IsUpgrade")+"---\n"+manifests(hooks()...)), values))
		Expect(jobs.started()).To(HaveLen(2))
		cluster.whileOperatorIsDown(func() {
			b.loseState()
			values.patch(`data: {values.yaml: "mode: b"}`)
		})
		Eventually(report).Should(haveMode("btrue"))
		Eventually(b.outcomes).Should(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
		Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))
	})

	It("follow a chart with values from a Secret, of which the status gives away nothing", func() {
		values := secret("values", "values.yaml", "mode: a")
		ownNamespace().create()
		values.create()
		chartOf := func(more ...object) v1alpha1.Component {
			template := reporting(".Values.mode") + "---\n" + manifests(append(hooks(), more...)...)
			return withValuesFrom(fromTemplate("app", template), values)
		}
		b := install(chartOf())
		installed := func() string { return b.status().Phases[0].Components[0].InstalledDigest }
		first := installed()
		for i, mode := range []string{"b", "a"} {
			values.patch(`stringData: {values.yaml: "mode: %s"}`, mode)
			Eventually(b.outcomes).Should(And(HaveLen(i+2), HaveEach(v1alpha1.OutcomeSucceeded)))
		}
		Expect(installed()).NotTo(BeElementOf(first, ""), "the same values give another digest")
		Expect(jobs.started()).To(HaveLen(6))

		cluster.whileOperatorIsDown(b.loseState)
		b.reconcile()
		b.awaitReady()
		Expect(jobs.started()).To(BeEmpty())

		next := chartOf(configMap("added", "a"))
		cluster.whileOperatorIsDown(func() {
			b.loseState()
			b.change(next)
		})
		b.awaitReady()
		Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))

		cluster.whileOperatorIsDown(func() {
			b.loseState()
			values.patch(`stringData: {values.yaml: "mode: c"}`)
		})
		Eventually(report).Should(haveMode("c"))
		Eventually(b.outcomes).Should(And(HaveLen(5), HaveEach(v1alpha1.OutcomeSucceeded)))
		Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))
	})

	It("are those of an upgrade for a chart that was left in place, and comes back changed", func() {
		chart, other := chartOfObjects(hooks()...), inline("other", configMap("other", "a"))
		b := install(chart, other)
		Expect(jobs.started()).To(HaveLen(2))
		cluster.whileOperatorIsDown(func() {
			loseOutput(b)
			b.change(other)
		})
		b.awaitReady()
		b.upgrade(inMode("b", chart), other)
		Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))
	})

	It("run if the rollout had yet to reach them", func() {
		gate, chart := deployment("gate"), chartOfObjects(hooks()...)
		b := installPhases(phase("first", inline("gate", configMap("gate", "a"))), phase("second", chart))
		Expect(jobs.started()).To(HaveLen(2))
		gate.hold()
		b.changePhases(phase("first", inline("gate", gate)), phase("second", inMode("b", chart)))
		b.awaitWaitingFor(gate.String())
		cluster.whileOperatorIsDown(b.loseState)
		gate.release()
		b.awaitReady()
		Expect(jobs.started()).To(HaveExactElements("pre-upgrade", "post-upgrade"))
	})

	DescribeTable("go on if an install had not finished them",
		func(lose func(bundle)) {
			web := deployment("web")
			web.hold()
			b := submit(chartOfObjects(append(hooks(), web)...))
			b.awaitWaitingFor(web.String())
			Expect(jobs.started()).To(HaveExactElements("pre-install"))
			cluster.whileOperatorIsDown(func() { lose(b) })
			web.release()
			b.awaitReady()
			Expect(jobs.started()).To(HaveExactElements("post-install"))
		},
		Entry("if all is lost", bundle.loseState),
		Entry("if the stored output is lost", loseOutput),
	)

	It("do not run for an unchanged chart that is rendered only when its phase starts", func() {
		b := installPhases(phase("first", inline("gate", configMap("gate", "a"))),
			phase("second", bystander(`# {{ len (lookup "v1" "Namespace" "" "absent") }}`)))
		Expect(jobs.started()).To(HaveLen(1))
		cluster.whileOperatorIsDown(b.loseState)
		b.reconcile()
		b.awaitReady()
		Expect(jobs.started()).To(BeEmpty())
	})
})

var _ = It("A chart that is renamed and changed at once is upgraded, with its hooks", func() {
	jobs := startJobLog()
	chart := fromTemplate("app", reporting("print .Values.mode .Release.Revision")+"---\n"+
		manifests(job("setup").asHook("pre-install"), job("migrate").asHook("pre-upgrade")))
	b := install(inMode("a", chart))
	b.upgrade(withOptions(inMode("b", chart), `{name: renamed, releaseName: app}`))
	Expect(jobs.started()).To(HaveExactElements("setup", "migrate"))
	Expect(report()).To(haveMode("b2"))
})

var _ = Describe("After a loss of state, a chart's render", func() {
	It("is again the manifest of the Helm release that was adopted", func() {
		chart := chartDir(reporting(".Capabilities.HelmVersion.Version"))
		app := fromChartDir("app", chart)
		helm4.install(app, chart)
		byHelm := haveMode(must(report().field(".data.mode")))
		b := install(adopting(app))
		cluster.whileOperatorIsDown(b.loseState)
		b.reconcile()
		b.awaitReady()
		Expect(report()).To(byHelm)
	})

	It("is the upgrade that was under way, and no further one", func() {
		web := deployment("web")
		chart := fromTemplate("app", reporting("print .Values.mode .Release.Revision")+"---\n"+
			"{{ if eq .Values.mode \"b\" }}\n"+manifests(web)+"\n{{ end }}")
		b := install(inMode("a", chart))
		web.hold()
		b.change(inMode("b", chart))
		b.awaitWaitingFor(web.String())
		cluster.whileOperatorIsDown(b.loseState)
		web.release()
		b.reconcile()
		b.awaitReady()
		Expect(report()).To(haveMode("b2"))
	})
})
