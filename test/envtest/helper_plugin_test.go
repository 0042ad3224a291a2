package envtest_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/platformbundle/operator/test/manager"
)

// pluginBinary builds the plugin when the first spec of the process needs it.
var pluginBinary = sync.OnceValues(func() (string, error) { return manager.Build("kubectl-bundle") })

// pluginCall is a run of `kubectl bundle` against the current cluster. It has none of the developer's settings.
type pluginCall struct {
	args  []string
	stdin string
	// env is laid over HOME, PATH and KUBECONFIG.
	env []string
}

type pluginResult struct {
	stdout, stderr string
	status         int
}

func kubectlBundle(args ...string) pluginCall { return pluginCall{args: args} }

func (c pluginCall) reading(stdin string) pluginCall {
	c.stdin = stdin
	return c
}

func (c pluginCall) withEnv(variables ...string) pluginCall {
	c.env = variables
	return c
}

// start leaves the plugin running, until the spec ends at the latest.
func (c pluginCall) start() *gexec.Session {
	GinkgoHelper()
	command := exec.Command(must(pluginBinary()), c.args...)
	command.Env = []string{"HOME=" + GinkgoT().TempDir(), "PATH=" + os.Getenv("PATH"), "KUBECONFIG=" + cluster.kubeconfig}
	command.Env = append(command.Env, c.env...)
	command.Stdin = strings.NewReader(c.stdin)
	session := must(gexec.Start(command, nil, GinkgoWriter))
	DeferCleanup(func() { <-session.Kill().Exited })
	return session
}

// run waits for the plugin to exit, whatever its status.
func (c pluginCall) run() pluginResult {
	GinkgoHelper()
	session := c.start()
	Eventually(session.Exited).Should(BeClosed(), func() string { return string(session.Out.Contents()) })
	return pluginResult{string(session.Out.Contents()), string(session.Err.Contents()), session.ExitCode()}
}

// exitsWith runs the plugin and expects an exit status.
func (c pluginCall) exitsWith(status int) pluginResult {
	GinkgoHelper()
	result := c.run()
	Expect(result.status).To(Equal(status), "kubectl bundle %s printed:\n%s%s", strings.Join(c.args, " "), result.stdout, result.stderr)
	return result
}

// output runs the plugin, expects it to succeed, and returns its standard output.
func (c pluginCall) output() string {
	GinkgoHelper()
	return c.exitsWith(0).stdout
}
