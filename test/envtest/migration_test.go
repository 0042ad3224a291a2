package envtest_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

var _ = Describe("A migration", func() {
	DescribeTable("retires a stored version with every object intact, in one revision for each upgrade, going",
		func(releases ...string) {
			b := install(fromOwnTestdata("stored-version-removed/v1.yaml"))
			crd, ours := testdataCRD(), testdataWidget()
			theirs := ours.with(`{metadata: {name: theirs}, spec: {size: 7}}`)
			theirs.at("v1alpha1").store()
			ourUID, theirUID := ours.at("v1alpha1").uid(), theirs.at("v1alpha1").uid()

			for _, release := range releases {
				b.upgrade(fromOwnTestdata("stored-version-removed/" + release))
				Expect(crd).To(haveStoredVersions("v1"))
			}
			Expect(crd).To(haveVersions("v1"))
			Expect(ours).To(And(haveUID(ourUID), haveField(".spec.size", "1")))
			Expect(theirs).To(And(haveUID(theirUID), haveField(".spec.size", "7")))
			Expect(theirs.with(`spec: {size: 8}`).applyAs(someoneElse)).To(Succeed())
			Expect(b.outcomes()).To(And(HaveLen(1+len(releases)), HaveEach(v1alpha1.OutcomeSucceeded)))
			Expect(b.migrations()).To(BeEmpty())
			b.expectIdleReconcile()
			b.expectSilentRestart(ours)
		},
		Entry("straight to the release that drops it", "v3.yaml"),
		Entry("through a release that has both versions", "v2.yaml", "v3.yaml"),
	)

	It("leaves no field manager on a version that goes, so that everyone can go on applying", func() {
		b := install(fromOwnTestdata("stale-managedfields-version/v1.yaml"))
		labelled := ownTestdata("stale-managedfields-version/other-manager.yaml")[0]
		labelled.store()

		b.upgrade(fromOwnTestdata("stale-managedfields-version/v2.yaml"))
		first := labelled.at("v1")
		Expect(testdataCRD()).To(haveVersions("v1"))
		Expect(first).To(And(haveField(".spec.size", "2"), haveLabel("team", "blue"), haveManager(someoneElse)))
		Expect(first).NotTo(haveFieldThat(".metadata.managedFields[*].apiVersion", mention("v1alpha1")))
		b.expectIdleReconcile()

		first.with(`metadata: {labels: null}`).store()
		Expect(first).To(haveLabel("team", ""), "the label was still its manager's to remove")
	})

	It("repairs an object whose field managers name a version that went long ago", func() {
		b := install(inline("app", widgetsIn(storedVersion("v1", sized), servedVersion("v1alpha1", sized)), widget("ours")))
		labelled := widget("ours").with(`{metadata: {labels: {team: blue}}, spec: null}`)
		labelled.at("v1alpha1").store()
		cluster.whileOperatorIsDown(func() {
			widgetsWith(sized).write()
			Eventually(labelled.applyAs).WithArguments("latecomer").Should(MatchError(mention("invalid group/version")))
			b.change(inline("app", widgetsWith(sized), widget("ours").with(`spec: {size: 2}`)))
		})
		b.awaitReady()
		Expect(widget("ours")).To(And(haveField(".spec.size", "2"), haveLabel("team", "blue"), haveManager(someoneElse)))
	})

	It("waits for the last phase behind an interim CRD, shows its progress, and comes before pruning and success", func() {
		dropped, web, theirs := configMap("dropped", "a"), deployment("web"), widget("theirs")
		b := install(inline("app", widgetsWith(sized), dropped))
		theirs.store()
		web.hold()
		b.changePhases(phase("main", inline("app", widgetsIn(storedVersion("v2", sized)))), phase("last", inline("web", web)))

		b.awaitWaitingFor(web.String())
		Expect(b.status().Phases[0].State).To(Equal(v1alpha1.PhaseReady))
		Expect(widgetCRD()).To(And(haveVersions("v1", "v2"), haveStoredVersions("v1", "v2")))
		steadily(b.migrations).Should(HaveExactElements(v1alpha1.MigrationStatus{CRD: widgetCRD().name(), Stage: "Pending"}))
		Expect(writtenPaths()).NotTo(ContainElement(HaveSuffix("/" + theirs.name())))

		versions := b.record()
		forgetRequests()
		web.release()
		b.awaitReady()
		Expect(widgetCRD()).To(haveVersions("v2"))
		expectInOrder(writtenPaths(), theirs.at("v2"), widgetCRD(), dropped)

		var stages, messages []string
		for _, version := range versions() {
			var seen v1alpha1.PlatformBundle
			Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(version.Object, &seen)).To(Succeed())
			if len(seen.Status.Migrations) > 0 {
				Expect(seen.Status.History[0].Outcome).To(Equal(v1alpha1.OutcomeProgressing))
				stages = append(stages, seen.Status.Migrations[0].Stage)
				messages = append(messages, meta.FindStatusCondition(seen.Status.Conditions, v1alpha1.ConditionReady).Message)
			}
		}
		Expect(stages).To(ContainElement("Settling"))
		Expect(messages).To(ContainElement(And(HavePrefix("migrating:"), mention(widgetCRD().name()))))
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
	})

	It("of 5,000 objects resumes after a crash in the middle, and loses none of the writes made meanwhile", longest, func() {
		const total = 5000
		useNewCluster()
		b := install(inline("app", widgetsIn(storedVersion("v1", sized), servedVersion("v2", sized))))
		numbered := func(i int) object { return widget(fmt.Sprintf("w%04d", i)) }
		numbered(0).store()
		sizes := map[string]int64{numbered(0).name(): 1}
		var names []string
		for i := 1; i < total; i++ {
			name := fmt.Sprintf("w%04d", i)
			names, sizes[name] = append(names, name), 1
		}
		numbered(0).storeCopies(names)

		// The stride takes the writer all over the collection, ahead of the migration and behind it.
		turn := 1
		stopWriting := repeatedly(2*polling, func() {
			turn++
			// However long the migration takes, the collection keeps about its size.
			if o := numbered(turn * 37 % total).at("v2"); turn%5 == 0 && turn < total/4 {
				o.delete()
				delete(sizes, o.name())
			} else {
				o.with(`spec: {size: %d}`, turn).store()
				sizes[o.name()] = int64(turn)
			}
		})
		b.change(inline("app", widgetsIn(storedVersion("v2", sized))))
		Eventually(b.migrations, 2*patience).Should(HaveExactElements(And(
			HaveField("Stage", "Rewriting"), HaveField("Done", BeNumerically(">", total/3)), HaveField("Total", BeNumerically("~", total, total/10)),
		)))
		Eventually(cluster.proxy.CutAfter(25)).Should(BeClosed())
		cluster.killOperator()
		Expect(widgetCRD()).To(And(haveVersions("v1", "v2"), haveStoredVersions("v1", "v2")))

		forgetRequests()
		cluster.restore()
		Eventually(b.isReady, 2*patience, 10*polling).Should(BeTrue())
		stopWriting()
		rewrites := slices.DeleteFunc(objectWrites(), func(r apiproxy.Request) bool {
			// The slower the machine, the more of its writes lose to the other writer, and are sent again.
			return !strings.Contains(r.Path, "/widgets/") || r.Status == http.StatusConflict
		})
		Expect(len(rewrites)).To(BeNumerically("<", total*3/4), "it goes on from where it was")
		Expect(widgetCRD()).To(And(haveVersions("v2"), haveStoredVersions("v2")))
		Expect(b.history()).To(HaveLen(2))

		// With v1 gone, a single object that is still stored in it fails the list.
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(widget("any").at("v2").manifest.GroupVersionKind())
		Eventually(cluster.List).WithArguments(ctx, list).Should(Succeed())
		found := map[string]int64{}
		for _, o := range list.Items {
			found[o.GetName()], _, _ = unstructured.NestedInt64(o.Object, "spec", "size")
		}
		Expect(len(found)).To(And(Equal(len(sizes)), BeNumerically("<", total)), "what was deleted stays deleted")
		maps.DeleteFunc(sizes, func(name string, size int64) bool { return found[name] == size })
		Expect(sizes).To(BeEmpty(), "the writes that were lost")
	})

	DescribeTable("carries an object of each kind through an upgrade of Gateway API", long,
		func(from, to, storedAs string, kinds ...string) {
			useNewCluster()
			b := install(gatewayAPIAt(from))
			objects := slices.DeleteFunc(testdataObjects("gateway-api/objects.yaml"), func(o object) bool {
				return !slices.Contains(kinds, o.manifest.GetKind())
			})
			Expect(objects).To(HaveLen(len(kinds)))
			var before []*unstructured.Unstructured
			for _, o := range objects {
				o.store()
				before = append(before, o.live())
			}

			b.upgrade(gatewayAPIAt(to))
			for i, o := range objects {
				Expect(o.at("v1beta1")).To(haveUID(string(before[i].GetUID())))
				Expect(o.at("v1beta1").live().Object["spec"]).To(Equal(before[i].Object["spec"]))
				Expect(o.at("v1beta1").with(`metadata: {labels: {still: writable}}`).applyAs(someoneElse)).To(Succeed())
				kind := o.manifest.GroupVersionKind().GroupKind()
				crd := crdNamed(must(cluster.RESTMapper().RESTMapping(kind)).Resource.GroupResource().String())
				Expect(crd).NotTo(haveFieldThat(".spec.versions[*].name", mention("v1alpha2")))
				Expect(crd).To(haveStoredVersions(must(crd.field(".spec.versions[?(@.storage==true)].name"))))
			}
			Expect(crdNamed("httproutes.gateway.networking.k8s.io")).To(haveStoredVersions(storedAs))
			Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))
			b.expectIdleReconcile()
		},
		Entry("from v0.5.1 to v1.0.0", "v0.5.1", "v1.0.0", "v1beta1", "GatewayClass", "Gateway", "HTTPRoute"),
		Entry("from v0.6.2 to v1.6.1", "v0.6.2", "v1.6.1", "v1", "GatewayClass", "Gateway", "HTTPRoute", "ReferenceGrant"),
	)

	It("of capsule's Tenants is refused to v0.1.0, and goes to v0.1.1 through a webhook that a later phase brings", func() {
		const system = "capsule-system"
		useNewCluster()
		redirectConversions()
		release := func(version string) v1alpha1.Phase {
			return phase("crds", fromCorpus("tenants", "capsule-tenant-crd-"+version+".yaml"))
		}
		crd := crdNamed("tenants.capsule.clastix.io")
		oil := objectNamed("capsule.clastix.io/v1alpha1", "Tenant", "oil").with(`spec: {owner: {kind: User, name: alice}}`)
		b := installPhases(release("v0.0.5"))
		oil.store()

		forgetRequests()
		b.changePhases(release("v0.1.0"))
		b.awaitRefusal(crd, "spec.owner ", oil.String())
		Expect(objectWrites()).To(BeEmpty())

		backend, controller := service("capsule-webhook-service").in(system), deployment("capsule").in(system)
		secret := secretNamed("capsule-tls").in(system)
		controller.hold()
		b.changeSpec(v1alpha1.PlatformBundleSpec{
			Phases:       []v1alpha1.Phase{release("v0.1.1"), phase("controller", inNamespace(system, inline("capsule", backend, controller)))},
			Certificates: []v1alpha1.Certificate{{Name: "capsule", Namespace: system, SecretName: secret.name(), Service: backend.name()}},
		})
		b.awaitWaitingFor(controller.String())
		Expect(b.migrations()).To(HaveExactElements(HaveField("Stage", "Pending")))
		controller.release()
		b.awaitWaitingFor("migrating:", crd.name(), "conversion webhook")

		serveConversion(backend, secret, convertTenant)
		b.awaitReady()
		Expect(crd).To(haveStoredVersions("v1beta1"))
		Expect(oil).To(haveField(".spec.owner.name", "alice"))
		Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeSucceeded))

		// Without the webhook's Service, only what is stored as v1beta1 can be read as v1beta1.
		b.uninstall()
		Expect(backend).To(beGone())
		Expect(oil.at("v1beta1")).To(haveField(".spec.owners", `[{"kind":"User","name":"alice"}]`))
	})
})

// convertTenant moves between the one owner of v1alpha1 and the list of v1beta1.
func convertTenant(tenant object) object {
	spec := tenant.manifest.Object["spec"].(map[string]any)
	if owners, listed := spec["owners"].([]any); listed {
		spec["owner"] = owners[0]
		return tenant.with(`spec: {owners: null}`)
	}
	spec["owners"] = []any{spec["owner"]}
	return tenant.with(`spec: {owner: null}`)
}
