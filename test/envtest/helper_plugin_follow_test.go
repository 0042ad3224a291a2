package envtest_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"

	"github.com/creack/pty"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// declaring returns a file that declares the bundle with one phase, named "main", after other objects.
func (b bundle) declaring(components []v1alpha1.Component, others ...object) string {
	GinkgoHelper()
	return fileHolding(manifests(others...) + "\n---\n" + b.declaration(v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{phase("main", components...)}}))
}

func (b bundle) declaration(spec v1alpha1.PlatformBundleSpec) string {
	GinkgoHelper()
	return string(must(yaml.Marshal(&v1alpha1.PlatformBundle{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "PlatformBundle"},
		ObjectMeta: metav1.ObjectMeta{Name: b.name()}, Spec: spec,
	})))
}

// applyCall applies the bundle with one phase, named "main".
func (b bundle) applyCall(components ...v1alpha1.Component) pluginCall {
	GinkgoHelper()
	return kubectlBundle("apply", "-f", b.declaring(components))
}

func (c pluginCall) plus(args ...string) pluginCall {
	c.args = append(c.args[:len(c.args):len(c.args)], args...)
	return c
}

// pluginTerminal is the plugin on a terminal of 80 by 24.
type pluginTerminal struct {
	keyboard io.Writer
	// output has all that the plugin wrote once exited has its status.
	output *gbytes.Buffer
	exited chan int
}

func (c pluginCall) onTerminal() pluginTerminal {
	GinkgoHelper()
	command := exec.Command(must(pluginBinary()), c.args...)
	command.Env = append([]string{"HOME=" + GinkgoT().TempDir(), "KUBECONFIG=" + cluster.kubeconfig, "TERM=xterm"}, c.env...)
	device := must(pty.StartWithSize(command, &pty.Winsize{Cols: 80, Rows: 24}))
	t := pluginTerminal{keyboard: device, output: gbytes.NewBuffer(), exited: make(chan int, 1)}
	go func() {
		_, _ = io.Copy(t.output, device) // It ends with an error when the plugin exits.
		_ = command.Wait()               // The status tells.
		t.exited <- command.ProcessState.ExitCode()
	}()
	DeferCleanup(func() {
		_ = command.Process.Signal(os.Kill) // It fails only if the plugin has exited.
		device.Close()
	})
	return t
}

func (t pluginTerminal) press(keys string) {
	GinkgoHelper()
	must(io.WriteString(t.keyboard, keys))
}

// startWaiting starts the plugin while the operator is down, and expects it to go on running after it has read the
// bundle, which it does before it watches.
func (c pluginCall) startWaiting() *gexec.Session {
	GinkgoHelper()
	forgetRequests()
	session := c.plus("--kubeconfig", fileHolding(string(cluster.proxy.Kubeconfig()))).start()
	Eventually(cluster.proxy.Requests).Should(ContainElement(And(HaveField("Watch", true), HaveField("Status", http.StatusOK))))
	Expect(session.Exited).NotTo(BeClosed(), func() string { return string(session.Out.Contents()) })
	return session
}
