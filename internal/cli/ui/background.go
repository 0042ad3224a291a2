package ui

import (
	"context"
	"sync"
	"time"

	"k8s.io/utils/lru"
)

const (
	keptResults    = 32
	concurrentJobs = 3
	jobTimeout     = 3 * time.Minute
	// freshFor is how long a result is good for a page that is opened, and how long a failure stands.
	freshFor = 15 * time.Second
)

// background works out diffs beside the pages, which never wait for one.
type background struct {
	ctx   context.Context
	done  func()
	slots chan struct{}

	mu   sync.Mutex
	jobs *lru.Cache
}

type job struct {
	result *changeSet
	err    error
	// finished is zero while the job runs. The result is then that of the run before.
	finished time.Time
}

func newBackground(ctx context.Context, done func()) *background {
	return &background{ctx: ctx, done: done, slots: make(chan struct{}, concurrentJobs), jobs: lru.New(keptResults)}
}

// get returns the result under key, or else a notice. A page that stays open has only a failure tried again.
func (b *background) get(key string, r request, work func(context.Context) (*changeSet, error)) (*changeSet, *notice) {
	b.mu.Lock()
	defer b.mu.Unlock()
	entry, known := b.jobs.Get(key)
	if !known {
		entry = &job{}
		b.jobs.Add(key, entry)
	}
	j := entry.(*job)
	old := !j.finished.IsZero() && r.now.Sub(j.finished) > freshFor
	if !known || old && (r.opened || j.err != nil && !isForbidden(j.err)) {
		j.finished = time.Time{}
		go b.run(j, work)
	}
	switch {
	case j.err != nil:
		return nil, noticeOf(j.err)
	case j.result == nil:
		return nil, &notice{Look: lookOf("Loading"), Text: "Working out the diff."}
	}
	return j.result, nil
}

func (b *background) run(j *job, work func(context.Context) (*changeSet, error)) {
	b.slots <- struct{}{}
	ctx, cancel := context.WithTimeout(b.ctx, jobTimeout)
	result, err := work(ctx)
	cancel()
	<-b.slots

	b.mu.Lock()
	*j = job{result: result, err: err, finished: time.Now()}
	b.mu.Unlock()
	b.done()
}
