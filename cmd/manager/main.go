// Command manager runs the PlatformBundle operator.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/store"
	build "github.com/platformbundle/operator/internal/version"
)

// version is set by the linker.
var version string

var errDeposed = errors.New("the lease was lost")

func main() {
	render.ServeIfWorker()

	version = build.Of(version)
	s := parseFlags()
	if s.printVersion {
		fmt.Println(version)
		return
	}
	s.Version, s.UserAgent = version, "platformbundle/"+version

	logger := setUpLogging(&s.logging)
	err := run(signals.SetupSignalHandler(), s)
	switch { // To exit would end in the kubelet's back-off.
	case errors.Is(err, errDeposed): // An outage of the API server costs the lease.
		logger.Info("The lease is lost. Starting again as a standby")
		err = restart()
	case errors.Is(err, store.ErrRestored):
		logger.Info("The cluster has been restored to an earlier time. Starting again")
		err = restart()
	}
	if err != nil {
		logger.Error(err, "The manager has stopped")
		os.Exit(1)
	}
	logger.Info("Stopped")
}

func run(ctx context.Context, s settings) error {
	if err := s.check(); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	s.Restored = func() { cancel(store.ErrRestored) }
	mgr, err := newManager(ctx, s)
	if err != nil {
		return err
	}
	log.Log.Info("Starting", "version", version, "namespace", s.Namespace, "leaderElect", s.leaderElect,
		"requireServiceAccount", s.RequireServiceAccount)
	err = mgr.Start(ctx)
	if cause := context.Cause(ctx); errors.Is(cause, store.ErrRestored) {
		return cause
	}
	// controller-runtime gives this error no type.
	if err != nil && err.Error() == "leader election lost" {
		if ctx.Err() != nil {
			return nil
		}
		return errDeposed
	}
	return err
}
