package fleet_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

var _ = Describe("A fleet with more clusters than the limit", func() {
	It("is refused with the remedy, and goes on once a selector divides them", func() {
		alpha.list("hub=one")
		DeferCleanup(hubCluster.DeleteAllOf, ctx, &corev1.Secret{}, client.InNamespace(namespace))
		var listing errgroup.Group
		listing.SetLimit(8)
		for i := range v1alpha1.MaxFleetMembers {
			secret := hub.ClusterSecret(namespace, fmt.Sprint("other-", i), map[string]string{"hub": "two"}, nil)
			listing.Go(func() error { return hubCluster.Create(ctx, secret) })
		}
		Expect(listing.Wait()).To(Succeed())

		p := createPlatform().await("TooManyMembers")
		Expect(p.readiness().Message).To(And(ContainSubstring("1001 clusters"), ContainSubstring("clusters.selector")))
		Expect(writesInMembers()).To(BeEmpty())
		p.change(`clusters: {selector: {matchLabels: {hub: one}}}`)
		Expect(p.await("Succeeded").Status.Stages).To(ConsistOf(HaveField("Total", BeEquivalentTo(1))))
	})
})
