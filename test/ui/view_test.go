package ui_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

const hostile = `"><img src=x onerror=alert(1)><script>alert(1)<`

// throughProxy writes a kubeconfig for the cluster's Proxy, whose path and context need quoting.
func throughProxy() string {
	GinkgoHelper()
	file := must(clientcmd.Load(cluster.Proxy.Kubeconfig()))
	file.Contexts["ann's hub"], file.CurrentContext = file.Contexts[file.CurrentContext], "ann's hub"
	path := filepath.Join(GinkgoT().TempDir(), "my config")
	Expect(os.WriteFile(path, must(clientcmd.Write(*file)), 0o600)).To(Succeed())
	cluster.Proxy.Reset()
	return path
}

var _ = Describe("kubectl bundle ui", func() {
	It("lets one browser in for each address, and says when there is nothing, or no connection", func() {
		p := startPlugin(throughProxy())
		first := p.address()
		t := open(first)
		t.shows("#empty", "no bundles yet.*kubectl bundle apply -f FILE")
		Expect(t.eval(`[location.search, document.referrer, document.cookie]`)).To(Equal(",,"))

		other := open(first)
		other.shows("main", "Each address of this view works once")
		other.do(chromedp.Navigate(p.address()))
		other.shows("#live", "Live")

		By("losing the cluster")
		cluster.Proxy.SetDown(true)
		DeferCleanup(cluster.Proxy.Restore)
		t.shows("#lost", "Disconnected.*Trying to reconnect")
		cluster.Proxy.Restore()
		t.shows("#lost", "^$")

		By("losing the plugin")
		p.stop()
		t.shows("#stopped", "Disconnected.*run it again")
	})

	It("gives another server on 127.0.0.1 neither the cookie nor its path", func() {
		neighbour := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "cookies [%s] referrer [%s]", r.Header.Get("Cookie"), r.Referer())
		}))
		DeferCleanup(neighbour.Close)
		t := open(startPlugin(cluster.KubeconfigPath()).address())
		t.shows("#live", "Live")

		t.eval(`location.href = %q`, neighbour.URL)
		t.shows("body", `cookies \[\] referrer \[\]`)

		By("showing that the path is all that keeps it back")
		t.do(chromedp.Navigate(neighbour.URL + must(url.Parse(t.home)).Path + "/"))
		t.shows("body", `cookies \[kubectl-bundle=`)
	})

	It("lets in a browser that follows the address from another site", func() {
		t := open("data:text/html,<a href='" + startPlugin(cluster.KubeconfigPath()).address() + "'>view</a>")
		t.do(chromedp.Click(chromedp.CSS("a")))
		t.shows("main", "go on to the view")
		t.do(chromedp.Click(chromedp.CSS("main a")))
		t.shows("#live", "Live")
	})

	It("puts problems first as they arise, from watches alone, and keeps the user's place", func() {
		applyBundle("apples", configMap("apples", "1"), "")
		applyBundle("pears", configMap("pears", "1"), "driftPolicy: Report")
		applyBundle("plums", configMap("plums", "1"), "")
		t := open(startPlugin(throughProxy()).address())
		t.shows(".row", "apples.*Ready.*pears.*Ready.*plums.*Ready")
		t.shows("#live", "Live")

		t.do(chromedp.KeyEvent(kb.Tab))
		t.shows(":focus", "Skip to content")
		t.do(chromedp.KeyEvent(kb.Enter), chromedp.KeyEvent(kb.Tab))
		t.shows("main :focus", "^All$")
		t.eval(`getSelection().selectAllChildren(document.querySelector('#bundle-plums a'))`)
		t.eval(`document.querySelector('#bundle-plums a').focus()`)

		cluster.Proxy.Reset()
		applyBundle("plums", configMap("<img src=x onerror=alert(1)>", "2"), "")
		pears := &corev1.ConfigMap{}
		Expect(cluster.Get(ctx, client.ObjectKey{Namespace: "default", Name: "pears"}, pears)).To(Succeed())
		pears.Data["key"] = "edited"
		Expect(cluster.Update(ctx, pears)).To(Succeed())
		t.shows(".row", "plums.*Stalled.*<img src=x.*pears.*Drifted.*apples.*Ready")
		Expect(t.eval(`[document.activeElement.textContent, getSelection()]`)).To(Equal("plums,plums"))
		Expect(cluster.Proxy.Requests()).To(BeEmpty())
		t.expectToFitANarrowWindow()

		t.do(chromedp.KeyEvent(kb.Enter))
		t.shows("#verdict", "(?i)Cause.*<img src=x.*What to do")

		t.visit("/bundles/pears")
		t.shows("#drift", "ConfigMap default/pears")

		By("following the system's theme")
		grounds := map[string]bool{}
		for _, theme := range []string{"light", "dark"} {
			must(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
				Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
			}))
			grounds[t.eval(`getComputedStyle(document.body).backgroundColor`)] = true
		}
		Expect(grounds).To(HaveLen(2))
	})

	It("puts a list in any new order, around the focus", func() {
		t := open(startPlugin(cluster.KubeconfigPath()).address())
		Expect(t.eval(`(() => {
			let seed = 1;
			const draw = (n) => (seed = seed * 48271 %% 2147483647) %% n;
			const list = () => {
				const names = [...'abcdefg'].filter((name) => name === 'd' || draw(4));
				const ul = document.createElement('ul');
				while (names.length) {
					const [name] = names.splice(draw(names.length), 1);
					ul.append(' ', Object.assign(document.createElement('li'), {id: name, tabIndex: 0}));
				}
				return ul;
			};
			const shown = document.body.appendChild(list()), focused = shown.querySelector('#d');
			focused.focus();
			for (let i = 0; i < 500; i++) {
				const wanted = list(), html = wanted.innerHTML;
				update(shown, wanted);
				if (shown.innerHTML !== html || document.activeElement !== focused) return shown.innerHTML;
			}
			return 'in order';
		})()`)).To(Equal("in order"))
	})

	It("shows the plan and past revisions as diffs, with hostile text as text and no Secret value", func() {
		manifest := func(version string) string {
			return configMap("shop", hostile+version) + fmt.Sprintf(`
---
{apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {password: swordfish-%[1]s}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %[2]q, labels: {at: %[1]s}}}`,
				version, hostile)
		}
		kubeconfig := throughProxy()
		t := open(startPlugin(kubeconfig).address())
		t.visit("/bundles/shop")
		t.shows("#gap", "no bundle shop")
		applyBundle("shop", manifest("one"), "")
		t.shows("#revision-1", "Succeeded")
		applyBundle("shop", manifest("two"), "")
		t.shows("#revision-2", "Succeeded")
		t.do(chromedp.Click(chromedp.CSS("#revision-2 a")))
		text := regexp.QuoteMeta(hostile)
		t.shows("#diff", "ClusterRole "+text)
		t.shows("#diff .removed", text+"one")

		By("keeping a diff as the user has folded it")
		t.do(chromedp.Click(chromedp.CSS("#diff summary")))
		folded := t.value(`[...document.querySelectorAll('#diff details')].map(d => d.open)`)
		Eventually(folded).Should(Equal("false,true,true"))
		const place = `document.querySelector('#diff summary:focus').getBoundingClientRect().top`
		t.eval(`window.before = %s`, place)
		applyBundle("shop", manifest("three"), "approval: Manual")
		t.shows("#plan .added", text+"three")
		t.shows("#plan", "Secrets whose values change")
		Expect(folded()).To(Equal("false,true,true"))
		Expect(t.eval(`Math.abs(before - %s) < 2`, place)).To(Equal("true"), "it stays put as the plan comes above it")

		t.shows("#steps", `kubectl bundle approve shop \w{12} `+
			regexp.QuoteMeta(`--context 'ann'\''s hub' --kubeconfig '`+kubeconfig+`'`))
		t.do(chromedp.Click(chromedp.CSS("#steps .copy")))
		t.shows("#announcer", "Copied")
		Expect(t.eval(`document.querySelectorAll('main img, main script').length`)).To(Equal("0"))
		Expect(t.eval(`document.documentElement.outerHTML`)).NotTo(Or(
			ContainSubstring("swordfish"), ContainSubstring(base64.StdEncoding.EncodeToString([]byte("swordfish")))))
		Expect(cluster.Proxy.Writes()).To(BeEmpty())
		t.expectToFitANarrowWindow()

		By("giving one who may read only bundles the rest")
		apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: viewer},
			rules: [{apiGroups: [platformbundle.io], resources: [platformbundles], verbs: [get, list, watch]}]}`)
		apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: viewer},
			roleRef: {kind: ClusterRole, name: viewer}, subjects: [{kind: User, name: viewer}]}`)
		t = open(startPlugin(cluster.KubeconfigPath(), "--as", "viewer").address())
		t.shows("main", "Forbidden You may not list fleets.*shop.*Awaiting approval")
		t.visit("/bundles/shop?from=1&to=2")
		t.shows("#plan", "Forbidden You may not read the operator's state.*update ConfigMap default/shop")
		t.shows("#diff", "Forbidden You may not read the operator's state")
		t.shows("#steps", "--as viewer")
	})

	It("shows a fleet's stages, with its soak, its problems and the last contact", func() {
		removeAfterwards(&v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: "edge"}})
		apply(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: edge}, spec: {
			clusters: {namespace: default},
			stages: [{name: canary, selector: {matchLabels: {ring: canary}}, soak: 1h}, {name: rest}],
			bundle: {phases: [{name: main, components: [{name: app, namespace: default, source: {inline: %q}}]}]}}}`,
			configMap("edge", "1"))
		for _, secret := range []*corev1.Secret{
			cluster.Secret("default", map[string]string{"ring": "canary"}),
			hub.ClusterSecret("default", "broken", nil, []byte("no kubeconfig")),
		} {
			Expect(cluster.Create(ctx, secret)).To(Succeed())
		}
		t := open(startPlugin(cluster.KubeconfigPath()).address())
		t.visit("/fleets/edge")
		t.shows("#stage-canary", "Soaking 1 of 1 ready.*soak ends in (59|60)m.*hub Ready")
		t.shows("#stage-rest", "Pending.*broken")
		t.shows("#problems", "1 cluster broken KubeconfigInvalid")
		t.expectToFitANarrowWindow()

		cluster.Proxy.SetDown(true)
		DeferCleanup(cluster.Proxy.Restore)
		t.shows("#member-hub", "Unreachable rev 1 · last contact .* ago")
	})
})
