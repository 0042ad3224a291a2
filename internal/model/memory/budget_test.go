package memory

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// build plays one against a budget, and counts in inUse what it would really have.
type build struct {
	*testing.T
	account *Account
	inUse   *atomic.Int64
	// places stands for the pool of workers, which a build must not hold while it waits for another.
	places chan struct{}
}

func (b build) use(size int64) {
	if now := b.inUse.Add(size); now > 128+1024 {
		b.Errorf("%d bytes are in use", now)
	}
	time.Sleep(time.Second)
}

func (b build) download(size int64) error {
	return b.account.Load(b.Context(), func(l *Lease) (int64, error) {
		for step := range int64(2) { // It is downloaded, and then unpacked.
			if err := l.Grow(size); err != nil {
				b.inUse.Add(-step * size)
				return 0, err
			}
			b.use(size)
		}
		b.inUse.Add(-size)
		return size, nil
	})
}

func (b build) render(worker, objects int64) (err error) {
	for started := false; !started && err == nil; {
		b.places <- struct{}{}
		size := min(worker, b.account.MostForWorker())
		started = b.account.StartWorker(b.Context(), size) == nil
		if started {
			b.use(size)
			b.inUse.Add(-size)
			b.account.EndWorker(size)
		}
		<-b.places
		if !started {
			err = b.account.AwaitWorker(b.Context(), size)
		}
	}
	if !b.account.TryHold(objects) {
		err = errors.Join(err, b.account.Hold(b.Context(), objects))
	}
	b.use(objects)
	return err
}

func TestNoMixOfBuildsPassesTheBudgetOrDeadlocks(t *testing.T) {
	for seed := range uint64(5) {
		synctest.Test(t, func(t *testing.T) {
			g, random := NewWithT(t), rand.New(rand.NewPCG(seed, 2))
			budget := NewBudget(Sizes{Shared: 128, Large: 1024, Resident: 512})
			inUse, places := &atomic.Int64{}, make(chan struct{}, 2)
			var builds sync.WaitGroup
			for range 100 {
				b, sizes := build{t, budget.Account(), inUse, places}, make([]int64, 1+random.IntN(4))
				for i := range sizes {
					sizes[i] = 1 + random.Int64N(1<<random.IntN(7))
				}
				worker, start := random.Int64N(1<<random.IntN(12)), time.Duration(random.IntN(300))*time.Second
				each := func(do func(size int64) error) {
					var components sync.WaitGroup
					for _, size := range sizes {
						components.Go(func() { g.Expect(do(size)).To(Succeed()) })
					}
					components.Wait()
				}
				builds.Go(func() {
					time.Sleep(start)
					each(b.download)
					each(func(size int64) error { return b.render(worker, size) })
					name := fmt.Sprintf("%p", b.account)
					if b.account.Admit(t.Context(), name, 4*sizes[0]) == nil {
						time.Sleep(time.Second)
						budget.SetResident(name, 0)
					}
					for _, size := range sizes {
						inUse.Add(-2 * size)
					}
					b.account.Keep(0)
				})
			}
			builds.Wait()
			g.Expect(budget.Use()).To(BeZero())
			g.Expect(budget.holder).To(BeNil())
		})
	}
}

func TestLargeBuildsQueueInOrderAndSmallOnesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, budget := NewWithT(t), NewBudget(Sizes{Shared: 128, Large: 512})
		first := budget.Account()
		g.Expect(first.Hold(t.Context(), 300)).To(Succeed())
		served := make(chan int, 5)
		for i := range cap(served) {
			go func() {
				a := budget.Account()
				g.Expect(errors.Join(a.Hold(t.Context(), 40), a.Hold(t.Context(), 300))).To(Succeed())
				served <- i
				a.Keep(0)
			}()
			synctest.Wait()
		}
		g.Expect(budget.Account().Hold(t.Context(), 16)).To(Succeed())
		g.Expect(budget.Account().TryHold(17)).To(BeFalse())

		brief, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		g.Expect(budget.Account().Hold(brief, 300)).To(MatchError(context.DeadlineExceeded))

		first.Keep(0)
		g.Expect(<-served).To(BeZero())
		for range cap(served) - 1 {
			<-served
		}
	})
}

func TestABuildWaitsForRunningWorkersAndNoNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, budget := NewWithT(t), NewBudget(Sizes{Shared: 128, Large: 512})
		other, held := budget.Account(), make(chan error, 1)
		g.Expect(other.TryStartWorker(400)).To(BeTrue())
		go func() { held <- budget.Account().Hold(t.Context(), 200) }()
		synctest.Wait()
		g.Expect(held).To(BeEmpty())
		g.Expect(other.TryStartWorker(1)).To(BeFalse())

		other.EndWorker(400)
		g.Expect(<-held).To(Succeed())
		g.Expect(other.StartWorker(t.Context(), 313)).To(MatchError(ErrNoRoom))
		g.Expect(other.StartWorker(t.Context(), 312)).To(Succeed())
	})
}

func TestWhatBundlesKeepIsBoundedAndLeavesLessToOthers(t *testing.T) {
	g, budget := NewWithT(t), NewBudget(Sizes{Shared: 128, Large: 512, Resident: 256})
	admit := func(bundle string, size int64) error { return budget.Account().Admit(t.Context(), bundle, size) }
	g.Expect(errors.Join(admit("a", 200), admit("b", 56))).To(Succeed())
	g.Expect(admit("c", 1)).To(MatchError(ContainSubstring("raise resources.limits.memory")))
	g.Expect(budget.Account().MostForWorker()).To(BeEquivalentTo(256))
	g.Expect(budget.Account().Hold(t.Context(), 257)).To(MatchError(ErrTooSmall))

	budget.SetResident("stored", 100)
	g.Expect(admit("a", 200)).To(Succeed(), "what does not grow passes, even over the bound")
	budget.SetResident("a", 0)
	g.Expect(admit("c", 100)).To(Succeed())

	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	budget.SetResident("c", 0)
	g.Expect(budget.Account().Admit(canceled, "c", 1)).To(MatchError(context.Canceled))
	g.Expect(budget.Use().Large).To(BeEquivalentTo(156))
}

func TestOnlyMuchGrowthWaitsForWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, budget := NewWithT(t), NewBudget(Sizes{Shared: 128, Large: 512, Resident: 256})
		other, admitted := budget.Account(), make(chan error, 1)
		g.Expect(other.TryStartWorker(512)).To(BeTrue())
		for i := range 16 {
			g.Expect(budget.Account().Admit(t.Context(), fmt.Sprint(i), 1)).To(Succeed())
		}
		go func() { admitted <- budget.Account().Admit(t.Context(), "next", 1) }()
		synctest.Wait()
		g.Expect(admitted).To(BeEmpty())
		other.EndWorker(512)
		g.Expect(<-admitted).To(Succeed())
	})
}

func TestAfterARestartMuchGrowthWaitsForTheOtherBundles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, budget := NewWithT(t), NewBudget(Sizes{Shared: 128, Large: 512, Resident: 256})
		budget.Expect(slices.Values([]string{"stored", "gone"}))
		g.Expect(budget.Account().Admit(t.Context(), "small", 2)).To(Succeed())
		g.Expect(budget.Account().TryHold(100)).To(BeFalse())
		g.Expect(budget.Account().TryStartWorker(1)).To(BeFalse())
		outcomes := make(chan error, 3)
		go func() { outcomes <- budget.Account().Hold(t.Context(), 100) }()
		for _, size := range []int64{100, 10} {
			go func() { outcomes <- budget.Account().Admit(t.Context(), fmt.Sprint(size), size) }()
		}
		synctest.Wait()
		g.Expect(outcomes).To(BeEmpty())

		budget.SetResident("stored", 200)
		budget.Opened("stored")
		g.Expect(<-outcomes).To(HaveOccurred())
		g.Expect(errors.Join(<-outcomes, <-outcomes)).To(Succeed(), "they do not wait for ever")
	})
}

func TestABuildDoesNotWaitForWhatItHoldsItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, budget := NewWithT(t), NewBudget(Sizes{Shared: 32, Large: 192, Resident: 96})
		budget.SetResident("other", 60)
		a := budget.Account()
		g.Expect(a.Hold(t.Context(), 120)).To(Succeed())
		g.Expect(a.Admit(t.Context(), "own", 30)).To(Succeed())
	})
}

func TestTheSoftLimitFollowsWhatBundlesTakeFromWorkers(t *testing.T) {
	const mib, start = 1 << 20, 1 << 40
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(start))
	budget := NewBudget(Sizes{Large: 1408 * mib, Workers: 1024 * mib, Resident: 704 * mib})
	for _, c := range []struct{ resident, raised int64 }{{384, 0}, {704, 320}, {400, 16}, {0, 0}} {
		budget.SetResident("a", c.resident*mib)
		NewWithT(t).Expect(debug.SetMemoryLimit(-1)).To(Equal(start + c.raised*mib))
	}
}
