package envtest_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// webhookServer is an admission webhook that allows everything.
type webhookServer struct {
	certificate tls.Certificate
	// caBundle is in base64, as a manifest has it.
	caBundle string
	// onReview, if set, is called before the answer to anything but a dry run, and may delay it.
	onReview func()
	reviews  atomic.Int32
}

// newWebhookServer issues a certificate for host. The server does not answer until it is told to listen.
func newWebhookServer(host string) *webhookServer {
	GinkgoHelper()
	root, template := newRoot(), caTemplate()
	template.IsCA, template.KeyUsage = false, x509.KeyUsageDigitalSignature
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	leaf := root.sign(template)
	chain := leaf.certificate + root.certificate
	return &webhookServer{certificate: must(tls.X509KeyPair([]byte(chain), []byte(leaf.key))), caBundle: encode(chain)}
}

// listen serves on a loopback address until the spec ends, and returns the URL.
func (w *webhookServer) listen(address string) string {
	GinkgoHelper()
	return "https://" + serveTLS(address, w.certificate, w)
}

func (w *webhookServer) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	answering(func(review *admissionv1.AdmissionReview) {
		w.reviews.Add(1)
		if w.onReview != nil && !*review.Request.DryRun {
			w.onReview()
		}
		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
	})(response, request)
}

// interceptConfigMaps has onReview called whenever a ConfigMap is about to be created in the spec's namespace.
func interceptConfigMaps(onReview func()) {
	GinkgoHelper()
	server := newWebhookServer("127.0.0.1")
	server.onReview = onReview
	configuration := webhookConfiguration("ValidatingWebhookConfiguration", "configmaps",
		fmt.Sprintf("{url: %q, caBundle: %q}", server.listen("127.0.0.1:0"), server.caBundle))
	configuration.create()
	DeferCleanup(configuration.delete)

	ownNamespace().create()
	Eventually(func() (int32, error) {
		err := cluster.Create(ctx, configMapNamed("probe").manifest, client.DryRunAll)
		return server.reviews.Load(), err
	}).Should(BeNumerically(">", 0), "the API server has taken up the webhook")
}
