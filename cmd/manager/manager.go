package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/controllers"
	"github.com/platformbundle/operator/internal/metrics"
)

// newManager makes no request, so that the probes answer while the API server does not.
func newManager(ctx context.Context, s settings) (manager.Manager, error) {
	restConfig, err := config.GetConfig()
	if err != nil {
		return nil, fmt.Errorf("finding the cluster (set KUBECONFIG, or run in a pod): %w", err)
	}
	restConfig.UserAgent = s.UserAgent
	requests := metrics.NewRequests()
	restConfig.Wrap(requests.Wrap)
	ctrlmetrics.Registry.MustRegister(requests, metrics.BuildInfo(version))

	leadership := &lease{duration: s.leaseDuration}
	electorConfig := leadership.elector(restConfig)
	if s.leaderElect {
		restConfig, s.Leads = leadership.fence(restConfig), leadership.check
	}

	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, fmt.Errorf("registering types: %w", err)
	}
	mgr, err := manager.New(restConfig, manager.Options{
		Scheme:                        scheme,
		Metrics:                       metricsOptions(s),
		HealthProbeBindAddress:        s.probeAddress,
		PprofBindAddress:              s.profilerAddress,
		LeaderElection:                s.leaderElect,
		LeaderElectionID:              leaseName,
		LeaderElectionConfig:          electorConfig,
		LeaderElectionNamespace:       s.Namespace,
		LeaderElectionReleaseOnCancel: true,
		// The proportions of Kubernetes' own controllers: 15, 10 and 2 seconds.
		LeaseDuration: &s.leaseDuration,
		RenewDeadline: new(s.leaseDuration * 10 / 15),
		RetryPeriod:   new(s.leaseDuration * 2 / 15),
	})
	if err != nil {
		return nil, fmt.Errorf("creating the manager: %w", err)
	}
	if err := mgr.AddHealthzCheck("ping", healthz.Ping); err != nil {
		return nil, fmt.Errorf("adding probes: %w", err)
	}
	if err := controllers.Setup(ctx, mgr, s.Options); err != nil {
		return nil, fmt.Errorf("setting up the controller: %w", err)
	}
	if s.protectState {
		if err := mgr.Add(protectState(mgr.GetClient(), s.Namespace)); err != nil {
			return nil, fmt.Errorf("protecting the state: %w", err)
		}
	}
	return mgr, nil
}

func metricsOptions(s settings) server.Options {
	options := server.Options{BindAddress: s.metricsAddress}
	if s.metricsSecure {
		options.SecureServing, options.CertDir = true, s.metricsCertPath
		options.FilterProvider = filters.WithAuthenticationAndAuthorization
		// A scrape gains nothing from HTTP/2, whose streams let a stranger cause much work.
		options.TLSOpts = []func(*tls.Config){func(c *tls.Config) { c.NextProtos = []string{"http/1.1"} }}
	}
	return options
}
