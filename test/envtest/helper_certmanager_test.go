package envtest_test

import (
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gexec"

	"github.com/platformbundle/operator/test/corpus"
)

// useClusterWithCertManager starts a cluster that has the CRDs of cert-manager's chart, and its real controllers, which
// `make certmanager` puts in bin/. They end when the calling node is cleaned up.
func useClusterWithCertManager() {
	GinkgoHelper()
	chart := filepath.Join(corpusCharts(), "cert-manager-v1.21.1.tgz")
	program := filepath.Join(corpus.RepoRoot(), "bin", "certmanager")
	if _, err := os.Stat(program); err != nil {
		corpus.Lacking(GinkgoT(), "%v: run `make certmanager`", err)
	}
	useNewCluster()
	definitions := fileHolding(helm3.run("cert-manager", "template", chart,
		"--set", "crds.enabled=true", "--show-only", "templates/crd-*"))
	kubectl("create", "-f", definitions)
	kubectl("wait", "--for=condition=Established", "--timeout", patience.String(), "-f", definitions)

	command := exec.Command(program, "--kubeconfig", cluster.kubeconfig)
	command.Env = []string{"HOME=" + GinkgoT().TempDir()}
	session := must(gexec.Start(command, GinkgoWriter, GinkgoWriter))
	DeferCleanup(func() {
		Expect(session).NotTo(gexec.Exit(), "cert-manager")
		<-session.Kill().Exited
	})
}
