package envtest_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A change of a CRD", func() {
	clusterScoped := func() object { return widgetsWith(coloured).with(`spec: {scope: Cluster}`) }

	Context("whose objects users have made", func() {
		var (
			b      bundle
			theirs object
		)
		BeforeEach(func() {
			b, theirs = install(inline("app", widgetsWith(coloured))), redWidget("theirs")
			theirs.store()
			forgetRequests()
		})

		DescribeTable("stops the whole upgrade before any write, until the loss is accepted, if it",
			func(changed func() object, path string) {
				b.changePhases(phase("first", inline("settings", configMap("settings", "a"))), phase("main", inline("app", changed())))
				b.awaitRefusal(widgetCRD(), path, theirs.String())
				b.acceptDataLoss(crdNamed("others." + ownGroup()))
				b.awaitRefusal(widgetCRD(), path)
				Expect(objectWrites()).To(BeEmpty())

				before := must(widgetCRD().field(".spec"))
				b.acceptDataLoss(widgetCRD())
				b.awaitReady()
				Expect(widgetCRD()).NotTo(haveField(".spec", before))
				Expect(b.status().Warnings).To(ContainElements(mention(widgetCRD().String(), path), mention("spec.acceptDataLoss")))
			},
			Entry("drops a field in use", func() object { return widgetsWith(sized) }, "spec.colour"),
			Entry("gives a field a type that does not fit", func() object { return widgetsWith(sized + `, colour: {type: integer}`) }, "spec.colour"),
			Entry("moves to a version that lacks a field in use", func() object { return widgetsIn(storedVersion("v2", sized)) }, "spec.colour"),
			Entry("changes the scope", clusterScoped, "spec.scope"),
		)

		DescribeTable("that comes by itself is refused, until the entry is set again, if acceptDataLoss has served",
			func(first string) {
				source := configMapNamed("source")
				publish := func(crd object) { source.with(`data: {crd.yaml: %q}`, manifests(crd)).write() }
				ownNamespace().write()
				publish(widgetsWith(coloured))
				b.upgrade(fromConfigMap("app", source))
				b.acceptDataLoss(widgetCRD())
				b.awaitReady()
				publish(widgetsWith(first))
				b.awaitSourceChange()
				Expect(b.warnings()).To(mention("spec.acceptDataLoss", "used up"))

				cluster.whileOperatorIsDown(func() { publish(clusterScoped()) })
				b.awaitRefusal(widgetCRD(), "spec.scope", "used up")
				Expect(theirs).To(survive())

				b.patch(`spec: {acceptDataLoss: null}`)
				b.awaitRefusal(widgetCRD(), "by adding")
				b.acceptDataLoss(widgetCRD())
				b.awaitReady()
				Expect(widgetCRD()).To(haveField(".spec.scope", "Cluster"))
			},
			Entry("a loss", sized),
			Entry("a change that lost nothing", coloured+`, shape: {type: string}`),
		)

		It("is planned as accepted for a user who may not read the state", func() {
			viewer := newViewer()
			viewer.mayEverywhere("get, list, watch", ownGroup(), "widgets")
			next := specOfComponents(inline("app", widgetsWith(sized)))
			Expect(planAs(viewer, 2, b.planCall(next)).Faults).To(ConsistOf(HaveField("Reason", string(v1alpha1.ReasonUnsafeCRDChange))))

			b.acceptDataLoss(widgetCRD())
			b.awaitReady()
			next.AcceptDataLoss = []string{widgetCRD().name()}
			Expect(planAs(viewer, 1, b.planCall(next)).Warnings).To(ContainElement(mention("spec.colour")))
		})

		It("that someone made by hand is undone with a loss only once for each acceptance", func() {
			upgradeByHand := func() {
				cluster.whileOperatorIsDown(func() {
					widgetsWith(coloured + `, shape: {type: string}`).write()
					theirs.with(`spec: {shape: round}`).store()
				})
			}
			b.acceptDataLoss(widgetCRD())
			b.awaitReady()
			upgradeByHand()
			Eventually(b.warnings).Should(mention("used up"))
			Expect(widgetCRD()).NotTo(haveFieldThat(".spec.versions", mention("shape")))

			upgradeByHand()
			b.awaitRefusal(widgetCRD(), "spec.shape", "used up")
			Expect(theirs).To(haveField(".spec.shape", "round"))
		})

		DescribeTable("goes through with one write and no warning if it",
			func(changed func() object) {
				b.upgrade(inline("app", changed()))
				Expect(writtenPaths()).To(HaveExactElements(widgetCRD().path()))
				Expect(b.warnings()).To(BeEmpty())
				Expect(theirs).To(haveField(".spec", `{"colour":"red","size":1}`))
			},
			Entry("adds a field", func() object { return widgetsWith(coloured + `, shape: {type: string}`) }),
			Entry("adds a served version", func() object { return widgetsIn(storedVersion("v1", coloured), servedVersion("v2", coloured)) }),
			Entry("widens a type", func() object { return widgetsWith(`size: {type: number}, colour: {type: string}`) }),
			Entry("sets a bound that every object meets", func() object {
				return widgetsWith(`size: {type: integer, maximum: 5}, colour: {type: string}`)
			}),
		)

		It("goes through with a warning if it only tightens", func() {
			b.upgrade(inline("app", widgetsWith(sized+`, colour: {type: string, enum: [blue]}`)))
			Expect(b.status().Warnings).To(ContainElement(mention(widgetCRD().String(), "spec.colour", theirs.String())))
			Expect(theirs).To(haveField(".spec.colour", "red"))
		})

		It("goes through once no object uses the field that it drops", func() {
			b.change(inline("app", widgetsWith(sized)))
			b.awaitRefusal(widgetCRD(), "spec.colour")
			widget("theirs").store()
			b.reconcile()
			b.awaitReady()
			Expect(b.warnings()).To(BeEmpty())
		})

		It("is checked again just before it is written", func() {
			widget("theirs").store()
			web := deployment("web")
			web.hold()
			b.changePhases(phase("first", inline("web", web)), phase("main", inline("app", widgetsWith(sized))))
			b.awaitWaitingFor(web.String())
			theirs.store()
			web.release()

			b.awaitRefusal(widgetCRD(), "spec.colour", theirs.String())
			Expect(writesTo(widgetCRD())).To(BeEmpty())
		})

		It("that someone made by hand is undone only when that loses no data", func() {
			upgraded, round := widgetsWith(coloured+`, shape: {type: string}`), theirs.with(`spec: {shape: round}`)
			cluster.whileOperatorIsDown(func() {
				upgraded.write()
				round.store()
			})
			b.awaitRefusal(widgetCRD(), "spec.shape", theirs.String())
			Expect(objectWrites()).To(BeEmpty())

			theirs.store()
			b.reconcile()
			b.awaitReady()
			Expect(widgetCRD()).NotTo(haveFieldThat(".spec.versions", mention("shape")))
		})
	})

	Context("whose objects are the bundle's own", func() {
		var b bundle
		BeforeEach(func() { b = install(inline("app", widgetsWith(coloured), redWidget("ours"), redWidget("dropped"))) })

		It("may drop a field together with its uses", func() {
			b.upgrade(inline("app", widgetsWith(sized), widget("ours")))
			Expect(widget("ours")).To(haveField(".spec", `{"size":1}`))
			Expect(widget("dropped")).To(beGone())
			Expect(b.warnings()).To(BeEmpty())
		})

		It("may not drop a field that someone else has set in one of them", func() {
			redWidget("ours").store()
			b.change(inline("app", widgetsWith(sized), widget("ours")))
			b.awaitRefusal(widgetCRD(), "spec.colour", widget("ours").String())
		})

		It("brings them back in the new scope, once that is accepted", func() {
			uid, ours := widgetCRD().uid(), redWidget("ours").in("")
			b.acceptDataLoss(widgetCRD())
			b.upgrade(inline("app", clusterScoped(), ours))
			Expect(widgetCRD()).To(And(haveField(".spec.scope", "Cluster"), Not(haveUID(uid))))
			// The suite's client remembers the old scope.
			Expect(kubectl("get", widgetCRD().name(), "--output=jsonpath={.items[*].metadata.name} {.items[*].spec.colour}")).To(Equal("ours red"))
			b.expectIdleReconcile()
		})
	})

	Context("back to an older release", func() {
		var (
			b           bundle
			crd, theirs object
		)
		BeforeEach(func() {
			b = install(fromOwnTestdata("crd-downgrade/v1.yaml"))
			crd, theirs = testdataCRD(), ownTestdata("crd-downgrade/user-data.yaml")[0]
			theirs.store()
			forgetRequests()
		})

		It("is refused, so that a later write to an object loses nothing", func() {
			b.change(fromOwnTestdata("crd-downgrade/v2.yaml"))
			b.awaitRefusal(crd, "spec.colour", theirs.String())
			theirs.patch(`metadata: {labels: {team: blue}}`)

			b.upgrade(fromOwnTestdata("crd-downgrade/v1.yaml"))
			Expect(theirs).To(haveField(".spec.colour", "red"))
			Expect(objectWrites()).To(BeEmpty())
		})

		It("is not another bundle's to make, whatever loss that accepts", func() {
			other := submit(fromOwnTestdata("crd-downgrade/v2.yaml"))
			other.acceptDataLoss(crd)
			other.awaitStalled(v1alpha1.ReasonOwnershipConflict, crd.String(), b.name())
			Expect(objectWrites()).To(BeEmpty())
		})
	})
})

var _ = Describe("A CRD's conversion webhook", func() {
	var (
		b          bundle
		crd, first object
	)
	BeforeEach(func() {
		crd, first = ownTestdata("conversion-webhook-gone/v2.yaml")[1], testdataWidget().with(`spec: {size: 1}`)
		discardAfterwards(crd)
		b = install(fromOwnTestdata("conversion-webhook-gone/v1.yaml"))
	})

	It("is waited for, not switched off, while its Service is missing, and the upgrade can be taken back", func() {
		b.change(fromOwnTestdata("conversion-webhook-gone/v2.yaml"))
		b.awaitWaitingFor(crd.name(), "conversion webhook")
		steadily(crd).Should(And(convertByWebhook(), haveStoredVersions("v1alpha1", "v1")))

		b.upgrade(fromOwnTestdata("conversion-webhook-gone/v1.yaml"))
		Expect(crd).To(And(haveVersions("v1alpha1"), Not(convertByWebhook())))
		Expect(first.at("v1alpha1")).To(haveField(".spec.size", "1"))
	})

	Context("that runs", func() {
		BeforeEach(func() {
			crd = crd.with(`spec: {conversion: {webhook: {clientConfig: {service: {port: %s}}}}}`, standInPort)
		})
		bringUp := func(objects ...object) {
			GinkgoHelper()
			b.changeSpec(hooks.spec(objects...))
			hooks.serve()
		}

		It("is uninstalled after the objects that need it, and the CRD that is left without it is reported", func() {
			bringUp(crd, first)
			b.awaitReady()
			b.uninstall()
			expectInOrder(deletedPaths(), first, hooks.service())
			expectInOrder(deletedPaths(), first, hooks.workload())
			Expect(crd).To(convertByWebhook())
			Expect(b.events()).To(ContainElement(And(
				HaveField("Reason", string(v1alpha1.ReasonUninstalled)),
				HaveField("Message", mention(crd.String(), "conversion", hooks.service().String())),
			)))
		})

		It("is pruned after the objects that need it, and the CRD that is left without it is reported", func() {
			bringUp(crd, first)
			b.awaitReady()
			b.upgradeSpec(v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", inline("rest", configMap("settings", "a")))}})
			expectInOrder(deletedPaths(), first, hooks.service())
			Expect(crd).To(convertByWebhook())
			Expect(b.status().Warnings).To(ContainElement(mention(crd.String(), "conversion", hooks.service().String())))
		})

		It("cannot be dropped while objects need it", func() {
			bringUp(crd, first)
			b.awaitReady()
			forgetRequests()
			b.change(fromOwnTestdata("conversion-webhook-gone/v1.yaml"))
			b.awaitRefusal(crd, "spec.conversion", first.String())
			Expect(objectWrites()).To(BeEmpty())
			b.uninstall()
		})

		It("has what it makes of the objects checked before any is rewritten", func() {
			theirs := first.at("v1alpha1").with(`metadata: {name: theirs}`)
			theirs.store()
			bringUp(crd.with(`spec: {versions: [%s, %s]}`, servedVersion("v1alpha1", sized), storedVersion("v1", `count: {type: integer}`)))
			b.awaitRefusal(crd, "spec.size", theirs.String())
			Expect(writtenPaths()).NotTo(ContainElement(HaveSuffix("/" + theirs.name())))
			Expect(crd).To(haveStoredVersions("v1alpha1", "v1"))

			b.acceptDataLoss(crd)
			b.awaitReady()
			Expect(crd).To(haveStoredVersions("v1"))
			Expect(b.warnings()).To(mention("used up"))
			b.uninstall()
		})
	})
})
