package render

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/source"
)

const (
	endlessLoop = `{{ range 1000000000000 }}{{ end }}`
	// announce tells a test, by a lookup, that the template is running.
	announce = `{{ $_ := lookup "v1" "Node" "" "" }}`
)

func ownRenderer(t *testing.T) *Renderer {
	t.Helper()
	r := &Renderer{pool: newPool(budgetFor(2<<30, 2)), limits: defaultLimits}
	t.Cleanup(r.Close)
	return r
}

func expectHealthy(t *testing.T, r *Renderer) {
	t.Helper()
	expectText(t, mustRender(t, r, printing("fine").chart("")), "fine")
}

// stuckChart returns a chart that loops for ever, and calls started when it begins to.
func stuckChart(started func()) Input {
	f := printing(announce + endlessLoop)
	f["Chart.yaml"] = chartYAML("stuck")
	in := f.chart("")
	in.Lookup = func(context.Context, Query) ([]byte, error) {
		started()
		return nil, nil
	}
	return in
}

func TestARunawayChartFailsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		template, want string
		tighten        func(*limits)
	}{
		"tpl recursion":  {`{{ tpl .Values.again . }}`, "limit of 32 MiB of stack", func(*limits) {}},
		"cyclic value":   {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ print $d }}`, "limit of 32 MiB of stack", func(*limits) {}},
		"one allocation": {`{{ repeat 100000000000 "x" }}`, "1024 MiB of memory", func(*limits) {}},
		"loop":           {endlessLoop, "limit of 200ms", func(l *limits) { l.Time = 200 * time.Millisecond }},
		"output":         {`{{ repeat 2000000 "x" }}`, "more than the limit of 1 MiB", func(l *limits) { l.OutputBytes = 1 << 20 }},
		"growth": {
			`{{ $l := list }}{{ range 100 }}{{ $l = append $l (repeat 1000000 "x") }}{{ end }}` + endlessLoop + `{{ len $l }}`,
			"96 MiB of memory", func(l *limits) { l.MemoryBytes = 96 << 20 }},
	} {
		t.Run(name, func(t *testing.T) {
			r := ownRenderer(t)
			c.tighten(&r.limits)
			_, err := r.Render(t.Context(), printing(c.template).chart(`{"again": "{{ tpl .Values.again . }}"}`))
			expectInvalid(t, err, v1alpha1.ReasonRenderFailed, c.want)
			r.limits = defaultLimits
			expectHealthy(t, r)
		})
	}
}

func TestAStuckChartLeavesRoomForOthers(t *testing.T) {
	r := ownRenderer(t)
	r.limits.Time = time.Hour
	ctx, cancel := context.WithCancel(t.Context())
	components := int(r.pool.budget.quick) * overflow * 2
	started := make(chan struct{}, components)
	in := stuckChart(nil)
	in.Lookup = func(ctx context.Context, _ Query) ([]byte, error) {
		started <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	}
	var renders sync.WaitGroup
	defer renders.Wait()
	defer cancel()
	for range components {
		renders.Go(func() {
			if _, err := r.Render(ctx, in); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
	}
	for range r.pool.budget.quick {
		<-started
	}
	expectHealthy(t, r)
}

func TestCancelAndCloseEndALoop(t *testing.T) {
	r := ownRenderer(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := r.Render(ctx, stuckChart(cancel)); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancel: %v", err)
	}
	if _, err := r.Render(t.Context(), stuckChart(r.Close)); !errors.Is(err, context.Canceled) {
		t.Errorf("during Close: %v", err)
	}
	if _, err := r.Render(t.Context(), printing("a").chart("")); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestConcurrentRendersShareFewWorkers(t *testing.T) {
	r := ownRenderer(t)
	var renders sync.WaitGroup
	for i := range 40 {
		renders.Go(func() {
			out, err := r.Render(t.Context(), printing("{{ .Values.i }}").chart(`{"i": `+strconv.Itoa(i)+`}`))
			if err != nil {
				t.Error(err)
				return
			}
			expectText(t, out, strconv.Itoa(i))
		})
	}
	renders.Wait()
	if len(r.pool.idle) > int(r.pool.budget.quick) || len(r.pool.lanes) > 0 {
		t.Errorf("%d workers and %d lanes are left", len(r.pool.idle), len(r.pool.lanes))
	}
}

func TestAWorkerThatDiedIdleIsReplaced(t *testing.T) {
	r := ownRenderer(t)
	expectHealthy(t, r)
	worker := r.pool.idle[0].process
	if !slices.Equal(worker.command.Environ(), []string{workerMarker + "=1"}) {
		t.Errorf("the worker has the environment %q", worker.command.Environ())
	}
	worker.kill()
	expectHealthy(t, r)
}

func TestExpectedRendersFindTheirWorkersStarted(t *testing.T) {
	r := ownRenderer(t)
	for range r.pool.budget.quick + 3 {
		r.Expect()
	}
	started := map[*process]bool{}
	for _, idle := range r.pool.idle {
		started[idle.process] = true
	}
	expectHealthy(t, r)
	isNew := func(idle *idleWorker) bool { return !started[idle.process] }
	if int64(len(started)) != r.pool.budget.quick || slices.ContainsFunc(r.pool.idle, isNew) {
		t.Errorf("%d workers were started for %d places, or the render took another", len(started), r.pool.budget.quick)
	}
}

func TestIdleWorkersRetire(t *testing.T) {
	p := newPool(budgetFor(0, 1))
	p.idleTime = 0
	worker, err := startProcess()
	if err != nil {
		t.Fatal(err)
	}
	p.putIdle(worker)
	// A worker that has no job writes nothing, so this returns when it has ended.
	if _, err := worker.wire.frame(maxReplyBytes); err == nil || p.takeIdle() != nil {
		t.Error("the worker is still there")
	}
}

func TestALoopingWorkerEndsWithItsParent(t *testing.T) {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	worker := exec.CommandContext(t.Context(), program)
	worker.Env = []string{workerMarker + "=1"}
	stdin, inErr := worker.StdinPipe()
	stdout, outErr := worker.StdoutPipe()
	if err := errors.Join(inErr, outErr, worker.Start()); err != nil {
		t.Fatal(err)
	}
	j, pipes := newJob(stuckChart(nil), defaultLimits), newWire(stdout, stdin)
	sendErr := pipes.sendRequest(j, j.Files...)
	_, receiveErr := receive[fromWorker](pipes, maxReplyBytes)
	if err := errors.Join(
		sendErr, receiveErr,
		pipes.sendRequest(nil, source.File{}),
		stdin.Close(), // all that a worker sees of its parent's end
		worker.Wait(),
	); err != nil {
		t.Error(err)
	}
}
