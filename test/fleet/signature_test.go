package fleet_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/registry"
	"github.com/platformbundle/operator/test/signing"
)

var _ = Describe("A fleet's signed source", func() {
	It("is verified again in each member, by the member's own trusted root", func() {
		r, sigstore := registry.Start(GinkgoT()), signing.NewSigstore()
		digest := r.Push("app", "latest",
			registry.File("a.yaml", `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}`))
		r.Attach("app", digest, registry.Layer(sigstore.Signer("issuer", "a@example.com", time.Second).Bundle(digest)))
		hubCluster.create(`{apiVersion: v1, kind: Secret, metadata: {namespace: %s, name: login},
			stringData: {username: %q, password: %q}}`, namespace, registry.Username, registry.Password)
		for c, trusted := range map[*cluster]*signing.Sigstore{
			hubCluster: sigstore, alpha: sigstore, beta: signing.NewSigstore(),
		} {
			c.createNamespace(namespace)
			c.create(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: %s, name: root}, data: {root: %q}}`,
				namespace, trusted.Root(signing.Services{Log: true}))
		}
		alpha.list("ring=canary")
		beta.list()
		createPlatformOf(fmt.Sprintf(`{phases: [{name: main, components: [{name: app, namespace: %[1]s, source: {
			oci: {url: %q}, secretRef: {namespace: %[1]s, name: login},
			verify: {provider: cosign, identities: [{issuer: issuer, subject: a@example.com}],
				trustedRootRef: {kind: ConfigMap, namespace: %[1]s, name: root}}}}]}]}`, namespace, r.URL("app")),
			canaryFirst, `copy: [{kind: Secret, name: login, toNamespace: `+namespace+`}]`)

		Eventually(beta.fleetBundle).Should(HaveField("Status.Conditions",
			ContainElement(HaveField("Reason", string(v1alpha1.ReasonVerificationFailed)))))
		Expect(beta.settings()).To(BeEmpty())
		Expect(alpha.settings()).To(HaveKey("a"))
	})
})
