package envtest_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("What is not the bundle's to destroy", func() {
	const orphan = `deletionPolicy: Orphan`
	refused := func() object { return deployment("refused").with(`spec: {replicas: -1}`) }
	wiping := func(objects ...object) v1alpha1.Component {
		return chartOfObjects(append(objects, job("wipe").asHook("pre-delete"))...)
	}

	It("outlives the rollback of the revision that adopted it", func() {
		settings, theirs := configMap("settings", "a"), configMap("theirs", "a")
		b := installWithOptions(`{onFailure: Rollback}`, inline("base", settings))
		theirs.create()
		uid := theirs.uid()

		b.change(inline("base", settings), adopting(inline("adopted", theirs, refused())))
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		Expect(theirs).To(And(haveUID(uid), belongTo(b)))
		Expect(b.warnings()).To(mention(theirs.String(), "left in place"))
	})

	It("is orphaned on a new Orphan policy, even after its stored render is lost", func() {
		settings := configMap("settings", "a")
		b := install(inline("app", settings))
		cluster.whileOperatorIsDown(func() {
			for _, stored := range b.stateSecrets() {
				if stored.Name != b.stateHead().name() {
					Expect(cluster.Delete(ctx, &stored)).To(Succeed())
				}
			}
			b.change(withOptions(inline("app", settings), orphan))
			b.delete()
		})
		Eventually(b.object).Should(beGone())
		Expect(settings).To(survive())
	})

	It("gets no delete hook if its turn to be adopted never came", func() {
		jobs, theirs, web := startJobLog(), configMap("theirs", "a"), deployment("web")
		ownNamespace().create()
		theirs.create()
		web.hold()
		b := submitPhases(phase("first", inline("web", web)), phase("second", adopting(wiping(theirs))))
		b.awaitWaitingFor(web.String())

		b.uninstall()
		Expect(theirs).To(survive())
		Expect(jobs.started()).To(BeEmpty())
	})

	It("is orphaned by a spec that could not be rendered", func() {
		jobs, settings := startJobLog(), configMap("settings", "a")
		chart := wiping(settings)
		b := install(chart)
		b.change(withOptions(chart, orphan), inlineText("broken", "not: [yaml"))
		b.awaitStalled(v1alpha1.ReasonManifestInvalid)

		b.uninstall()
		Expect(settings).To(survive())
		Expect(jobs.started()).To(BeEmpty())
	})

	It("keeps its random values on a move during which the operator restarts", func() {
		chart := fromTemplate("app", reporting("randAlphaNum 24"))
		from := install(withOptions(chart, orphan), inline("rest", configMap("rest", "a")))
		drawn := must(report().field(".data.mode"))
		from.upgrade(inline("rest", configMap("rest", "a")))

		var to bundle
		cluster.whileOperatorIsDown(func() { to = submit(chart) })
		to.awaitReady()
		Expect(report()).To(And(belongTo(to), haveMode(drawn)))
	})

	It("stays rolled back although the rollback restores the values that a later phase reads", func() {
		chart := fromTemplate("app", manifests(deployment("web"))+"\n---\n"+
			"{{ if .Values.bad }}\n"+manifests(refused())+"\n{{ end }}")
		phases := func(bad bool) []v1alpha1.Phase {
			values := valuesConfigMap("values", fmt.Sprint("bad: ", bad))
			return []v1alpha1.Phase{phase("first", inline("values", values)), phase("second", withValuesFrom(chart, values))}
		}
		b := submitSpec(v1alpha1.PlatformBundleSpec{Phases: phases(false), OnFailure: v1alpha1.FailurePolicyRollback})
		b.awaitReady()

		b.changePhases(phases(true)...)
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		steadily(b.history).Should(HaveLen(3))
	})

	It("keeps the size that an autoscaler gave it when it is recreated", func() {
		web := func(tier string) object {
			return deployment("web").with(`spec: {replicas: 1, selector: {matchLabels: {tier: %s}}, template: {metadata: {labels: {tier: %[1]s}}}}`, tier)
		}
		autoscaler := ownObject("autoscaling/v2", "HorizontalPodAutoscaler", "web").
			with(`spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 9}`)
		b := install(inline("app", web("a"), autoscaler))
		uid := web("a").uid()
		web("a").patchSubresource("scale", `spec: {replicas: 5}`)

		b.upgrade(withOptions(inline("app", web("b"), autoscaler), `recreate: true`))
		Expect(web("b")).To(And(Not(haveUID(uid)), haveField(".spec.replicas", "5")))
	})
})
