// Package envtest_test drives the manager binary against a real API server, and knows it only as a user would.
//
// Each process has a cluster of its own, where its specs run one at a time, in any order.
// Each has names of its own and uninstalls its bundles, so every request that
// the operator sends during a spec is that spec's doing.
package envtest_test

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/test/manager"
)

const (
	operatorNamespace = "platformbundle-system"

	// patience bounds every wait. It allows for the largest charts on a busy machine, and is below the default interval,
	// so no spec passes thanks to a periodic pass.
	patience = 4 * time.Minute
	polling  = 50 * time.Millisecond

	// Specs that take long start first, so that no process is left to finish one alone.
	long    = SpecPriority(1)
	longest = SpecPriority(2)
)

var (
	managerBinary string
	// cluster is the cluster of the running spec.
	cluster *testCluster
	// namespace is the running spec's own. It does not exist until the spec, or one of its bundles, creates it.
	namespace string
	namesUsed int
)

func TestEnvtest(t *testing.T) {
	RegisterFailHandler(Fail)
	log.SetLogger(GinkgoLogr)
	// An API server would call webhooks through the machine's proxy.
	t.Setenv("NO_PROXY", cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",.svc")
	// The suite and its managers spend memory to save CPU time.
	debug.SetGCPercent(400)
	t.Setenv("GOGC", "400")
	if os.Getenv("GOMEGA_DEFAULT_EVENTUALLY_TIMEOUT") == "" {
		SetDefaultEventuallyTimeout(patience)
	}
	SetDefaultEventuallyPollingInterval(2 * polling) // Each poll costs CPU time, for which the processes compete.
	SetDefaultConsistentlyPollingInterval(2 * polling)
	format.TruncatedDiff = false
	RunSpecs(t, "PlatformBundle operator")
}

var _ = SynchronizedBeforeSuite(func() []byte {
	return []byte(must(manager.Build("manager")))
}, func(binary []byte) {
	managerBinary = string(binary)
	useNewCluster()
})

var _ = BeforeEach(func() {
	namespace = uniqueName("spec")
	forgetRequests()
})

var _ = JustAfterEach(func() {
	crashed := cluster.operatorCrashed()
	if crashed || CurrentSpecReport().Failed() {
		cluster.printDiagnosis()
	}
	cluster.restore()
	Expect(crashed).To(BeFalse(), "the manager exited by itself")
})

func uniqueName(prefix string) string {
	namesUsed++
	return fmt.Sprintf("%s-%03d", prefix, namesUsed)
}

// must returns value, and fails the spec if there is an error.
func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
