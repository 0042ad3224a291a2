package render

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/platformbundle/operator/internal/source"
)

const (
	// maxParallel is how many renders start concurrently at most. Each worker costs tens of megabytes, and the largest
	// charts take a fraction of a second.
	maxParallel = 2
	// overflow is the multiple of that number which may run beside them as heavy renders.
	overflow = 2
	// patience is how long a render runs before it counts as slow, and must let another start.
	patience = 2 * time.Second
	idleTime = 10 * time.Second
)

var errClosed = errors.New("the renderer is closed")

// pool runs jobs in worker processes, which it starts on demand and retires when idle. A render starts in a quick
// place, with little memory. One that turns out slow or large goes among the heavy ones, so that it delays only those.
type pool struct {
	budget      budget
	quick       *semaphore.Weighted // places
	heavy       *semaphore.Weighted // places
	heavyMemory *semaphore.Weighted // bytes
	// waiting counts the renders that wait for a quick place.
	waiting atomic.Int64
	// working counts the workers that run a task or are being started.
	working  atomic.Int64
	patience time.Duration
	idleTime time.Duration
	closed   context.Context
	markDone context.CancelFunc

	mu    sync.Mutex
	idle  []*idleWorker
	lanes map[[sha256.Size]byte]*lane
}

type idleWorker struct {
	process    *process
	retirement *time.Timer
}

// lane bounds the renders of one chart, so that a stuck chart with many components cannot take every worker.
type lane struct {
	running *semaphore.Weighted
	users   int
}

func newPool(b budget) *pool {
	closed, markDone := context.WithCancel(context.Background())
	return &pool{
		budget:      b,
		quick:       semaphore.NewWeighted(b.quick),
		heavy:       semaphore.NewWeighted(b.quick * overflow),
		heavyMemory: semaphore.NewWeighted(b.heavy),
		patience:    patience,
		idleTime:    idleTime,
		closed:      closed,
		markDone:    markDone,
		lanes:       map[[sha256.Size]byte]*lane{},
	}
}

// run executes a task. Its time limit starts when its turn has come.
func (p *pool) run(ctx context.Context, t task) (*product, error) {
	if p.closed.Err() != nil {
		return nil, errClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()

	if t.job.isChart() {
		chartLane, leave := p.joinLane(t.job.Files)
		defer leave()
		if err := chartLane.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer chartLane.Release(1)
	}
	return p.schedule(ctx, t)
}

// execute runs a task in a worker that may take memory bytes. One that was given more than usual is not kept.
func (p *pool) execute(ctx context.Context, t task, memory int64) (*product, error) {
	limited := *t.job
	limited.Limits.MemoryBytes = memory
	t.job = &limited
	ordinary := memory <= p.budget.starting
	p.working.Add(1)
	defer p.working.Add(-1)
	for {
		var worker *process
		if ordinary {
			worker = p.takeIdle()
		}
		reused := worker != nil
		if !reused {
			var err error
			if worker, err = startProcess(); err != nil {
				return nil, err
			}
		}
		done, err := worker.run(ctx, t)
		if err == nil && ordinary {
			p.putIdle(worker)
		} else if err == nil {
			worker.stop()
		}
		// A worker may have been killed while it was idle, which is no fault of this job.
		if !reused || !errors.Is(err, errWorkerLost) {
			return done, err
		}
	}
}

// warm starts a worker, unless there is one for each quick place.
func (p *pool) warm() {
	working := p.working.Add(1)
	defer p.working.Add(-1)
	p.mu.Lock()
	workers := working + int64(len(p.idle))
	p.mu.Unlock()
	if workers > p.budget.quick || p.closed.Err() != nil {
		return
	}
	if worker, err := startProcess(); err == nil { // The render meets the same error, and reports it.
		p.putIdle(worker)
	}
}

// joinLane returns the places of a chart, which is known by its Chart.yaml, and a function to call when done with them.
func (p *pool) joinLane(files []source.File) (places *semaphore.Weighted, leave func()) {
	at := slices.IndexFunc(files, func(f source.File) bool { return f.Name == source.ChartFile })
	key := sha256.Sum256(files[at].Data)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lanes[key] == nil {
		p.lanes[key] = &lane{running: semaphore.NewWeighted(p.budget.quick)}
	}
	l := p.lanes[key]
	l.users++
	return l.running, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		l.users--
		if l.users == 0 {
			delete(p.lanes, key)
		}
	}
}

// takeIdle returns the worker that was used last, so that the others can retire, or nil.
func (p *pool) takeIdle() *process {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = slices.Delete(p.idle, len(p.idle)-1, len(p.idle))
	last.retirement.Stop()
	return last.process
}

func (p *pool) putIdle(worker *process) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil || int64(len(p.idle)) >= p.budget.quick {
		worker.stop()
		return
	}
	waiting := &idleWorker{process: worker}
	waiting.retirement = time.AfterFunc(p.idleTime, func() { p.retire(waiting) })
	p.idle = append(p.idle, waiting)
}

// retire stops a worker, unless it was taken in the meantime.
func (p *pool) retire(waiting *idleWorker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.idle, waiting); i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
		waiting.process.stop()
	}
}

func (p *pool) close() {
	p.markDone()
	for worker := p.takeIdle(); worker != nil; worker = p.takeIdle() {
		worker.stop()
	}
}
