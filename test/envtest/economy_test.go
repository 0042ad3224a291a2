package envtest_test

import (
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("The operator's work", func() {
	It("takes in no Secret or ConfigMap that is unrelated to its bundles", func() {
		var mu sync.Mutex
		var listings []*url.URL
		cluster.interceptOperator(func(r *http.Request) *http.Response {
			if resource := path.Base(r.URL.Path); r.Method == http.MethodGet && (resource == "secrets" || resource == "configmaps") {
				mu.Lock()
				defer mu.Unlock()
				listings = append(listings, r.URL)
			}
			return nil
		})
		selectors := func() []string {
			mu.Lock()
			defer mu.Unlock()
			var found []string
			for _, u := range listings {
				found = append(found, path.Base(u.Path)+" "+u.Query().Get("labelSelector")+u.Query().Get("fieldSelector"))
			}
			return found
		}

		ownNamespace().create()
		plain, private := valuesConfigMap("plain", "{}"), secret("private", "values.yaml", "{}")
		plain.create()
		private.create()
		b := installSpec(certified(withValuesFrom(chartOfObjects(secret("login", "k", "v")), plain, private),
			v1alpha1.Certificate{Name: "mesh", Namespace: namespace, SecretName: "cacerts", CA: true}))
		Eventually(selectors).Should(ContainElements(
			"configmaps "+v1alpha1.BundleLabel, "secrets "+v1alpha1.BundleLabel, "configmaps metadata.name=plain", "secrets metadata.name=private"))
		b.uninstall()
		Expect(selectors()).To(HaveEach(MatchRegexp(` (platformbundle\.io/|metadata\.name=)`)))
	})

	// An object that its ServiceAccount may not watch is read each time that it is looked at, which shows in the requests.
	It("in repairing one object does not include a look at the others", func() {
		const account installer = "narrow"
		ownNamespace().create()
		account.may("get, list, watch, create, patch, delete", "", "configmaps")
		account.may("get, create, patch, delete", "", "secrets")
		other := secret("other", "k", "v")
		var watched []object
		for i := range 10 {
			watched = append(watched, configMap(fmt.Sprint("watched-", i), "a"))
		}
		b := installSpec(account.spec(inline("watched", watched...), inline("polled", other)))
		forgetRequests()
		b.reconcile()
		Expect(pathsOf(cluster.proxy.Requests())).To(ContainElement(other.path()), "a whole pass")

		repairedAlone := func(o object) bool {
			forgetRequests()
			o.patch(`data: {mode: edited}`)
			// The Event follows the pass.
			Eventually(writes).Should(ContainElement(HavePrefix(http.MethodPost + " /api/v1/namespaces/default/events ")))
			Eventually(o).Should(haveMode("a"))
			return !slices.Contains(pathsOf(cluster.proxy.Requests()), other.path())
		}
		// A timer may start a whole pass at any moment, so one such repair is the proof.
		Expect(slices.ContainsFunc(watched, repairedAlone)).To(BeTrue(), "every repair looked at %s", other)
	})
})
