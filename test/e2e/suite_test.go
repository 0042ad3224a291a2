// Package e2e_test runs the operator's image and packaged chart on a cluster with a real kubelet, garbage collector and
// namespace controller. hack/e2e makes that cluster, and describes it in these variables:
//
//	E2E_DIR        a folder that holds chart.tgz, manager and kubectl-bundle, and that the suite may write to
//	E2E_VERSION    the version that the image was built with
//	E2E_NODE_EXEC  the words to put before a command so that it runs on the node, if any are needed
//	KUBECONFIG     the cluster's administrator
package e2e_test

import (
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// patience bounds every wait. It is below the default interval, so no spec passes thanks to a periodic pass.
const patience = 4 * time.Minute

var (
	workDir = os.Getenv("E2E_DIR")
	cluster client.Client
)

func TestE2E(t *testing.T) {
	if workDir == "" {
		t.Skip("this suite needs a cluster with a kubelet: run make test-e2e")
	}
	RegisterFailHandler(Fail)
	log.SetLogger(GinkgoLogr)
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	RunSpecs(t, "PlatformBundle operator, on real pods")
}

var _ = BeforeSuite(func() {
	Expect(os.Getenv("KUBECONFIG")).NotTo(BeEmpty(), "the suite never falls back on your own cluster")
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	config.QPS = -1
	Expect(v1alpha1.AddToScheme(scheme.Scheme)).To(Succeed())
	Expect(apiextensionsv1.AddToScheme(scheme.Scheme)).To(Succeed())
	cluster = must(client.New(config, client.Options{}))
})

var _ = JustAfterEach(func() {
	if CurrentSpecReport().Failed() {
		printDiagnosis()
	}
})

// must returns value, and fails the spec if there is an error.
func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
