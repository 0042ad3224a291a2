package fleet_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = It("A finished fleet asks an operator whose Lease has run out, and no other", func() {
	const lease = `{apiVersion: coordination.k8s.io/v1, kind: Lease,
		metadata: {namespace: %s, name: platformbundle-operator}, spec: {leaseDurationSeconds: 15, renewTime: %q}}`
	renewed := func(c *cluster, ago time.Duration) {
		made := c.create(lease, namespace, time.Now().Add(-ago).Format(metav1.RFC3339Micro))
		DeferCleanup(c.Delete, ctx, made)
	}
	alpha.list()
	beta.list()
	administratorOf(gamma).run("join gamma --member-context gamma")
	p := createPlatform().await("Succeeded")
	alpha.KillOperator()
	renewed(alpha, 3*time.Hour)
	renewed(beta, -time.Hour)
	renewed(gamma, time.Hour)
	p.look()
	Eventually(gamma.fleetBundle).Should(HaveField("Status.LastHandledProbe", Not(BeEmpty())), "with join's rights")
	Eventually(alpha.fleetBundle).Should(HaveField("Annotations", HaveKey(v1alpha1.FleetProbeAnnotation)))

	asked := time.Now().Add(-time.Hour).Format(time.RFC3339)
	alpha.patch(must(alpha.fleetBundle()), `metadata: {annotations: {%s: %q}}`, v1alpha1.FleetProbeAnnotation, asked)
	p.await("Progressing")
	Eventually(p.records).Should(ContainElement(HaveField("Status.Message", ContainSubstring("does not answer"))))

	By("taking the word of one that runs without its Lease, and asking it no more")
	alpha.startOperator()
	p.await("Succeeded")
	for range 2 { // The second look at a member begins after the first has ended.
		forgetRequests()
		p.look()
		Eventually(alpha.Proxy.Requests).Should(ContainElement(HaveField("Path", HaveSuffix("/leases"))))
	}
	Expect(alpha.fleetBundle()).To(HaveField("Annotations", HaveKeyWithValue(v1alpha1.FleetProbeAnnotation, asked)))
	Expect(must(beta.fleetBundle()).Annotations).NotTo(HaveKey(v1alpha1.FleetProbeAnnotation))
})
