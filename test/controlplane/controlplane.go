// Package controlplane runs a throw-away kube-apiserver and etcd on loopback, with the PlatformBundle CRD installed.
package controlplane

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/platformbundle/operator/test/corpus"
)

// serviceRange keeps the API server's calls to webhooks on loopback. It dials a Service's cluster IP, and envtest's
// default range, 10.0.0.0/24, would send those calls to whatever network the machine is on.
const serviceRange = "127.96.0.0/16"

// patience allows for a small machine that is compiling at the same time.
const patience = 2 * time.Minute

// ControlPlane is a running API server and its etcd. No controllers run beside them.
type ControlPlane struct {
	// Config has an administrator's rights and no client-side rate limit.
	Config *rest.Config

	env *envtest.Environment
}

// Assets returns the folder of the control plane's binaries: $KUBEBUILDER_ASSETS, or else bin/controlplane.
func Assets() string {
	return cmp.Or(os.Getenv("KUBEBUILDER_ASSETS"), filepath.Join(corpus.RepoRoot(), "bin", "controlplane"))
}

// Start runs the binaries in Assets. It never uses an existing cluster. Each flag is a further one for the API server,
// as name=value.
func Start(flags ...string) (*ControlPlane, error) {
	assets := Assets()
	for _, program := range []string{"etcd", "kube-apiserver"} {
		if _, err := exec.LookPath(filepath.Join(assets, program)); err != nil {
			return nil, fmt.Errorf("no control plane: run `make controlplane` or set KUBEBUILDER_ASSETS: %w", err)
		}
	}

	env := environment(assets, filepath.Join(corpus.RepoRoot(), "config", "crd", "bases"))
	if err := reserveAddresses(env); err != nil {
		return nil, err
	}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		env.ControlPlane.GetAPIServer().Configure().Set(name, value)
	}
	// A folder of envtest's own making goes when its process stops, and with it etcd's data or the server's certificate.
	dir, err := os.MkdirTemp("", "platformbundle-controlplane-")
	if err != nil {
		return nil, err
	}
	env.ControlPlane.APIServer.CertDir, env.ControlPlane.Etcd.DataDir = dir, filepath.Join(dir, "data")
	if testing.Testing() { // A benchmark or a demo shows an ordinary API server.
		if err := makeFrugal(env, assets, dir); err != nil {
			return nil, errors.Join(err, os.RemoveAll(dir))
		}
	}
	config, err := env.Start()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the control plane from %s: %w", assets, err), env.Stop(), os.RemoveAll(dir))
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	return &ControlPlane{Config: config, env: env}, nil
}

func environment(assets, crds string) *envtest.Environment {
	env := &envtest.Environment{
		UseExistingCluster:       new(false),
		CRDDirectoryPaths:        []string{crds},
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	env.ControlPlane.Etcd = &envtest.Etcd{Path: filepath.Join(assets, "etcd")}
	env.ControlPlane.Etcd.Configure().Set("unsafe-no-fsync", "true")

	server := env.ControlPlane.GetAPIServer()
	server.Path = filepath.Join(assets, "kube-apiserver")
	server.Configure().
		Set("service-cluster-ip-range", serviceRange).
		Set("advertise-address", "127.0.0.1").
		// The default reconciler refuses to publish a loopback address.
		Set("endpoint-reconciler-type", "none").
		// Without it, one open watch holds up Stop for a minute.
		Set("shutdown-watch-termination-grace-period", "1s")
	return env
}

// Kubeconfig returns an administrator's kubeconfig file.
func (c *ControlPlane) Kubeconfig() ([]byte, error) {
	if len(c.env.KubeConfig) == 0 {
		return nil, errors.New("the control plane has no kubeconfig")
	}
	return slices.Clone(c.env.KubeConfig), nil
}

// EtcdURL returns the address of etcd, which asks for no credentials.
func (c *ControlPlane) EtcdURL() string { return c.env.ControlPlane.Etcd.URL.String() }

// RestartAPIServer stops the API server, and returns once a new one serves the same etcd at the same address.
func (c *ControlPlane) RestartAPIServer() error {
	server := c.env.ControlPlane.APIServer
	if err := server.Stop(); err != nil {
		return fmt.Errorf("stopping the API server: %w", err)
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("starting the API server again: %w", err)
	}
	return nil
}

// Stop ends both processes and removes their data.
func (c *ControlPlane) Stop() error {
	if err := errors.Join(c.env.Stop(), os.RemoveAll(c.env.ControlPlane.APIServer.CertDir)); err != nil {
		return fmt.Errorf("stopping the control plane: %w", err)
	}
	return nil
}
