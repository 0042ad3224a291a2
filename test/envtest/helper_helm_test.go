package envtest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/corpus"
)

// helmCLI is a real Helm, which `make helm` puts in bin/.
type helmCLI string

const (
	helm3 helmCLI = "helm3"
	helm4 helmCLI = "helm4"
)

// try runs Helm against the current cluster. It inherits no environment, so it has none of the developer's settings.
func (h helmCLI) try(namespace string, args ...string) (string, error) {
	GinkgoHelper()
	program := filepath.Join(corpus.RepoRoot(), "bin", string(h))
	Expect(program).To(BeAnExistingFile(), "run `make helm`")
	if args[0] == "install" || args[0] == "upgrade" {
		// It changes no object, and would have the API server merge the schemas of all CRDs.
		args = append(args, "--disable-openapi-validation")
	}
	command := exec.Command(program, append(args, "--namespace", namespace)...)
	command.Env = []string{"HOME=" + GinkgoT().TempDir(), "KUBECONFIG=" + cluster.kubeconfig}
	output, err := command.CombinedOutput()
	return string(output), err
}

func (h helmCLI) run(namespace string, args ...string) string {
	GinkgoHelper()
	output, err := h.try(namespace, args...)
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	return output
}

// install installs a chart on disk with the release name, namespace and values of c.
func (h helmCLI) install(c v1alpha1.Component, chart string) {
	GinkgoHelper()
	args := []string{"install", c.GetReleaseName(), chart, "--create-namespace"}
	if c.Values != nil {
		args = append(args, "--values", fileHolding(string(c.Values.Raw)))
	}
	output, err := h.try(c.GetNamespace(), args...)
	// On a busy machine Helm looks for the kinds of crds/ before discovery lists them. It has written nothing else by then.
	if err != nil && strings.Contains(output, "ensure CRDs are installed first") {
		output, err = h.try(c.GetNamespace(), args...)
	}
	Expect(err).NotTo(HaveOccurred(), "%s", output)
}

func (h helmCLI) releases(namespace string) []string {
	GinkgoHelper()
	return strings.Fields(h.run(namespace, "list", "--short"))
}

func fileHolding(text string) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "input.yaml")
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

func adopting(c v1alpha1.Component) v1alpha1.Component {
	c.Adopt = true
	return c
}

// pathsOfJobsWritten shows whether a hook has run, also one whose Job has been deleted since.
func pathsOfJobsWritten() []string {
	return slices.DeleteFunc(writtenPaths(), func(path string) bool { return !strings.HasPrefix(path, "/apis/batch/") })
}
