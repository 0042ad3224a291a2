package fleet_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

var _ = Describe("A fleet that has an operator", func() {
	It("installs the hub's image in a bare member, with the rights that join gives, and upgrades it with the hub", func() {
		const home, name = hub.OperatorNamespace, "platformbundle-operator"
		bare := startBareCluster("bare")
		DeferCleanup(hubCluster.crashOperator)
		runHubAs := func(image string) {
			GinkgoT().Setenv("PLATFORMBUNDLE_IMAGE", image)
			hubCluster.crashOperator()
		}
		deployment := func() (d appsv1.Deployment, err error) {
			err = bare.Get(ctx, client.ObjectKey{Namespace: home, Name: name}, &d)
			return d, err
		}
		runImage := func(image string) OmegaMatcher {
			return HaveField("Spec.Template.Spec.Containers", ConsistOf(HaveField("Image", image)))
		}
		status := func() v1alpha1.PlatformFleetStatus {
			var fleet v1alpha1.PlatformFleet
			Expect(hubCluster.Get(ctx, client.ObjectKey{Name: namespace}, &fleet)).To(Succeed())
			return fleet.Status
		}
		beReadyAt := func(revision int) OmegaMatcher {
			return And(HaveField("History", HaveLen(revision)), Satisfy(func(s v1alpha1.PlatformFleetStatus) bool {
				return meta.IsStatusConditionTrue(s.Conditions, v1alpha1.ConditionReady)
			}))
		}
		runHubAs("example.com/operator:v1")
		login := hubCluster.create(
			`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login}, stringData: {a: old}}`, namespace)
		fleet := hubCluster.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: %[1]s},
			spec: {clusters: {namespace: %[1]s}, copy: [{kind: Secret, name: login, toNamespace: %s}],
			operator: {values: {replicas: 1}},
			bundle: {phases: [{name: a, components: [{name: a, namespace: default,
				source: {inline: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"}}]}]}}}`, namespace, home)

		By("refusing values that the chart does not have")
		Eventually(status).Should(HaveField("Conditions", ContainElement(
			HaveField("Message", And(ContainSubstring("spec.operator.values"), ContainSubstring("'replicas'"))))))
		hubCluster.patch(fleet, `spec: {operator: {values: {replicas: null, replicaCount: 1}}}`)

		By("writing the bundle only once the operator has rolled out")
		bare.Workloads.Hold(home, name)
		admin := administratorOf(bare)
		admin.run("join bare --member-context bare")
		Eventually(func() (record v1alpha1.PlatformFleetMember, err error) {
			err = hubCluster.Get(ctx, client.ObjectKey{Name: namespace + ".bare"}, &record)
			return record, err
		}).Should(HaveField("Status.Message", ContainSubstring("Deployment "+home+"/"+name)))
		Expect(deployment()).To(runImage("example.com/operator:v1"))
		Eventually(bare.bundles).Should(BeEmpty())
		bare.startOperator() // It stands in for the Deployment's Pod.
		bare.Workloads.Release(home, name)
		Eventually(status).Should(beReadyAt(1))
		Expect(bare.Get(ctx, client.ObjectKey{Namespace: "default", Name: "settings"}, &corev1.ConfigMap{})).To(Succeed())

		By("leaving the operator alone through a restart of the hub and a revision")
		generation := must(deployment()).Generation
		hubCluster.crashOperator()
		hubCluster.patch(login, `stringData: {a: new}`)
		Eventually(status).Should(beReadyAt(2))
		Expect(deployment()).To(HaveField("Generation", generation))

		By("upgrading it in a revision of its own, and taking that back")
		before := must(bare.fleetBundle()).Generation
		runHubAs("example.com/operator:v2")
		Eventually(status).Should(beReadyAt(3))
		Expect(bare.fleetBundle()).To(HaveField("Status.ObservedGeneration", before+1), "an earlier Ready proves nothing")
		Expect(deployment()).To(runImage("example.com/operator:v2"))
		hubCluster.patch(fleet, `metadata: {annotations: {%s: once}}`, v1alpha1.RollbackAnnotation)
		Eventually(deployment).Should(runImage("example.com/operator:v1"))

		By("keeping all of it when the member leaves")
		admin.run("leave bare")
		Eventually(status).Should(HaveField("Stages", ConsistOf(HaveField("Total", BeZero()))))
		Expect(bare.bundles()).To(ConsistOf(HaveField("DeletionTimestamp", BeNil())))
		Expect(deployment()).To(HaveField("DeletionTimestamp", BeNil()))
	})
})
