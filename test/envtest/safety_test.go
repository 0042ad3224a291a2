package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/manager"
)

var _ = Describe("A Job with a TTL", func() {
	var (
		b            bundle
		setup, later object
	)
	start := func(ttl int) {
		GinkgoHelper()
		setup, later = job("setup").with(`spec: {ttlSecondsAfterFinished: %d}`, ttl), configMap("later", "a")
		setup.hold()
		b = submitPhases(phase("first", inline("setup", setup)), phase("second", inline("later", later)))
		b.awaitWaitingFor(setup.String())
		Eventually(setup).Should(haveField(".status.active", "1"))
	}
	// expire stands in for the TTL controller.
	expire := func() {
		GinkgoHelper()
		Expect(cluster.Delete(ctx, setup.live(), client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
	}

	DescribeTable("is not taken for complete when it",
		func(vanish func()) {
			start(0)
			vanish()
			Eventually(setup).Should(belongTo(b))
			steadily(later).Should(beGone())

			setup.release()
			b.awaitReady()
		},
		Entry("is deleted while it runs", expire),
		Entry("loses its label while it runs", func() { setup.patch(`metadata: {labels: {%s: null}}`, v1alpha1.BundleLabel) }),
	)

	DescribeTable("is not run again once it has completed and expired, nor after a restart",
		func(ttl int, beforeExpiry func()) {
			start(ttl)
			setup.release()
			Eventually(setup).WithPolling(polling / 10).Should(haveField(".status.succeeded", "1"))
			beforeExpiry()
			expire()
			b.awaitReady()
			steadily(setup).Should(beGone())

			cluster.restartOperator()
			b.reconcile()
			steadily(setup).Should(beGone())
			b.awaitReady()
		},
		Entry("after the rollout", 60, func() { b.awaitReady() }),
		Entry("at once", 0, func() {}),
	)

	It("stalls the bundle if it failed, and runs again only on request", func() {
		start(0)
		setup.patchSubresource("status", `status: {active: 0, failed: 1, conditions: [
			{type: FailureTarget, status: "True", reason: DeadlineExceeded}, {type: Failed, status: "True", reason: DeadlineExceeded}]}`)
		expire()
		b.awaitStalled(v1alpha1.ReasonObjectFailed, setup.String(), "has expired")
		steadily(setup).Should(beGone())
		Expect(later).To(beGone())

		setup.release()
		b.reconcile()
		b.awaitReady()
	})
})

var _ = Describe("A Secret's value", func() {
	const value = "swordfish"

	DescribeTable("stays out of the status, Events and log, also after a reconcile and a restart",
		func(reason v1alpha1.Reason, quoting func() v1alpha1.Component) {
			ownNamespace().create()
			b := submit(quoting())
			for _, step := range []func(){func() {}, b.reconcile, func() { cluster.restartOperator(); b.reconcile() }} {
				step()
				b.awaitStalled(reason)
				steadily(b.object).ShouldNot(haveFieldThat(".status", ContainSubstring(value)))
			}
			Expect(b.events()).To(HaveEach(HaveField("Message", Not(ContainSubstring(value)))))
			Expect(cluster.operatorLog()).NotTo(ContainSubstring(value))
		},
		Entry("when it has several lines", v1alpha1.ReasonManifestInvalid, func() v1alpha1.Component {
			values := secret("values", "values.yaml", `key: "first line\n`+value+`-2\n`+value+`-3"`)
			values.create()
			return withValuesFrom(fromTemplate("app", `{apiVersion: v1, kind: ConfigMap, metadata: {name: x}, data: {{ quote .Values.key }} }`), values)
		}),
		Entry("when a chart looks it up", v1alpha1.ReasonObjectRejected, func() v1alpha1.Component {
			secret("existing", "key", value).create()
			// The server names the PriorityClass that it cannot find.
			return fromTemplate("app", `{apiVersion: v1, kind: Pod, metadata: {name: x}, spec: {containers: [{name: main, image: app}],
  priorityClassName: {{ (lookup "v1" "Secret" .Release.Namespace "existing").data.key | b64dec }} }}`)
		}),
	)
})

var _ = Describe("With its state in trouble, a bundle", func() {
	var (
		b                 bundle
		settings, dropped object
	)
	BeforeEach(func() {
		settings, dropped = configMap("settings", "a"), configMap("dropped", "a")
		b = install(inline("app", settings, dropped))
	})

	It("repairs drift while the state cannot be written, and adds nothing", func() {
		b.stateHead().patch(`immutable: true`)
		for range 3 {
			settings.delete()
			Eventually(settings).Should(exist())
		}
		b.awaitStalled(v1alpha1.ReasonStateUnwritable, operatorNamespace)

		added := configMap("added", "a")
		b.change(inline("app", settings, dropped, added))
		b.awaitStalled(v1alpha1.ReasonStateUnwritable)
		steadily(added).Should(beGone())

		b.stateHead().delete()
		b.awaitReady()
		Expect(added).To(exist())
	})

	It("warns that nothing was deleted if it is uninstalled with no state", func() {
		cluster.whileOperatorIsDown(func() {
			b.loseState()
			b.delete()
		})
		Eventually(b.object).Should(beGone())
		Expect(settings).To(survive())
		Expect(b.events()).To(ContainElement(And(
			HaveField("Type", corev1.EventTypeWarning), HaveField("Reason", "Uninstalled"),
			HaveField("Message", mention("state was lost", v1alpha1.BundleLabel+"="+b.name())),
		)))
	})

	It("prunes nothing if only the release is lost", func() {
		cluster.whileOperatorIsDown(func() {
			releases := b.stateLabel()
			releases["platformbundle.io/state"] = "release"
			Expect(cluster.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(operatorNamespace), releases)).To(Succeed())
			b.change(inline("app", settings))
		})
		b.awaitReady()
		Expect(dropped).To(survive())
		Expect(b.warnings()).To(mention(dropped.String(), "left in place"))
	})
})

var _ = Describe("An object that someone puts in place of the bundle's", func() {
	replace := func(ours, theirs object) (b bundle, uid string) {
		GinkgoHelper()
		b = install(inline("app", ours))
		cluster.whileOperatorIsDown(func() {
			ours.delete()
			Eventually(ours).Should(beGone())
			theirs.create()
			uid = theirs.uid()
		})
		return b, uid
	}

	It("is taken back while the bundle declares it", func() {
		theirs := configMap("settings", "theirs").with(`data: {extra: kept}`)
		b, uid := replace(configMap("settings", "ours"), theirs)
		Eventually(theirs).Should(And(haveMode("ours"), belongTo(b), haveUID(uid), haveField(".data.extra", "kept")))
		b.awaitReady()
	})

	DescribeTable("is left alone, even by a purge, if it may hold their data",
		func(declared func() object) {
			theirs := declared()
			b, uid := replace(theirs, theirs)
			b.awaitStalled(v1alpha1.ReasonOwnershipConflict, theirs.String())
			Expect(theirs).To(haveLabel(v1alpha1.BundleLabel, ""))

			b.uninstallWith(v1alpha1.DeletionPolicyPurge)
			Expect(theirs).To(And(survive(), haveUID(uid)))
		},
		Entry("a claim", func() object {
			ownNamespace().create() // A purge would delete a Namespace that the bundle created.
			return claim()
		}),
		Entry("a CRD", widgetCRD),
	)
})

var _ = Describe("The bundle's own custom resources", func() {
	It("are pruned in the upgrade that stops serving their version", func() {
		definition := func(servesV1 bool) object {
			return widgetCRD().with(`spec: {versions: [{name: v1, served: %t, storage: false, schema: %[2]s}, {name: v2, served: true, storage: true, schema: %[2]s}]}`,
				servesV1, `{openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`)
		}
		b := install(inline("app", definition(true), widget("dropped")))
		atV2 := ownObject(ownGroup()+"/v2", "Widget", "dropped")
		Eventually(atV2).Should(exist())

		b.upgrade(inline("app", definition(false)))
		Expect(atV2).To(beGone())
		Expect(b.history()[0]).To(haveCounts(0, 1, 1))
	})

	It("are purged last phase first", func() {
		early, late := widget("early"), withFinalizer(widget("late"))
		b := installPhases(phase("first", inline("early", widgetCRD(), early)), phase("second", inline("late", late)))
		DeferCleanup(late.releaseFinalizers)
		b.patch(`spec: {deletionPolicy: Purge}`)
		b.delete()
		b.awaitNotReady(v1alpha1.ReasonUninstalling, late.String())
		steadily(early).Should(survive())

		late.releaseFinalizers()
		Eventually(b.object).Should(beGone())
		Expect(widgetCRD()).To(beGone())
	})
})

var _ = It("A chart's stand-in for an object that an earlier phase has yet to make is no duplicate", func() {
	installPhases(phase("first", inline("real", configMap("report", "real"))), phase("second", fromTemplate("app",
		manifests(configMap("other", "a"))+"---\n"+
			`{{ if not (lookup "v1" "ConfigMap" .Release.Namespace "report") }}`+"\n"+reporting(`"stand-in"`)+"{{ end }}")))
	Expect(report()).To(haveMode("real"))
})

var _ = It("A leader is elected though the operator's namespace does not exist yet", func() {
	home := uniqueName("operator")
	cluster.whileOperatorIsDown(func() {
		candidate := must(manager.Start(managerBinary, cluster.proxy.Kubeconfig(), cluster.log, "--namespace", home, "--leader-elect"))
		defer candidate.Stop()
		install(inline("app", configMap("settings", "a"))).uninstall()
		Expect(objectNamed("coordination.k8s.io/v1", "Lease", home+"/platformbundle-operator")).To(exist())
	})
})
