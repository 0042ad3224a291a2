package fleet_test

import (
	"context"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	gomegatypes "github.com/onsi/gomega/types"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/test/apiproxy"
	"github.com/platformbundle/operator/test/corpus"
)

const hubsRights = `[{apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]},
	{apiGroups: [platformbundle.io], resources: [platformbundles], verbs: [list, watch]}]`

var onLoopback = inventory.Options{AllowLoopback: true}

// observer learns of a connection's View only when it is called back, as the hub does.
type observer struct {
	*member.Connection
	calls chan struct{}
	last  member.View
}

func connectWith(access *inventory.Access, options member.Options) *observer {
	lifetime, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	o := &observer{calls: make(chan struct{}, 1)}
	o.Connection = member.Connect(lifetime, access, options, func() { ring(o.calls) })
	return o
}

func connect(kubeconfig []byte) *observer {
	GinkgoHelper()
	return connectWith(accessOf(kubeconfig), member.Options{AllowLoopback: true})
}

func accessOf(kubeconfig []byte) *inventory.Access {
	GinkgoHelper()
	return must(inventory.ParseKubeconfig(kubeconfig, onLoopback))
}

func ring(bell chan struct{}) {
	select {
	case bell <- struct{}{}:
	default:
	}
}

func (o *observer) view() member.View {
	select {
	case <-o.calls:
		o.last = o.View()
	default:
	}
	return o.last
}

func beLive() gomegatypes.GomegaMatcher {
	return And(HaveField("State", member.Live), HaveField("Err", Succeed()))
}

func beUnreachableFor(cause string) gomegatypes.GomegaMatcher {
	return And(HaveField("State", member.Unreachable), HaveField("Err", MatchError(ContainSubstring(cause))))
}

// createSuspendedBundle returns the name of a bundle that installs nothing.
func (c *cluster) createSuspendedBundle() string {
	GinkgoHelper()
	return c.create(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle,
		metadata: {name: %s, annotations: {platformbundle.io/note: kept, example.com/note: dropped}},
		spec: {suspend: true, phases: [{name: main, components: [{name: app, source: {inline: "# nothing"}}]}]}}`,
		uniqueName("bundle")).GetName()
}

// serveTLS returns a kubeconfig for a server on loopback that is no API server.
func serveTLS(token string, handler http.HandlerFunc) (url string, kubeconfig []byte) {
	server := httptest.NewTLSServer(handler)
	DeferCleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return server.URL, kubeconfigOf(server.URL, ca, token)
}

var _ = Describe("A connection to a member", func() {
	It("follows its bundles, and reads and writes with no discovery", func() {
		before := alpha.createSuspendedBundle()
		connection := connect(alpha.Proxy.Kubeconfig())
		Eventually(connection.view).Should(beLive())
		Expect(connection.view()).To(And(HaveField("ID", alpha.id()), HaveField("Served", true),
			HaveField("Bundles", HaveKeyWithValue(before, And(HaveField("Suspended", true),
				HaveField("Annotations", Equal(map[string]string{"platformbundle.io/note": "kept"})))))))

		after := alpha.createSuspendedBundle()
		Eventually(connection.view).Should(HaveField("Bundles", HaveKey(after)))
		bundle := parse(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle, metadata: {name: %s}}`, after)
		Expect(connection.Client().Patch(ctx, bundle, mergePatch(`spec: {fromTheFuture: true}`))).
			To(MatchError(ContainSubstring(`unknown field "spec.fromTheFuture"`)))
		Expect(connection.Client().Patch(ctx, bundle, mergePatch(`spec: {suspend: null}`))).To(Succeed())
		Expect(connection.Client().Delete(ctx, bundle)).To(Succeed())
		Eventually(connection.view).Should(HaveField("Bundles", And(HaveLen(1), HaveKey(before))))
		Expect(alpha.Proxy.Requests()).To(HaveEach(
			HaveField("Path", Or(HaveSuffix("/kube-system"), ContainSubstring("/platformbundles")))))
	})

	It("gives up on a frozen member, ends the requests that wait, and returns only with what has changed", func() {
		connection, other := connect(alpha.Proxy.Kubeconfig()), connect(beta.Proxy.Kubeconfig())
		Eventually(connection.view).Should(beLive())
		alpha.Proxy.Freeze()
		waited := make(chan error, 1)
		go func() { waited <- connection.Client().List(ctx, &corev1.NamespaceList{}) }()
		missed := alpha.createSuspendedBundle()
		Eventually(connection.view).Should(And(beUnreachableFor("does not answer"), HaveField("ID", alpha.id())))
		Eventually(waited).Should(Receive(WithTransform(member.Describe, MatchError(ContainSubstring("broke")))))
		Expect(other.view()).To(beLive())

		alpha.Proxy.Restore()
		Eventually(connection.view).Should(beLive())
		Expect(connection.view().Bundles).To(HaveKey(missed))
	})

	It("reports an outage, but not a watch that merely ends", func() {
		states := make(chan member.State, 100)
		lifetime, stop := context.WithCancel(ctx)
		defer stop()
		var connection atomic.Pointer[member.Connection]
		alpha.Proxy.Freeze()
		connection.Store(member.Connect(lifetime, accessOf(alpha.Proxy.Kubeconfig()),
			member.Options{AllowLoopback: true}, func() { states <- connection.Load().View().State }))
		Expect(connection.Load().View().State).To(Equal(member.Connecting))
		alpha.Proxy.Restore()
		Eventually(states).Should(Receive(Equal(member.Live)))

		alpha.Proxy.Reset()
		alpha.Proxy.DropWatches()
		Eventually(alpha.Proxy.Requests).Should(ContainElement(apiproxy.Request{
			Method: http.MethodGet, Path: "/apis/platformbundle.io/v1alpha1/platformbundles", Watch: true, Status: 200,
		}))
		Expect(states).To(BeEmpty())

		alpha.Proxy.SetDown(true)
		Eventually(connection.Load().View).Should(beUnreachableFor("503 Service Unavailable"))
	})

	It("keeps its watch when the token changes, and recovers with a new one", func() {
		bundle := alpha.createSuspendedBundle()
		Eventually(alpha.bundles).Should(ConsistOf(HaveField("Status.Conditions", Not(BeEmpty()))))
		first, second := alpha.newAccount(), alpha.newAccount()
		connection := connect(alpha.kubeconfigWith("expired-token"))
		Eventually(connection.view).Should(beUnreachableFor("does not accept the credentials"))
		connection.Update(accessOf(alpha.kubeconfigWith(first.token())))
		Eventually(connection.view).Should(beUnreachableFor("forbidden"))
		second.grant(hubsRights)
		second.grant(`[{apiGroups: [""], resources: [configmaps], verbs: [list]}]`)
		first.grant(hubsRights)
		Eventually(connection.view).Should(beLive())
		kept := connection.view().Bundles[bundle]
		list := func() error { return connection.Client().List(ctx, &corev1.ConfigMapList{}) }
		Expect(list()).NotTo(Succeed())

		connection.Update(accessOf(alpha.kubeconfigWith(second.token())))
		Eventually(list).Should(Succeed())
		later := alpha.createSuspendedBundle()
		Eventually(connection.view).Should(HaveField("Bundles", HaveKey(later)))
		Expect(connection.view().Bundles[bundle]).To(BeIdenticalTo(kept), "a new list would have replaced it")
	})

	It("forgets what it knew when another cluster answers, at the same address or a new one", func() {
		old, current := alpha.createSuspendedBundle(), beta.createSuspendedBundle()
		connection := connect(alpha.Proxy.Kubeconfig())
		Eventually(connection.view).Should(HaveField("Bundles", HaveKey(old)))
		alpha.rebuildAs(beta)
		Eventually(connection.view).Should(And(beLive(), HaveField("ID", beta.id())))
		Expect(connection.view().Bundles).To(And(HaveLen(1), HaveKey(current)))

		connection.Update(accessOf(must(gamma.Plane.Kubeconfig()))) // It has a client certificate.
		Expect(connection.view().Bundles).To(BeEmpty())
		Eventually(connection.view).Should(And(beLive(), HaveField("ID", gamma.id())))
	})

	It("notices the CRD come and go, and an API server that stops", func() {
		bare := startBareCluster("bare")
		connection := connect(must(bare.Plane.Kubeconfig()))
		Eventually(connection.view).Should(And(beLive(), HaveField("Served", false)))
		path := filepath.Join(corpus.RepoRoot(), "config/crd/bases/platformbundle.io_platformbundles.yaml")
		definition := bare.create("%s", must(os.ReadFile(path)))
		Eventually(connection.view).Should(And(beLive(), HaveField("Served", true)))
		Expect(bare.Delete(ctx, definition)).To(Succeed())
		Eventually(connection.view).Should(And(beLive(), HaveField("Served", false)))
		Expect(bare.Stop()).To(Succeed())
		Eventually(connection.view).Should(beUnreachableFor("connection refused"))
	})

	Context("with a kubeconfig that is not to be trusted", func() {
		const token = "a-token-that-must-not-leak"

		It("verifies the server", func() {
			connection := connect(kubeconfigOf(alpha.Plane.Config.Host, beta.Plane.Config.CAData, token))
			Eventually(connection.view).Should(beUnreachableFor("certificate is not trusted"))
		})

		It("does not dial a name that leads to loopback, unless that is allowed", func() {
			server := strings.Replace(alpha.Plane.Config.Host, "127.0.0.1", "localhost", 1)
			kubeconfig := kubeconfigOf(server, alpha.Plane.Config.CAData, token)
			access := must(inventory.ParseKubeconfig(kubeconfig, inventory.Options{}))
			Eventually(connectWith(access, member.Options{}).view).Should(beUnreachableFor("--allow-loopback-sources"))
			Eventually(connectWith(access, member.Options{AllowLoopback: true}).view).Should(beUnreachableFor("401"))
		})

		It("follows no redirect", func() {
			var followed atomic.Bool
			target, _ := serveTLS(token, func(http.ResponseWriter, *http.Request) { followed.Store(true) })
			_, kubeconfig := serveTLS(token, http.RedirectHandler(target, http.StatusTemporaryRedirect).ServeHTTP)
			Eventually(connect(kubeconfig).view).Should(beUnreachableFor("redirect"))
			Expect(followed.Load()).To(BeFalse())
		})

		It("keeps the token out of errors when the server quotes it", func() {
			_, kubeconfig := serveTLS(token, func(w http.ResponseWriter, r *http.Request) {
				http.Error(w, "no route for "+r.Header.Get("Authorization"), http.StatusBadGateway)
			})
			connection := connect(kubeconfig)
			Eventually(connection.view).Should(beUnreachableFor("502 Bad Gateway"))
			Expect(connection.Client().Get(ctx, client.ObjectKey{Name: "any"}, &corev1.Namespace{})).
				To(MatchError(And(ContainSubstring("no route for"), Not(ContainSubstring(token)))))
		})
	})
})
