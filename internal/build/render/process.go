package render

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
)

var (
	errWorkerLost = fault.Transientf(v1alpha1.ReasonRenderFailed,
		"the process that rendered the source was ended; if this lasts, raise the operator's memory limit")
	errSlowLookup = fault.Transientf(v1alpha1.ReasonClusterUnavailable,
		"the chart's lookups did not finish within the render's time limit; check the API server")
	errOutOfMemory = errors.New("the worker needs more memory than it was given")
)

// process is the parent's end of a worker. One goroutine uses it at a time.
type process struct {
	command *exec.Cmd
	wire    wire
	stderr  head
}

func startProcess() (*process, error) {
	if !canServe.Load() {
		// The child would run the whole program again, and start children of its own.
		return nil, errors.New("sources cannot be rendered: the program did not call render.ServeIfWorker")
	}
	p := &process{}
	if err := p.start(); err != nil {
		return nil, fault.Transientf(v1alpha1.ReasonRenderFailed,
			"cannot start a process to render the source: %v; check the operator's limits on processes and memory", err)
	}
	return p, nil
}

func (p *process) start() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	p.command = &exec.Cmd{Path: program, Args: []string{program}, Env: []string{workerMarker + "=1"}, Stderr: &p.stderr}
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return fmt.Errorf("opening a pipe: %w", errors.Join(err, stdin.Close()))
	}
	p.wire = newWire(stdout, stdin)
	return p.command.Start()
}

// run has the worker execute a task. After an error the worker is gone.
func (p *process) run(ctx context.Context, t task) (*product, error) {
	timed, cancel := context.WithTimeout(ctx, t.job.Limits.Time)
	defer cancel()
	spare := context.AfterFunc(timed, p.kill)
	done, err := p.wire.converse(timed, t)
	spared := spare()
	if spared && err == nil {
		return done, nil
	}
	timedOut := timed.Err() != nil
	p.stop()
	refused := err != nil && !errors.Is(err, errBrokenPipe)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case refused && timedOut:
		return nil, errSlowLookup
	case refused:
		return nil, err
	case timedOut:
		return nil, failedf("the source did not render within the limit of %s; "+
			"look for a loop that does not end, split it, or give the operator more CPU", t.job.Limits.Time)
	default:
		return nil, p.causeOfDeath()
	}
}

// converse returns the task's product, errBrokenPipe, or an error of its lookup.
func (w wire) converse(ctx context.Context, t task) (*product, error) {
	if err := w.sendRequest(t.job, t.job.Files...); err != nil {
		return nil, err
	}
	for {
		reply, err := receive[fromWorker](w, maxReplyBytes)
		if err != nil {
			return nil, err
		}
		if reply.Result != nil {
			return w.receiveProduct(*reply.Result, t.job.Limits)
		}
		found, err := t.lookup(ctx, reply.Query)
		if err != nil {
			return nil, err
		}
		if err := w.sendRequest(nil, source.File{Data: found}); err != nil {
			return nil, err
		}
	}
}

// causeOfDeath explains a stopped worker's end. It quotes nothing that the worker wrote, which may hold values.
func (p *process) causeOfDeath() error {
	switch {
	case p.stderr.contains("stack overflow"):
		return failedf("the source recurses beyond the limit of %d MiB of stack; "+
			"look for a tpl or template call that reaches itself", maxStackBytes>>20)
	case p.command.ProcessState.ExitCode() == exitOutOfMemory, p.stderr.contains("out of memory"),
		p.stderr.contains("cannot allocate memory"), p.stderr.contains("pthread_create failed"),
		p.stderr.contains("failed to allocate"): // the race detector's words
		return errOutOfMemory
	case p.stderr.contains("panic: "):
		return failedf("the source crashed its renderer; check it with helm template or kustomize build")
	default:
		return errWorkerLost
	}
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it fails only if the worker is gone

func (p *process) stop() {
	p.kill()
	_ = p.command.Wait() // a killed worker always reports an error
}

// head keeps the start of what is written to it, which is where the Go runtime says why it gives up.
type head struct{ data []byte }

func (h *head) Write(p []byte) (int, error) {
	const size = 4 << 10
	h.data = append(h.data, p[:min(len(p), size-len(h.data))]...)
	return len(p), nil
}

func (h *head) contains(text string) bool { return bytes.Contains(h.data, []byte(text)) }
