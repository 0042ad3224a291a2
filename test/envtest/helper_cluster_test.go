package envtest_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/manager"
	"github.com/platformbundle/operator/test/simulator"
)

// someoneElse is the field manager of the specs' own writes.
const someoneElse = "someone-else"

var ctx = context.Background()

// testCluster is a control plane with simulated workloads and an operator. Only the operator goes through the proxy.
type testCluster struct {
	client.Client
	plane      *controlplane.ControlPlane
	discovery  *discovery.DiscoveryClient
	config     *rest.Config
	kubeconfig string
	workloads  *simulator.Simulator
	proxy      *apiproxy.Proxy
	operator   *manager.Process // nil while a spec has it stopped
	flags      []string
	log        *os.File
	// metrics is where the operator serves them to anyone, unless flags say otherwise.
	metrics string
}

// useNewCluster starts a cluster and makes it the current one, until the calling node is cleaned up.
func useNewCluster() {
	GinkgoHelper()
	plane := must(controlplane.Start())
	DeferCleanup(plane.Stop)

	config := rest.CopyConfig(plane.Config)
	config.WarningHandler = rest.NoWarnings{}
	types := runtime.NewScheme()
	Expect(scheme.AddToScheme(types)).To(Succeed())
	Expect(v1alpha1.AddToScheme(types)).To(Succeed())
	simulation, stopSimulation := context.WithCancel(ctx)
	DeferCleanup(stopSimulation)

	dir := GinkgoT().TempDir()
	previous := cluster
	cluster = &testCluster{
		Client:     client.WithFieldOwner(must(client.New(config, client.Options{Scheme: types})), someoneElse),
		plane:      plane,
		discovery:  must(discovery.NewDiscoveryClientForConfig(config)),
		config:     config,
		kubeconfig: filepath.Join(dir, "kubeconfig"),
		workloads:  must(simulator.Start(simulation, config)),
		proxy:      must(apiproxy.Start(config)),
		log:        must(os.Create(filepath.Join(dir, "manager.log"))),
	}
	DeferCleanup(func() { cluster = previous })
	DeferCleanup(cluster.log.Close)
	DeferCleanup(cluster.proxy.Close)
	Expect(os.WriteFile(cluster.kubeconfig, must(plane.Kubeconfig()), 0o600)).To(Succeed())

	namespaceNamed(operatorNamespace).create()
	cluster.startOperator()
	DeferCleanup(cluster.killOperator)
}

func (c *testCluster) startOperator() {
	GinkgoHelper()
	flags := append([]string{"--namespace", operatorNamespace, "--allow-loopback-sources"}, c.flags...)
	c.metrics = ""
	if !strings.Contains(strings.Join(flags, " "), "--metrics-bind-address") {
		c.metrics = must(controlplane.ReserveAddress())
		flags = append(flags, "--metrics-bind-address="+c.metrics, "--metrics-secure=false")
	}
	c.operator = must(manager.Start(managerBinary, c.proxy.Kubeconfig(), c.log, flags...))
}

// runOperatorWith restarts the operator with further flags, until the calling node is cleaned up.
func (c *testCluster) runOperatorWith(flags ...string) {
	GinkgoHelper()
	c.whileOperatorIsDown(func() { c.flags = flags })
	DeferCleanup(func() { c.whileOperatorIsDown(func() { c.flags = nil }) })
}

// killOperator gives the operator no chance to tidy up.
func (c *testCluster) killOperator() {
	if c.operator != nil {
		c.operator.Kill()
		c.operator = nil
	}
}

// whileOperatorIsDown stops the operator as a kubelet would, calls meanwhile, and starts a new one.
func (c *testCluster) whileOperatorIsDown(meanwhile func()) {
	GinkgoHelper()
	c.operator.Stop()
	c.operator = nil
	meanwhile()
	c.startOperator()
}

func (c *testCluster) restartOperator() {
	GinkgoHelper()
	c.whileOperatorIsDown(func() {})
}

func (c *testCluster) operatorCrashed() bool {
	if c.operator == nil {
		return false
	}
	select {
	case <-c.operator.Exited():
		return true
	default:
		return false
	}
}

// restore leaves a running operator that reaches the API server, whatever a spec did or left half done.
func (c *testCluster) restore() {
	GinkgoHelper()
	c.proxy.Restore()
	c.proxy.SetDown(false)
	if c.operator == nil || c.operatorCrashed() {
		c.startOperator()
	}
}

func (c *testCluster) operatorLog() string {
	GinkgoHelper()
	return string(must(os.ReadFile(c.log.Name())))
}

func (c *testCluster) printDiagnosis() {
	GinkgoWriter.Printf("The manager's log ends:\n%s\n", lastLines(strings.Split(c.operatorLog(), "\n")))
	GinkgoWriter.Printf("Its last writes:\n%s\n", lastLines(describeRequests(c.proxy.Writes())))
	var bundles v1alpha1.PlatformBundleList
	Expect(c.List(ctx, &bundles)).To(Succeed())
	for _, b := range bundles.Items {
		GinkgoWriter.Printf("Status of %s, at generation %d:\n%s\n", b.Name, b.Generation, must(yaml.Marshal(b.Status)))
	}
}

func lastLines(lines []string) string {
	const shown = 30
	return strings.Join(lines[max(0, len(lines)-shown):], "\n")
}

// kubectl runs the kubectl that came with the control plane, and returns what it printed.
func kubectl(args ...string) string {
	GinkgoHelper()
	output, err := tryKubectl(args...)
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	return output
}

func tryKubectl(args ...string) (string, error) {
	args = append([]string{"--kubeconfig", cluster.kubeconfig, "--cache-dir", GinkgoT().TempDir()}, args...)
	output, err := exec.Command(filepath.Join(controlplane.Assets(), "kubectl"), args...).CombinedOutput()
	return string(output), err
}
