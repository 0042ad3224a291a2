// Package manager runs the operator's real binary as a child process.
package manager

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// gracePeriod is longer than the 30 seconds that a controller-runtime manager gives itself to stop.
const gracePeriod = 45 * time.Second

// Process is a running manager.
type Process struct {
	process *os.Process
	exited  chan struct{}
	err     error // set before exited is closed
}

// Start runs binary against the cluster in kubeconfig, and sends all its output to log. Probes and metrics are off
// unless args turn them on, so that managers can run concurrently. Start does not wait for the manager to be ready.
func Start(binary string, kubeconfig []byte, log io.Writer, args ...string) (*Process, error) {
	dir, err := os.MkdirTemp("", "platformbundle-manager-")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}

	quiet := []string{"--health-probe-bind-address=0", "--metrics-bind-address=0"}
	cmd := exec.Command(binary, slices.Concat(quiet, args)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+path)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("starting the manager: %w", err), os.RemoveAll(dir))
	}

	p := &Process{process: cmd.Process, exited: make(chan struct{})}
	go func() {
		p.err = errors.Join(cmd.Wait(), os.RemoveAll(dir))
		close(p.exited)
	}()
	return p, nil
}

// PID returns the manager's process ID.
func (p *Process) PID() int { return p.process.Pid }

// Stop sends SIGTERM and waits for the manager to exit. One that outstays its grace period is killed.
func (p *Process) Stop() {
	_ = p.process.Signal(syscall.SIGTERM) // fails only if it has exited already
	select {
	case <-p.exited:
	case <-time.After(gracePeriod):
		p.Kill()
	}
}

// Kill ends the manager as a crash would, and waits for it to be gone.
func (p *Process) Kill() {
	_ = p.process.Kill() // fails only if it has exited already
	<-p.exited
}

// Exited is closed once the manager has exited, for whatever reason.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the manager to exit, and returns nil if its exit code was 0.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}
