package simulation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/test/apiproxy"
	"github.com/platformbundle/operator/test/chartrepo"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/corpus"
	"github.com/platformbundle/operator/test/manager"
	"github.com/platformbundle/operator/test/simulator"
)

const operatorNamespace = "platformbundle-system"

// A rig is the cluster and the operator that a batch of seeds shares.
type rig struct {
	Options
	// ctx ends with the batch, or with the cause that ruins it.
	ctx  context.Context
	ruin context.CancelCauseFunc

	plane  *controlplane.ControlPlane
	client dynamic.Interface
	proxy  *apiproxy.Proxy
	charts *chartrepo.Server
	log    *os.File
	// undo holds what close must do, in the order of starting.
	undo []func() error

	serverMu      sync.Mutex
	simulator     atomic.Pointer[simulator.Simulator]
	stopSimulator context.CancelFunc

	operatorMu sync.Mutex
	operator   *manager.Process
	// electing means that operators start with leader election.
	electing bool
	// electionMu lets one seed at a time freeze the leader.
	electionMu sync.Mutex
}

// start leaves it to close to end what has started, also after an error.
func (r *rig) start(logPath string) (err error) {
	if r.log, err = os.Create(logPath); err != nil {
		return err
	}
	r.undo = append(r.undo, r.log.Close)
	if r.charts, err = chartrepo.Serve(""); err != nil {
		return err
	}
	r.undo = append(r.undo, func() error { r.charts.Close(); return nil })
	if err := r.charts.AddDir(chartDir()); err != nil {
		return err
	}
	if r.plane, err = controlplane.Start(); err != nil {
		return err
	}
	r.undo = append(r.undo, r.plane.Stop)
	config := rest.CopyConfig(r.plane.Config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	if r.client, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	if err := r.startSimulator(); err != nil {
		return err
	}
	if r.proxy, err = apiproxy.Start(config); err != nil {
		return err
	}
	r.undo = append(r.undo, func() error { r.proxy.Close(); return nil })
	if err := r.startOperator(); err != nil {
		return err
	}
	r.undo = append(r.undo, func() error { r.operator.Kill(); return nil })
	return nil
}

func chartDir() string {
	return filepath.Join(corpus.RepoRoot(), "test", "simulation", "testdata", "chart")
}

func (r *rig) close() (err error) {
	r.ruin(nil)
	for i := len(r.undo) - 1; i >= 0; i-- {
		err = errors.Join(err, r.undo[i]())
	}
	return err
}

func (r *rig) startSimulator() error {
	var ctx context.Context
	ctx, r.stopSimulator = context.WithCancel(r.ctx)
	started, err := simulator.Start(ctx, r.plane.Config)
	if err == nil {
		r.simulator.Store(started)
	}
	return err
}

func (r *rig) startOperator() error {
	operator, err := manager.Start(r.Manager, r.proxy.Kubeconfig(), r.log,
		"--namespace="+operatorNamespace, "--allow-loopback-sources", "--zap-log-level=debug",
		fmt.Sprint("--leader-elect=", r.electing), fmt.Sprint("--leader-elect-lease-duration=", leaseDuration))
	if err != nil {
		return err
	}
	r.operator = operator
	go func() {
		var exit interface{ ExitCode() int }
		// Only the rig ends the operator, and it does so by a signal.
		if err := operator.Wait(); !errors.As(err, &exit) || exit.ExitCode() >= 0 {
			r.ruin(fmt.Errorf("the operator has exited by itself: %v", err)) //nolint:errorlint // It may be nil.
		}
	}()
	return nil
}

// crash kills the operator after some more writes, or a second if it makes fewer, and starts another after meanwhile.
func (r *rig) crash(afterWrites int, meanwhile func() error) error {
	r.operatorMu.Lock()
	defer r.operatorMu.Unlock()
	return r.replaceOperator(afterWrites, meanwhile)
}

func (r *rig) replaceOperator(afterWrites int, meanwhile func() error) error {
	select {
	case <-r.proxy.CutAfter(afterWrites):
	case <-time.After(time.Second):
	}
	r.operator.Kill()
	r.proxy.Restore()
	return errors.Join(meanwhile(), r.startOperator())
}

func nothing() error { return nil }

func (r *rig) restartServer() error {
	if !r.serverMu.TryLock() {
		return nil // Another seed's restart serves this one too.
	}
	defer r.serverMu.Unlock()
	// The simulator's watches would back off for up to a minute.
	r.stopSimulator()
	err := r.plane.RestartAPIServer()
	if err == nil {
		err = r.startSimulator()
	}
	if err != nil {
		r.ruin(err)
	}
	return err
}

// eventually tries until it succeeds, and returns the last error once patience has run out.
func (r *rig) eventually(try func() error) error {
	for deadline := time.Now().Add(r.Patience); ; {
		err := try()
		if err == nil || time.Now().After(deadline) {
			return err
		}
		if err := r.sleep(200 * time.Millisecond); err != nil {
			return err
		}
	}
}

func (r *rig) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-r.ctx.Done():
		return context.Cause(r.ctx)
	}
}
