package main

import (
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/corpus"
)

func (s *stage) printInvitation(commands []string) {
	heading("It all stays up until Ctrl-C. In another terminal:")
	fmt.Printf("  export KUBECONFIG=%s\n", s.kubeconfigPath())
	path := filepath.Join(corpus.RepoRoot(), "bin") // kubectl finds its plugins on the PATH.
	if kubectl, err := exec.LookPath(filepath.Join(controlplane.Assets(), "kubectl")); err == nil {
		path += ":" + filepath.Dir(kubectl)
	}
	fmt.Printf("  export PATH=\"%s:$PATH\"\n", path)
	for _, command := range append(commands, "tail -f "+s.logPath()) {
		fmt.Println(" ", command)
	}
}

func bundleCommands(bundle string) []string {
	selector := v1alpha1.BundleLabel + "=" + bundle
	return []string{
		"kubectl get pb",
		"kubectl bundle status " + bundle + " --watch",
		"kubectl get crds,deployments,services -A -l " + selector,
		"kubectl delete deployments -A -l " + selector + "  # put back at once",
		"kubectl delete pb " + bundle + "   # uninstalls it",
	}
}
