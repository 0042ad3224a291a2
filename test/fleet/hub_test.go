package fleet_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

func (p platform) loseState() {
	GinkgoHelper()
	for _, secret := range must(p.stateSecrets()) {
		Expect(hubCluster.Delete(ctx, &secret)).To(Succeed())
	}
}

var _ = Describe("A hub", func() {
	It("writes nothing after a restart, and only its state when that is lost", func() {
		listWithCanary()
		hubCluster.create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: shared}, data: {a: b}}`, namespace)
		p := createPlatform(canaryFirst, `copy: [{kind: ConfigMap, name: shared}]`).await("Succeeded")
		hubCluster.KillOperator()
		forgetRequests()
		hubCluster.startOperator()
		for _, c := range members {
			Eventually(c.Proxy.Requests).Should(ContainElement(HaveField("Path", HaveSuffix("/configmaps/shared"))))
		}
		p.look()
		Eventually(hubWrites).Should(ConsistOf(ContainSubstring("/status "), ContainSubstring(".fleet ")),
			"both record the request")

		p.loseState()
		Eventually(p.stateSecrets).Should(HaveLen(2))
		hubCluster.KillOperator()
		p.loseState()
		Expect(hubCluster.DeleteAllOf(ctx, &v1alpha1.PlatformFleetMember{})).To(Succeed())
		hubCluster.startOperator()
		Eventually(p.records).Should(And(HaveLen(3), HaveEach(HaveField("Status.State", v1alpha1.MemberReady))))
		p.awaitRevision(1, "Succeeded")
		Expect(writesInMembers()).To(BeEmpty())
	})

	It("stores only the revisions that it may need", func() {
		alpha.list()
		p := createPlatform(`historyLimit: 3`).await("Succeeded")
		for _, version := range []string{"two", "three", "four"} {
			p.ship(version)
			p.await("Succeeded")
		}
		Expect(p.Status.History).To(HaveLen(3))
		Expect(p.stateSecrets()).To(HaveLen(3), "the head, the revision that runs, and the one before")
	})

	It("stalls when it is restored to before the members' revision, until it has that spec again", func() {
		alpha.list()
		p := createPlatform().await("Succeeded")
		backup, records := must(p.stateSecrets()), must(p.records())
		p.ship("two")
		p.await("Succeeded")

		hubCluster.KillOperator()
		p.loseState()
		Expect(hubCluster.Delete(ctx, &records[0])).To(Succeed())
		for _, object := range []client.Object{&backup[0], &backup[1], &records[0]} {
			object.SetResourceVersion("")
			Expect(hubCluster.Create(ctx, object)).To(Succeed())
		}
		p.ship("one")
		forgetRequests()
		hubCluster.startOperator()
		Expect(p.await("RevisionUnknown").readiness().Message).To(ContainSubstring("alpha has a revision 2"))
		p.ship("two")
		p.awaitRevision(2, "Succeeded")
		Expect(writesInMembers()).To(BeEmpty())
	})

	It("takes a bundle from a person or from another hub only when told to adopt it", func() {
		alpha.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle, metadata: {name: %s}, spec: %s}`,
			namespace, fmt.Sprintf(settingsBundle, namespace))
		alpha.list()
		p := createPlatform().await("OwnershipConflict")
		Expect(writesInMembers()).To(BeEmpty())
		p.change(`adopt: true`)
		p.await("Succeeded")

		beta.createNamespace(namespace)
		Expect(beta.Create(ctx, hub.ClusterSecret(namespace, "alpha", nil, alpha.Proxy.Kubeconfig()))).To(Succeed())
		second := beta.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: %[1]s},
			spec: {clusters: {namespace: %[1]s}, bundle: %s, overrides: [{vars: {version: second}}]}}`,
			namespace, fmt.Sprintf(settingsBundle, namespace))
		DeferCleanup(beta.Delete, ctx, second)
		Eventually(func() ([]v1alpha1.FleetProblem, error) {
			var fleet v1alpha1.PlatformFleet
			err := beta.Get(ctx, client.ObjectKeyFromObject(second), &fleet)
			return fleet.Status.Problems, err
		}).Should(ConsistOf(beProblem(v1alpha1.ReasonOwnershipConflict, string(hubCluster.id()), "alpha")))
		_, plan := administratorOf(beta).try("plan --context beta fleet/" + namespace)
		Expect(plan).To(ContainSubstring("that this fleet did not write"))
		beta.patch(second, `spec: {adopt: true}`)
		Eventually(p.problems).Should(ConsistOf(beProblem(v1alpha1.ReasonOwnershipConflict, "another hub has adopted", "alpha")))
		Eventually(alpha.settings).Should(HaveKeyWithValue("version", "second"))
		beta.patch(second, `spec: {suspend: true}`)
	})

	It("can be a member of its own fleet, whose state no bundle can read", func() {
		hubCluster.list()
		p := createPlatform().await("Succeeded")
		Expect(hubCluster.settings()).To(HaveKeyWithValue("cluster", "hub"))
		p.change(`bundle: {varsFrom: [{kind: Secret, namespace: %s, name: platformbundle.%s.fleet}]}`,
			hub.OperatorNamespace, namespace)
		Expect(p.await("StageFailed").readiness().Message).To(ContainSubstring("operator's state"))
	})

	It("leaves the original of a copy alone when it is its own member", func() {
		hubCluster.list()
		original := hubCluster.create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: shared}}`, namespace)
		p := createPlatform(`adopt: true`, `copy: [{kind: ConfigMap, name: shared}]`).await("Succeeded")
		p.change(`copy: null`)
		p.awaitRevision(2, "Succeeded")
		Eventually(p.records).Should(ConsistOf(HaveField("Status.Applied.Copies", BeEmpty())))
		Expect(hubCluster.Get(ctx, client.ObjectKeyFromObject(original), original)).To(Succeed())
	})

	It("reads clusters as the fleet's ServiceAccount", func() {
		alpha.list()
		reader := hubCluster.newAccount()
		p := createPlatform(fmt.Sprintf(`serviceAccountRef: {namespace: %s, name: %s}`, namespace, reader.Name))
		Expect(p.await("PermissionDenied").readiness().Message).To(ContainSubstring(reader.user()))
		Expect(alpha.Proxy.Requests()).To(BeEmpty())
		reader.grant(`[{apiGroups: [""], resources: [secrets], verbs: [list, watch]}]`)
		p.await("Succeeded")

		var events corev1.EventList
		Expect(hubCluster.List(ctx, &events, client.MatchingFields{"involvedObject.name": p.Name})).To(Succeed())
		Expect(events.Items).To(ContainElements(HaveField("Reason", "PermissionDenied"), HaveField("Reason", "Succeeded")))
	})
})
