package envtest_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var _ = Describe("A bundle, under a real cert-manager,", Ordered, ContinueOnFailure, func() {
	const certManagerV1, injector = "cert-manager.io/v1", "cert-manager-cainjector"
	issuer := func(spec string) object { return ownObject(certManagerV1, "Issuer", "issuer").with(`spec: %s`, spec) }
	selfSigned := func() object { return issuer(`{selfSigned: {}}`) }
	certificate := func() object {
		return ownObject(certManagerV1, "Certificate", "serving").
			with(`spec: {secretName: %s, dnsNames: [%s], issuerRef: {name: issuer}}`,
				hooks.secret().name(), hooks.host())
	}
	app := func(objects ...object) v1alpha1.Component {
		for _, caller := range hooks.callers() {
			objects = append(objects, marked(caller, "cert-manager.io/inject-ca-from: "+namespace+"/serving"))
		}
		return hooks.component(objects...)
	}
	issuing := func(c v1alpha1.Component) v1alpha1.Component {
		c.IssueCertificates = true
		return c
	}
	// installLate installs a server that takes up each new certificate late, as one that mounts its Secret does.
	installLate := func(c v1alpha1.Component) (bundle, *backend, func() error) {
		b, server := submit(c), newBackend(hooks.secret())
		server.lag = shortOverlap
		server.serveBehind(hooks.service())
		addEndpoint(hooks.service())
		b.awaitReady()
		return b, server, func() error { return hooks.callEach(server) }
	}
	awaitReload := func(server *backend, secret object) {
		GinkgoHelper()
		Eventually(func() bool { return server.certificate.Load().Leaf.Equal(secret.leaf()) }).Should(BeTrue())
	}
	// renew has cert-manager issue a Certificate again, as cmctl does.
	renew := func(certificate, secret object) {
		GinkgoHelper()
		before := secret.chain()
		certificate.patchSubresource("status",
			`status: {conditions: [{type: Issuing, status: "True", reason: ManuallyTriggered}]}`)
		Eventually(secret.chain).ShouldNot(Equal(before))
	}

	BeforeAll(useClusterWithCertManager)

	It("turns issueCertificates off, and on again, with no failed call", func() {
		clusterIssuer := selfSigned().in("").with(`{kind: ClusterIssuer, metadata: {name: %s}}`, namespace)
		serving := certificate().with(`spec: {issuerRef: {kind: ClusterIssuer, name: %s}}`, namespace)
		c := app(clusterIssuer, serving)
		b, server, call := installLate(issuing(c))
		secret, uid, ours := hooks.secret(), hooks.secret().uid(), hooks.secret().chain()

		withoutOneFailure(call, func() {
			By("leaving the certificate to cert-manager")
			Expect(b.planFor(1, specOfComponents(c)).Changes).To(ContainElement(planned("keep", secret)))
			versions := hooks.validator().record()
			b.upgrade(c)
			Eventually(hooks.callers).Should(HaveEach(haveManager(injector)))
			Expect(versions()).To(HaveEach(WithTransform(caBundlesOf, HaveEach(secret.roots()))))
			Expect(secret.chain()).To(Equal(ours))
			renew(serving, secret)
			awaitReload(server, secret)
			b.expectIdleReconcile()

			By("taking it back")
			theirs := secret.chain()
			b.upgrade(issuing(c))
			Eventually(secret.chain).ShouldNot(Equal(theirs))
			cluster.restartOperator()
			awaitReload(server, secret)
		})
		Expect(serving).To(beGone())
		Expect(secret).To(haveUID(uid))
		Expect(hooks.callers()).To(HaveEach(trust(secret.roots())))
		b.expectIdleReconcile()
	})

	It("hands over to another issuer with no failed call, also a Secret that it declares", func() {
		ownNamespace().create()
		root, declared := newRoot(), hooks.secret().with(`type: Opaque`)
		root.asSecret(usersCA).create()
		b, server, call := installLate(issuing(app(selfSigned(), certificate(), declared)))
		withoutOneFailure(call, func() {
			b.upgrade(app(issuer(`{ca: {secretName: `+usersCA+`}}`), certificate(), declared))
			Eventually(hooks.secret).Should(beSignedBy(root.certificate))
			awaitReload(server, hooks.secret())
		})
		b.expectIdleReconcile()
	})

	It("takes ingress-nginx's chain of certificates from cert-manager, and gives it back, with no failed call", func() {
		c, secret := ingressNginx("certManager: {enabled: true}"), secretNamed("ingress-nginx-admission")
		b, server := install(c), newBackend(secret)
		server.lag = shortOverlap
		server.serveBehind(service("ingress-nginx-controller-admission"))
		ingress := ownObject("networking.k8s.io/v1", "Ingress", "web").
			with(`spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}`)

		withoutOneFailure(func() error { return server.admits(ingress) }, func() {
			theirs := secret.roots()
			Expect(b.planFor(1, specOfComponents(issuing(c))).Changes).To(ContainElement(planned("adopt", secret)))
			b.upgrade(issuing(c))
			Eventually(secret).ShouldNot(beSignedBy(theirs))
			awaitReload(server, secret)

			// A cluster's garbage collector would have deleted these with their Certificates.
			kubectl("delete", "certificaterequests", "--all", "--namespace", namespace)
			b.upgrade(c)
			renew(ownObject(certManagerV1, "Certificate", "ingress-nginx-admission"), secret)
			awaitReload(server, secret)
		})
	})

	It("takes no Secret of a Certificate that is not its own", func() {
		ownNamespace().create()
		selfSigned().create()
		certificate().create()
		Eventually(hooks.secret).Should(exist())
		submit(issuing(hooks.component(selfSigned(), certificate()))).
			awaitStalled(v1alpha1.ReasonOwnershipConflict, hooks.secret().String())
	})

	Context("with a Certificate that cannot be issued,", func() {
		broken := func() object { return certificate().with(`spec: {issuerRef: {name: absent}}`) }
		apply := func(b bundle, timeout time.Duration, c object, mode string) pluginCall {
			first := phase("certificates", inline("certificates", selfSigned(), c))
			first.Timeout = lasting(timeout)
			return kubectlBundle("apply", "-f", fileHolding(b.declaration(v1alpha1.PlatformBundleSpec{
				Phases: []v1alpha1.Phase{first, phase("app", inline("app", configMap("app", mode)))},
			})))
		}

		It("does not pass that phase, and fails kubectl bundle apply", func() {
			b := newBundle()
			Expect(apply(b, 3*time.Second, broken(), "one").exitsWith(1).stdout).To(mention(broken().String()))
			Expect(configMapNamed("app")).To(beGone())

			apply(b, patience, certificate(), "one").output()
			Expect(hooks.secret()).To(exist())
		})

		It("does not succeed on the readiness that it had before it was broken", func() {
			b := newBundle()
			apply(b, patience, certificate(), "one").output()
			Expect(apply(b, 3*time.Second, broken(), "two").exitsWith(1).stdout).To(mention(broken().String()))
			Expect(configMapNamed("app")).To(haveMode("one"))
			Expect(b.outcomes()).To(HaveExactElements(v1alpha1.OutcomeFailed, v1alpha1.OutcomeSucceeded))
		})
	})
})
