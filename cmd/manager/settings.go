package main

import (
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"github.com/platformbundle/operator/controllers"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/source"
)

// A Lease counts in whole seconds, and a shorter one could run out before its holder has noticed.
const minLeaseDuration = 4 * time.Second

type settings struct {
	controllers.Options
	logging zap.Options

	leaderElect   bool
	leaseDuration time.Duration

	probeAddress, profilerAddress   string
	metricsAddress, metricsCertPath string
	metricsSecure                   bool

	protectState, printVersion bool
}

func parseFlags() settings {
	var s settings
	flag.StringVar(&s.Namespace, "namespace", "platformbundle-system",
		"Namespace that holds the operator's state. It is created if it is missing.")
	flag.BoolVar(&s.leaderElect, "leader-elect", false, "Elect a leader, so that several replicas can run.")
	flag.DurationVar(&s.leaseDuration, "leader-elect-lease-duration", 15*time.Second,
		"How long a standby waits for a leader that has gone silent.")
	flag.StringVar(&s.metricsAddress, "metrics-bind-address", "0", "Address of the metrics endpoint, or 0 for none.")
	flag.BoolVar(&s.metricsSecure, "metrics-secure", true,
		"Serve metrics over TLS, and only to those who may get /metrics. If false, over HTTP to anyone.")
	flag.StringVar(&s.metricsCertPath, "metrics-cert-path", "",
		"Folder with the metrics endpoint's tls.crt and tls.key. The default is a self-signed certificate.")
	flag.StringVar(&s.probeAddress, "health-probe-bind-address", ":8081",
		"Address of /healthz and /readyz, or 0 for none.")
	flag.StringVar(&s.profilerAddress, "pprof-bind-address", "0",
		"Address of Go's profiler, or 0 for none. It has no authentication: use a loopback address.")
	flag.BoolVar(&s.AllowLoopbackSources, "allow-loopback-sources", false,
		"Let sources and the members of fleets be on the operator's own host.")
	flag.StringVar(&s.SourceMirrors, "source-mirrors", "",
		"File that lists mirrors to use in place of the sources that bundles name.")
	flag.Func("clusterprofile-provider-file", "File that lists the access providers for a fleet's ClusterProfiles.",
		func(path string) (err error) {
			s.ClusterProfileProviders, err = inventory.LoadProviders(path)
			return err
		})
	flag.BoolVar(&s.RequireServiceAccount, "require-service-account", false,
		"Refuse bundles that have no serviceAccountRef.")
	flag.BoolVar(&s.protectState, "protect-state", false,
		"Add admission policies that keep the namespace and the CRDs from being deleted while bundles or fleets exist.")
	flag.StringVar(&s.ClusterName, "cluster-name", "",
		"Name of the cluster in notifications. The default is the UID of kube-system.")
	flag.BoolVar(&s.printVersion, "version", false, "Print the version and exit.")
	s.logging.BindFlags(flag.CommandLine)
	// The errors that are logged concern the cluster, and a stack says nothing about them.
	_ = flag.Set("zap-stacktrace-level", "panic")
	flag.Parse()
	return s
}

// check finds the mistakes that waiting would not fix.
func (s settings) check() error {
	if flag.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q: write a flag's value as --flag=value", flag.Arg(0))
	}
	if faults := validation.IsDNS1123Label(s.Namespace); len(faults) > 0 {
		return fmt.Errorf("--namespace %q: %s", s.Namespace, strings.Join(faults, "; "))
	}
	if s.leaseDuration < minLeaseDuration {
		return fmt.Errorf("--leader-elect-lease-duration must be at least %s", minLeaseDuration)
	}
	if err := source.CheckMirrors(s.SourceMirrors); err != nil {
		return err
	}
	if s.metricsCertPath == "" {
		return nil
	}
	if !s.metricsSecure {
		return errors.New("--metrics-cert-path needs --metrics-secure")
	}
	// The server would fall back to a self-signed certificate without a word.
	cert, key := filepath.Join(s.metricsCertPath, "tls.crt"), filepath.Join(s.metricsCertPath, "tls.key")
	if _, err := tls.LoadX509KeyPair(cert, key); err != nil {
		return fmt.Errorf("--metrics-cert-path: %w", err)
	}
	return nil
}
