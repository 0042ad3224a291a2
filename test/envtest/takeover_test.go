package envtest_test

import (
	"crypto/x509"
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func trustInAnyOrder(roots string) OmegaMatcher {
	return haveCABundlesThat(HaveEach(WithTransform(parseCertificates, ConsistOf(parseCertificates(roots)))))
}

var _ = Describe("A server that runs under another CA", func() {
	var (
		root   keyPair
		server *backend
		call   func() error
	)
	// BeforeEach leaves what ingress-nginx's hook Jobs do.
	BeforeEach(func() {
		ownNamespace().create()
		root = newRoot()
		template := caTemplate()
		template.IsCA, template.KeyUsage, template.DNSNames = false, x509.KeyUsageDigitalSignature, []string{hooks.host()}
		leaf := root.sign(template)
		hooks.secret().with(`stringData: {ca: %q, cert: %q, key: %q}`, root.certificate, leaf.certificate, leaf.key).create()
		hooks.service().create()
		hooks.validator().createOutside().setInEveryWebhook(someoneElse, "clientConfig/caBundle", encode(root.certificate))
		server = newBackend(hooks.secret())
		server.chainKey, server.privateKey = "cert", "key"
		server.serveBehind(hooks.service())
		call = func() error { return server.admits(guardedObject()) }
	})
	takingOver := func(objects ...object) v1alpha1.PlatformBundleSpec {
		certificate := hooks.certificate()
		certificate.Keys = map[string]v1alpha1.SecretKey{"cert": "tls.crt", "key": "tls.key"}
		return certified(withOptions(hooks.component(objects...), `{adopt: true, recreate: true}`), certificate)
	}
	own := func() v1alpha1.PlatformBundleSpec { return takingOver(hooks.validator()) }
	outside := func() v1alpha1.PlatformBundleSpec {
		spec := takingOver()
		spec.Certificates[0].InjectInto = targets(hooks.validator())
		return spec
	}

	DescribeTable("fails no call while it is late to reload, and its root goes afterwards",
		func(spec func() v1alpha1.PlatformBundleSpec) {
			server.frozen.Store(true)
			addEndpoint(hooks.service())
			withoutOneFailure(call, func() {
				b := installSpec(spec())
				Eventually(b.warnings).Should(mention("taken over", "still presents"))
				cluster.restartOperator()
				server.frozen.Store(false)
				Eventually(hooks.validator).Should(trust(hooks.secret().roots()))
				Expect(hooks.secret().roots()).To(holdCertificates(1))
				Eventually(b.warnings).Should(BeEmpty())
			})
		},
		Entry("in a webhook that is adopted", own),
		Entry("in a webhook outside the bundle", outside),
	)

	It("keeps its certificate until the webhook has the bundle's CA, however soon it would reload", func() {
		hooks.workload().hold()
		withoutOneFailure(call, func() {
			b := submitSpec(own())
			b.awaitWaitingFor(hooks.workload().String())
			Eventually(hooks.secret).ShouldNot(beSignedBy(root.certificate), "the workload may need the new one")
			steadily(call).Should(Succeed())
			hooks.workload().release()
			b.awaitReady()
		})
	})

	DescribeTable("is not verified by an APIService that skipped that, until it has reloaded", func(adopted bool) {
		api := hooks.apiService().with(`spec: {insecureSkipTLSVerify: true}`)
		api.createOutside()
		addEndpoint(hooks.service())
		spec := takingOver(api)
		if !adopted {
			spec = takingOver()
			spec.Certificates[0].InjectInto = targets(api)
		}
		server.frozen.Store(true)
		withoutOneFailure(func() error { return callAggregatedAPI(api) }, func() {
			b := submitSpec(spec)
			b.awaitWaitingFor(api.String() + " gets its CA once")
			Eventually(hooks.secret).ShouldNot(beSignedBy(root.certificate))
			cluster.restartOperator()
			steadily(api).Should(trustNothing())
			server.frozen.Store(false)
			b.awaitReady()
			Expect(api).To(And(trust(hooks.secret().roots()), verifyTLS()))
		})
	},
		Entry("and is adopted", true),
		Entry("and is outside the bundle", false),
	)

	Context("behind a webhook, and an APIService that skips verification,", func() {
		var api object
		BeforeEach(func() {
			api = hooks.apiService().with(`spec: {insecureSkipTLSVerify: true}`).createOutside()
			addEndpoint(hooks.service())
		})

		It("fails no call of either", func() {
			withoutOneFailure(func() error { return errors.Join(call(), callAggregatedAPI(api)) }, func() {
				installSpec(takingOver(api, hooks.validator()))
				Expect(api).To(verifyTLS())
			})
		})

		It("is taken over also if the webhook is in a later phase", func() {
			spec := takingOver(api)
			spec.Phases = append(spec.Phases, phase("later", adopting(inline("webhook", hooks.validator()))))
			installSpec(spec)
			Expect(api).To(verifyTLS())
			Eventually(call).Should(Succeed())
		})
	})

	It("is trusted by no caller that did not trust it", func() {
		other, theirs := hooks.webhook(mutatingKind), newRoot().certificate
		other.createOutside().setInEveryWebhook(someoneElse, "clientConfig/caBundle", encode(theirs))
		spec := takingOver(hooks.validator(), other, hooks.crd())
		spec.Authority = nil
		installSpec(spec)
		ours := hooks.secret().roots()
		Expect(ours).To(holdCertificates(1))
		Expect(hooks.validator()).To(trustInAnyOrder(ours + root.certificate))
		Expect(other).To(trustInAnyOrder(ours + theirs))
		Expect(hooks.crd()).To(trust(ours))
	})
})
