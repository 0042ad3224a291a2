package controlplane

import (
	"errors"
	"os"
	"path/filepath"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/platformbundle/operator/test/corpus"
)

// makeFrugal has a control plane spend memory to save CPU time. envtest cannot set a program's environment, so the
// programs are started through links in dir to frugal.sh.
func makeFrugal(env *envtest.Environment, assets, dir string) error {
	script := filepath.Join(corpus.RepoRoot(), "test", "controlplane", "frugal.sh")
	etcd, server := env.ControlPlane.Etcd, env.ControlPlane.APIServer
	etcd.Path, server.Path = filepath.Join(dir, "etcd"), filepath.Join(dir, "kube-apiserver")
	etcd.Configure().Set("backend-batch-interval", "2s")
	server.Configure().
		Set("etcd-count-metric-poll-period", "0").
		Set("etcd-db-metric-poll-interval", "0").
		Set("enable-priority-and-fairness", "false"). // It exempts an administrator anyway.
		Append("feature-gates", "APIResponseCompression=false")
	return errors.Join(
		os.Symlink(assets, filepath.Join(dir, "assets")), os.Symlink(script, etcd.Path), os.Symlink(script, server.Path),
	)
}
