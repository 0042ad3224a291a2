package fleet_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
)

// listing learns of the spec's clusters only when it is called back, as the hub does.
type listing struct {
	*inventory.Watcher
	calls chan struct{}
	last  []inventory.Cluster
	err   error
}

func watchInventory(user string, options inventory.Options) *listing {
	GinkgoHelper()
	lifetime, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	config := rest.CopyConfig(hubCluster.Plane.Config)
	config.Impersonate.UserName = user
	l := &listing{calls: make(chan struct{}, 1), err: inventory.ErrNotSynced}
	l.Watcher = must(inventory.Watch(lifetime, config, namespace, options, func() { ring(l.calls) }))
	return l
}

func (l *listing) clusters() ([]inventory.Cluster, error) {
	select {
	case <-l.calls:
		l.last, l.err = l.Clusters()
	default:
	}
	return l.last, l.err
}

func (l *listing) failure() error {
	_, err := l.clusters()
	return err
}

func beListedBy(kind, name, ring string) gomegatypes.GomegaMatcher {
	return And(HaveField("Name", name), HaveField("Origin", kind+" "+namespace+"/"+name), HaveField("Err", Succeed()),
		HaveField("Labels", HaveKeyWithValue("ring", ring)))
}

func beRefusedFor(name, cause string) gomegatypes.GomegaMatcher {
	return And(HaveField("Name", name), HaveField("Access", BeNil()),
		HaveField("Err", MatchError(ContainSubstring(cause))))
}

var _ = Describe("The inventory", func() {
	It("has Secrets, Clusters and ClusterProfiles, whose CRDs may come later, and reaches each", func() {
		options := inventory.Options{AllowLoopback: true, Providers: must(inventory.LoadProviders(providersFile()))}
		alpha.list("ring=one")
		watched := watchInventory("", options)
		Eventually(watched.clusters).Should(HaveExactElements(beListedBy("Secret", "alpha", "one")))
		Expect(inventory.List(ctx, hubCluster, namespace, options)).To(Equal(watched.last))

		installClusterAPI()
		installClusterProfiles()
		cluster, profile := beta.listAsCluster(`{ring: two}`), gamma.listAsProfile(`{ring: three}`)
		Eventually(watched.clusters).Should(ContainElement(beRefusedFor("beta", "has no Secret")))
		beta.generateKubeconfig()
		Eventually(watched.clusters).Should(HaveExactElements(beListedBy("Secret", "alpha", "one"),
			beListedBy("Cluster", "beta", "two"), beListedBy("ClusterProfile", "gamma", "three")))
		Expect(inventory.List(ctx, hubCluster, namespace, options)).To(Equal(watched.last))
		for i, listed := range watched.last {
			Eventually(connectWith(listed.Access, member.Options{AllowLoopback: true}).view).
				Should(And(beLive(), HaveField("ID", members[i].id())))
		}
		Expect(inventory.List(ctx, hubCluster, namespace, onLoopback)).
			To(ContainElement(beRefusedFor("gamma", "--clusterprofile-provider-file")))

		options.Providers[0].ExecConfig.Command = "false"
		failing := must(inventory.List(ctx, hubCluster, namespace, options))[2]
		Eventually(connectWith(failing.Access, member.Options{AllowLoopback: true}).view).
			Should(beUnreachableFor("access provider's command"))

		alpha.unlist()
		hubCluster.patch(cluster, `metadata: {labels: {ring: four}}`)
		Expect(hubCluster.Delete(ctx, profile)).To(Succeed())
		Eventually(watched.clusters).Should(HaveExactElements(beListedBy("Cluster", "beta", "four")))
	})

	It("gives a fleet its members of all three kinds, with the manager's access providers", func() {
		hubCluster.startOperator("--clusterprofile-provider-file", providersFile())
		alpha.list("size=one")
		fleet := createPlatform().await("Succeeded")
		installClusterAPI()
		installClusterProfiles()
		beta.listAsCluster(`{size: two}`)
		beta.generateKubeconfig()
		gamma.listAsProfile(`{size: three}`)
		for i, size := range []string{"one", "two", "three"} {
			Eventually(members[i].settings).Should(HaveKeyWithValue("size", size))
		}
		fleet.await("Succeeded")
		for _, c := range members {
			token := accessOf(c.Proxy.Kubeconfig()).Config().BearerToken
			Expect(hubCluster.operatorLog()).NotTo(ContainSubstring(token))
		}
	})

	It("keeps a cluster's problem to that cluster", func() {
		alpha.list("ring=one")
		beta.list("ring=two")
		hubCluster.create(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: again,
			labels: {platformbundle.io/cluster: beta, size: small}}}`, namespace)
		listKubeconfig("broken", []byte("clusters: ["))
		listKubeconfig("empty", nil)
		Eventually(watchInventory("", onLoopback).clusters).Should(HaveExactElements(
			beListedBy("Secret", "alpha", "one"),
			And(beRefusedFor("beta", "listed twice"), HaveField("Labels", And(HaveKey("ring"), HaveKey("size")))),
			beRefusedFor("broken", "line 1 of the kubeconfig"),
			beRefusedFor("empty", "nothing under the key kubeconfig"),
		))
	})

	It("gives an error in place of a list that lacks what its identity may not read", func() {
		alpha.list("ring=one")
		reader := hubCluster.newAccount()
		watched := watchInventory(reader.user(), onLoopback)
		Eventually(watched.failure).Should(MatchError(ContainSubstring(`cannot list resource "secrets"`)))
		reader.grant(`[{apiGroups: [""], resources: [secrets], verbs: [list, watch]}]`)
		Eventually(watched.clusters).Should(HaveLen(1))

		installClusterAPI()
		Eventually(watched.failure).Should(MatchError(ContainSubstring(`cannot list resource "clusters"`)))
	})

	It("tells of each change to a Secret or a ConfigMap", func() {
		watched := watchInventory("", onLoopback)
		Eventually(watched.clusters).Should(BeEmpty())
		for _, kind := range []string{"Secret", "ConfigMap"} {
			version := func() string {
				Eventually(watched.calls).Should(Receive())
				return watched.Version(kind, "login")
			}
			object := hubCluster.create(`{apiVersion: v1, kind: %s, metadata: {namespace: %s, name: login}}`,
				kind, namespace)
			Eventually(version).Should(Equal(object.GetResourceVersion()))
			hubCluster.patch(object, `data: {user: bWU=}`)
			Eventually(version).Should(Equal(object.GetResourceVersion()))
			Expect(hubCluster.Delete(ctx, object)).To(Succeed())
			Eventually(version).Should(BeEmpty())
		}
	})
})
