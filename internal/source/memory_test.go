package source

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
)

func anyRoom(int64) error { return nil }

func (a *account) hold(ctx context.Context, size int64) error {
	return a.load(ctx, func(l *lease) (int64, error) { return size, l.grow(size) })
}

func TestNoMixOfSessionsPassesTheMemoryOrDeadlocks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared, random := newLedger(Memory{Shared: 128, Large: 512}), rand.New(rand.NewPCG(1, 2))
		var inUse atomic.Int64
		var sessions sync.WaitGroup
		for range 200 {
			a, sizes := &account{ledger: shared}, make([]int64, 1+random.IntN(4))
			for i := range sizes {
				sizes[i] = 1 + random.Int64N(1<<random.IntN(7))
			}
			load := func(size int64) error {
				return a.load(t.Context(), func(l *lease) (int64, error) {
					for step := range int64(2) { // It is downloaded, and then unpacked.
						if err := l.grow(size); err != nil {
							inUse.Add(-step * size)
							return 0, err
						}
						if now := inUse.Add(size); now > 128+512 {
							t.Errorf("%d bytes are in use", now)
						}
						time.Sleep(time.Second)
					}
					inUse.Add(-size)
					return size, nil
				})
			}
			sessions.Go(func() {
				var loads sync.WaitGroup
				for _, size := range sizes {
					loads.Go(func() {
						if err := load(size); err != nil {
							t.Error(err)
						}
					})
				}
				loads.Wait()
				for _, size := range sizes {
					inUse.Add(-size)
				}
				a.keep(0)
			})
		}
		sessions.Wait()
		if shared.used != 0 || shared.holder != nil || len(shared.queue) > 0 {
			t.Errorf("left over: %+v", shared)
		}
	})
}

func TestLargeSourcesQueueInOrderAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := newLedger(Memory{Shared: 128, Large: 512})
		first := &account{ledger: shared}
		must(t, first.hold(t.Context(), 300))
		served := make(chan int, 5)
		for i := range cap(served) {
			go func() {
				a := &account{ledger: shared}
				if err := errors.Join(a.hold(t.Context(), 40), a.hold(t.Context(), 300)); err != nil {
					t.Error(err)
				}
				served <- i
				a.keep(0)
			}()
			synctest.Wait()
		}
		must(t, (&account{ledger: shared}).hold(t.Context(), 16))

		brief, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := (&account{ledger: shared}).hold(brief, 300)
		expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "queue for memory")

		first.keep(0)
		if got := <-served; got != 0 {
			t.Errorf("number %d was served first", got)
		}
		for range cap(served) - 1 {
			<-served
		}
	})
}

func TestALoadWaitsForItsLoanAndReturnsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workers := semaphore.NewWeighted(1000)
		shared := newLedger(Memory{Shared: 128, Large: 512, Loan: 300, Lender: workers})
		must(t, workers.Acquire(t.Context(), 1000))
		within := &account{ledger: shared}
		must(t, within.hold(t.Context(), 212))
		within.keep(0)

		loaded := make(chan error, 1)
		go func() {
			loaded <- (&account{ledger: shared}).load(t.Context(), func(l *lease) (int64, error) {
				err := l.grow(213)
				if err == nil && workers.TryAcquire(701) {
					t.Error("the workers have what is lent")
				}
				return 0, err
			})
		}()
		if synctest.Wait(); len(loaded) > 0 {
			t.Fatalf("it did not wait: %v", <-loaded)
		}
		workers.Release(1000)
		must(t, <-loaded)
		if !workers.TryAcquire(1000) {
			t.Error("the loan was not returned")
		}
	})
}

func TestASourceFromTheCacheIsPaidFor(t *testing.T) {
	archive := files{"a.yaml": strings.Repeat("#", 100_000)}.TarGz()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	f := boundedFetcher(Memory{Shared: 1 << 20, Large: 1 << 20})
	source := v1alpha1.HTTPSource{URL: server.URL, SHA256: fmt.Sprintf("%x", sha256.Sum256(archive))}
	for range 2 {
		session := f.Session()
		_, err := session.http(t.Context(), source)
		must(t, err)
		if f.memory.used < 100_000 {
			t.Errorf("%d bytes are paid for", f.memory.used)
		}
		session.Close()
		server.Close()
	}
}

func boundedFetcher(m Memory) *Fetcher {
	f := loopbackFetcher()
	f.memory = newLedger(m)
	return f
}

func TestASourceThatFindsNoRoomIsFetchedWhenAnotherIsNarrowedToItsPath(t *testing.T) {
	content := files{"a.yaml": "a", "ballast": strings.Repeat("#", 100_000)}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/announced") {
			w.Header().Set("Content-Length", strconv.Itoa(len(content.Tar())))
		}
		_, _ = w.Write(content.Tar())
	})
	git := gitserver.Start(t)
	repo := git.Create("platform")
	repo.Commit(gitserver.DefaultBranch, content)
	keys := secrets{"": {"username": git.Username, "password": git.Password, "ca.crt": string(git.CA)}}
	for name, source := range map[string]v1alpha1.Source{
		"announced": {HTTP: &v1alpha1.HTTPSource{URL: server.URL + "/announced"}},
		"chunked":   {HTTP: &v1alpha1.HTTPSource{URL: server.URL + "/chunked"}},
		"git":       {Git: &v1alpha1.GitSource{URL: repo.HTTPS}, SecretRef: &v1alpha1.ObjectReference{}},
	} {
		t.Run(name, func(t *testing.T) {
			f := boundedFetcher(Memory{Shared: 10_000, Large: 300_000})
			first, second := f.Session(), f.Session()
			artifact, err := first.fetch(t.Context(),
				Request{Source: v1alpha1.Source{HTTP: &v1alpha1.HTTPSource{URL: server.URL}, Path: "a.yaml"}})
			must(t, err)

			source.Path = "a.yaml"
			fetched := make(chan error, 1)
			go func() {
				_, err := second.fetch(t.Context(), keys.request(source))
				fetched <- err
			}()
			for queued := 0; queued == 0; time.Sleep(time.Millisecond) {
				if len(fetched) > 0 {
					t.Fatalf("it did not wait: %v", <-fetched)
				}
				f.memory.mu.Lock()
				queued = len(f.memory.queue)
				f.memory.mu.Unlock()
			}
			first.Narrow([]*Artifact{artifact})
			must(t, <-fetched)
		})
	}
}

func TestASourceThatTheContainerCannotHoldIsRefused(t *testing.T) {
	archive := files{"a.yaml": strings.Repeat("#", 100_000)}.TarGz()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	f := boundedFetcher(Memory{Shared: 10_000, Large: 75_000})
	_, err := f.Session().http(t.Context(), v1alpha1.HTTPSource{URL: server.URL})
	expectInvalid(t, err, "resources.limits.memory")
	if f.memory.used != 0 || f.memory.holder != nil {
		t.Errorf("left over: %+v", f.memory)
	}
}
