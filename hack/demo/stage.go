package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
	"github.com/platformbundle/operator/test/chartrepo"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/corpus"
	"github.com/platformbundle/operator/test/manager"
	"github.com/platformbundle/operator/test/simulator"
)

const stateNamespace = "platformbundle-system"

// stage is everything that the demo runs. Only the manager goes through the proxy, so the counts are the manager's.
type stage struct {
	proxy   *apiproxy.Proxy
	manager *manager.Process
	// config is an administrator's.
	config    *rest.Config
	workloads *simulator.Simulator
	chartsURL string

	dir      string // holds the kubeconfig and the manager's log
	cleanups []func() error
}

func (s *stage) kubeconfigPath() string { return filepath.Join(s.dir, "kubeconfig") }
func (s *stage) logPath() string        { return filepath.Join(s.dir, "manager.log") }

func (s *stage) onClose(cleanup func()) {
	s.cleanups = append(s.cleanups, func() error { cleanup(); return nil })
}

// close stops whatever has been started, newest first.
func (s *stage) close() (err error) {
	for _, cleanup := range slices.Backward(s.cleanups) {
		err = errors.Join(err, cleanup())
	}
	return err
}

// serveCharts serves the demo's chart and those in dir, and points the bundle at them.
func (s *stage) serveCharts(bundle *v1alpha1.PlatformBundle, dir string) error {
	repo, err := chartrepo.Serve(dir)
	if err != nil {
		return err
	}
	s.onClose(repo.Close)
	s.chartsURL = repo.URL
	redirect(bundle, repo.URL, dir != "")
	if dir != "" {
		heading("Serving %s at %s, in place of every Helm repository", dir, repo.URL)
	}
	return repo.AddDir(filepath.Join(corpus.RepoRoot(), "hack", "demo", "chart"))
}

func (s *stage) start(ctx context.Context, binary string) error {
	heading("Starting a throw-away control plane")
	config, err := s.startControlPlane()
	if err != nil {
		return err
	}
	if err := announceServer(config); err != nil {
		return err
	}

	simulation, stop := context.WithCancel(ctx)
	s.onClose(stop)
	s.config = config
	if s.workloads, err = simulator.Start(simulation, config); err != nil {
		return err
	}
	fmt.Println("Workloads are simulated: no Pod runs, and a stand-in marks them ready.")
	return s.startManager(binary, config)
}

func (s *stage) startControlPlane() (*rest.Config, error) {
	plane, err := controlplane.Start()
	if err != nil {
		return nil, err
	}
	s.cleanups = append(s.cleanups, plane.Stop)
	kubeconfig, err := plane.Kubeconfig()
	if err != nil {
		return nil, err
	}
	return plane.Config, os.WriteFile(s.kubeconfigPath(), kubeconfig, 0o600)
}

func announceServer(config *rest.Config) error {
	server, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return err
	}
	version, err := server.ServerVersion()
	if err != nil {
		return err
	}
	fmt.Printf("A real kube-apiserver %s and etcd are running at %s\n", version.GitVersion, config.Host)
	return nil
}

func (s *stage) startManager(binary string, config *rest.Config) (err error) {
	if s.proxy, err = apiproxy.Start(config); err != nil {
		return err
	}
	s.onClose(s.proxy.Close)

	log, err := os.Create(s.logPath())
	if err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, log.Close)

	s.manager, err = manager.Start(binary, s.proxy.Kubeconfig(), log,
		"--namespace="+stateNamespace, "--allow-loopback-sources")
	if err != nil {
		return err
	}
	s.onClose(s.manager.Stop)
	fmt.Printf("The real %s is running, behind a proxy that counts its requests.\n", binary)
	return nil
}

// logTail returns the end of the manager's log, which is removed when the demo ends.
func (s *stage) logTail() string {
	const length = 20
	data, err := os.ReadFile(s.logPath())
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")
	return "the manager's log ends:\n" + strings.Join(lines[max(0, len(lines)-length):], "\n")
}
