// Package fleet_test drives a hub and three members, each a real API server with the manager binary.
//
// Each process has clusters of its own, where its specs run one at a time, in any order. Each spec lists members in a
// namespace of its own, and its fleets and bundles are removed after it, so every request that the hub sends during a
// spec is that spec's doing.
package fleet_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/test/manager"
)

const (
	// patience bounds every wait. It is below the default interval, so no spec passes thanks to a periodic pass.
	patience = 4 * time.Minute
	polling  = 50 * time.Millisecond
)

var (
	ctx           = context.Background()
	managerBinary string

	hubCluster, alpha, beta, gamma *cluster
	// members are alpha, beta and gamma. None is listed until a spec lists it.
	members []*cluster
	// namespace is the running spec's own. It exists on the hub, to list clusters in. In a member it does not, until
	// the spec or a bundle creates it.
	namespace string
	namesUsed int
)

// TestMain lets the plugin, which specs run in this process, start its render workers.
func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

func TestFleet(t *testing.T) {
	RegisterFailHandler(Fail)
	log.SetLogger(GinkgoLogr)
	// An API server would call webhooks through the machine's proxy.
	t.Setenv("NO_PROXY", "*")
	if os.Getenv("GOMEGA_DEFAULT_EVENTUALLY_TIMEOUT") == "" {
		SetDefaultEventuallyTimeout(patience)
	}
	SetDefaultEventuallyPollingInterval(polling)
	format.TruncatedDiff = false
	RunSpecs(t, "PlatformFleet")
}

var _ = SynchronizedBeforeSuite(func() []byte {
	return []byte(must(manager.Build("manager")))
}, func(binary []byte) {
	managerBinary = string(binary)
	started := startClusters("hub", "alpha", "beta", "gamma")
	hubCluster, members = started[0], started[1:]
	alpha, beta, gamma = members[0], members[1], members[2]
})

var _ = BeforeEach(func() {
	namespace = uniqueName("spec")
	hubCluster.createNamespace(namespace)
	forgetRequests()
	DeferCleanup(removeFleetsAndBundles)
})

var _ = JustAfterEach(func() {
	var crashed []string
	for _, c := range allClusters() {
		if c.operatorCrashed() {
			crashed = append(crashed, c.Name)
		}
	}
	if len(crashed) > 0 || CurrentSpecReport().Failed() {
		printDiagnosis()
	}
	for _, c := range allClusters() {
		c.restore()
	}
	Expect(crashed).To(BeEmpty(), "managers that exited by themselves")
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
