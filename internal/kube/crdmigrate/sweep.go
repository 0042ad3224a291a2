package crdmigrate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	concurrency = 8
	// writeBatch keeps a slow webhook from carrying a call far past its budget.
	writeBatch = 4 * concurrency
)

var errUnserved = errors.New("the storage version is not served")

// sweep is one visit to every object.
type sweep struct {
	stage   string
	version string
	// batch is the number of objects between two looks at the clock, and two records of progress.
	batch int
	visit func(context.Context, kube.Ref, manifest.Fields) ([]finding, error)
}

func (m *migration) sweepAll(ctx context.Context) (*Outcome, error) {
	for sweeps := m.sweeps(); m.progress.Sweep < len(sweeps); {
		outcome, err := m.sweepPage(ctx, sweeps[m.progress.Sweep])
		if outcome != nil || err != nil {
			return outcome, err
		}
		if m.progress.Sweep < len(sweeps) && m.spent() {
			return m.pause(), nil
		}
	}
	return nil, nil
}

func (m *migration) spent() bool { return !time.Now().Before(m.deadline) }

func (m *migration) pause() *Outcome {
	return waiting(retryAtOnce, "is having its objects moved to "+m.desired.storage)
}

// sweepPage finishes the current page, and moves on to the next page or sweep.
func (m *migration) sweepPage(ctx context.Context, s sweep) (*Outcome, error) {
	p := &m.progress
	p.Stage = s.stage
	page, err := m.currentPage(ctx, s)
	if err != nil {
		return m.stopAt(err, nil)
	}
	for rest := page.Items; len(rest) > 0; {
		batch := rest[:min(s.batch, len(rest))]
		rest = rest[len(batch):]
		partial := len(rest) > 0 || page.Next != ""
		outcome, err := m.sweepBatch(ctx, s, batch, partial)
		if outcome != nil || err != nil {
			return outcome, err
		}
		p.Done, p.After = p.Done+int32(len(batch)), keyOf(batch[len(batch)-1])
		if len(rest) > 0 && m.spent() {
			return m.pause(), nil
		}
	}
	p.Continue, p.After = page.Next, ""
	if page.Next == "" {
		p.Sweep++
	}
	return nil, nil
}

// currentPage returns what is left of the current page, and brings the counts up to date.
func (m *migration) currentPage(ctx context.Context, s sweep) (kube.Page, error) {
	p := &m.progress
	page, err := readPage(ctx, m.cluster, m.live.collection(s.version), p.Continue)
	if p.Continue != "" && (apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.IsBadRequest(err)) {
		p.Continue, p.After = "", ""
		return m.currentPage(ctx, s)
	}
	if err != nil {
		return page, err
	}
	// If the last finished object is gone the page is done again, which is harmless.
	finished := 1 + slices.IndexFunc(page.Items, func(object manifest.Fields) bool { return keyOf(object) == p.After })
	if p.Continue == "" {
		p.Done = int32(finished)
	}
	page.Items = page.Items[finished:]
	p.Total = p.Done + int32(len(page.Items)) + int32(page.Remaining)
	return page, nil
}

func keyOf(object manifest.Fields) string {
	id := manifest.IDOf(object)
	return id.Namespace + "/" + id.Name
}

// sweepBatch visits objects concurrently. They are started in order and judged in order, so that a retry stops at the
// same one. partial says that more objects follow.
func (m *migration) sweepBatch(ctx context.Context, s sweep, batch []manifest.Fields, partial bool) (*Outcome, error) {
	found, errs := make([][]finding, len(batch)), make([]error, len(batch))
	var failed atomic.Bool
	var group errgroup.Group
	group.SetLimit(concurrency)
	for i := 0; i < len(batch) && !failed.Load(); i++ {
		group.Go(func() error {
			defer fault.Recover(func(err error) { errs[i] = err })
			ref := m.live.objectRef(s.version, batch[i])
			var err error
			found[i], err = s.visit(ctx, ref, batch[i])
			if err != nil && !deleted(err, ref) {
				errs[i] = err
				failed.Store(true)
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	losses := tally{}
	for i, object := range batch {
		if errs[i] != nil {
			return m.stopAt(fmt.Errorf("migrating %s: %w", manifest.IDOf(object), errs[i]), object)
		}
		losses.add(object, found[i])
	}
	if sentences := losses.sentences(true, partial); len(sentences) > 0 {
		return &Outcome{Losses: sentences, RetryAfter: retrySlowly}, nil
	}
	return nil, nil
}
