package crdmigrate

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// settleTime is what Kubernetes itself allows for a new CRD to reach all API servers. One that lags would store an
// object in the old version behind the rewrite.
const settleTime = 5 * time.Second

// migration is one call of Advance. Its steps return a nil Outcome to let the next one follow.
type migration struct {
	cluster       *kube.Cluster
	live, desired *definition
	acceptLoss    bool
	deadline      time.Time
	progress      Progress
}

// Advance moves a CRD's objects to its desired storage version, once the interim or desired CRD is applied. It works
// for about budget, gets somewhere however small that is, and never sleeps. The Progress is valid beside an error too.
func Advance(
	ctx context.Context, c *kube.Cluster, desired manifest.Fields,
	progress Progress, acceptLoss bool, budget time.Duration,
) (Progress, Outcome, error) {
	m := &migration{
		cluster: c, desired: definitionOf(desired), acceptLoss: acceptLoss,
		deadline: time.Now().Add(budget), progress: progress,
	}
	for _, step := range []func(context.Context) (*Outcome, error){m.begin, m.settle, m.sweepAll, m.trim} {
		if outcome, err := step(ctx); err != nil {
			return m.progress, Outcome{}, err
		} else if outcome != nil {
			return m.progress, *outcome, nil
		}
	}
	return m.progress, *m.finish(), nil
}

// begin reads the live CRD, and discards progress that was made against another.
func (m *migration) begin(ctx context.Context) (_ *Outcome, err error) {
	if m.live, err = readLive(ctx, m.cluster, m.desired); err != nil {
		return nil, err
	}
	if m.live == nil {
		return m.finish(), nil
	}
	if basis := m.basis(m.live); basis != m.progress.Basis {
		m.progress = Progress{Stage: StageSettling, Basis: basis}
	}
	switch {
	case m.live.storage != m.desired.storage || !m.live.established():
		return waiting(retrySoon, "waits to be established with "+m.desired.storage+" as its storage version"), nil
	case m.progress.Stage == StageFinished || !m.moves() && !m.drops():
		return m.finish(), nil
	case len(m.live.Served) == 0:
		return m.unserved(), nil
	}
	return nil, nil
}

// basis holds all that the sweeps depend on. The generation shows even a storage version that moved away and back.
func (m *migration) basis(live *definition) string {
	return digest.Short(fmt.Appendln(nil,
		manifest.Text(live.fields, "metadata", "uid"),
		manifest.Get[int64](live.fields, "metadata", "generation"), live.Stored,
		m.desired.storage, m.desired.Versions, m.acceptLoss))
}

func (m *migration) moves() bool { return len(m.live.StoredBeside(m.desired.storage)) > 0 }

func (m *migration) drops() bool { return len(m.live.DroppedBy(m.desired.Definition)) > 0 }

func (m *migration) unserved() *Outcome {
	return waiting(retrySlowly,
		"cannot have its objects rewritten safely while "+m.desired.storage+" is not served: serve it")
}

func (m *migration) finish() *Outcome {
	m.progress = Progress{Stage: StageFinished, Basis: m.progress.Basis, Done: m.progress.Done, Total: m.progress.Done}
	return &Outcome{Finished: true}
}

func (m *migration) settle(ctx context.Context) (*Outcome, error) {
	if m.progress.Stage != StageSettling || !m.moves() {
		return nil, nil
	}
	now := time.Now()
	if m.progress.Since == 0 || m.progress.Since > now.UnixMilli() { // An earlier leader's clock may have been ahead.
		if m.emptyAndSettled(ctx, now) {
			return nil, nil
		}
		m.progress.Since = now.UnixMilli()
	}
	if left := time.UnixMilli(m.progress.Since).Add(settleTime).Sub(now); left > 0 {
		return waiting(left, "waits for every API server to store its objects as "+m.desired.storage), nil
	}
	return nil, nil
}

// emptyAndSettled believes the server's timestamps, and so its clock, only where no object is at stake. Being empty
// is not enough: a server that lags could still create one in the old version.
func (m *migration) emptyAndSettled(ctx context.Context, now time.Time) bool {
	entries := managedFields(m.live.fields)
	if len(entries) == 0 || slices.ContainsFunc(entries, func(entry manifest.Fields) bool {
		written, err := time.Parse(time.RFC3339, manifest.Text(entry, "time"))
		return err != nil || now.Sub(written) < settleTime+time.Second // Timestamps are rounded down.
	}) {
		return false
	}
	objects, err := census(ctx, m.cluster, m.live.collection(m.live.Served[0]))
	return err == nil && objects.count == 0
}

// trim records that only the storage version is stored, provided that the CRD is still the one that was swept.
func (m *migration) trim(ctx context.Context) (*Outcome, error) {
	again := waiting(retryAtOnce, "changed during its migration, which is looked at again")
	latest, err := readLive(ctx, m.cluster, m.desired)
	switch {
	case err != nil:
		return nil, err
	case latest == nil || m.basis(latest) != m.progress.Basis:
		return again, nil
	case !m.moves():
		return nil, nil
	}
	amendment := kube.Amendment{Manager: fieldManager, Subresource: "status", Fields: manifest.Fields{
		"metadata": manifest.Fields{"resourceVersion": manifest.Text(latest.fields, "metadata", "resourceVersion")},
		"status":   manifest.Fields{"storedVersions": []string{m.desired.storage}},
	}}
	trimmed, err := m.cluster.Amend(ctx, latest.ref(), amendment)
	if apierrors.IsConflict(err) {
		return again, nil
	} else if err != nil {
		return nil, fmt.Errorf("trimming the stored versions of CRD %s: %w", latest.ref().Name, err)
	}
	m.progress.Basis = m.basis(definitionOf(trimmed))
	return nil, nil
}

// The stages of a migration, in order. One that has nothing to do is skipped.
const (
	// StageSettling gives every API server time to take up the new storage version.
	StageSettling = "Settling"
	// StageChecking looks at all objects in their converted form.
	StageChecking = "Checking"
	// StageRewriting stores each object in the storage version.
	StageRewriting = "Rewriting"
	// StageRepairing takes the versions that go out of managedFields.
	StageRepairing = "Repairing"
	// StageFinished follows the trimming of status.storedVersions.
	StageFinished = "Finished"
)

// Progress is how far a migration has come. The zero value starts one, and any earlier value resumes it safely.
type Progress struct {
	Stage string `json:"stage,omitempty"`
	// Done and Total count the objects of the current sweep. Total is an estimate until its last page.
	Done  int32 `json:"done,omitempty"`
	Total int32 `json:"total,omitempty"`

	// Basis identifies the CRD and the aim that the rest holds for.
	Basis string `json:"basis,omitempty"`
	// Since is when settling began, in Unix milliseconds.
	Since int64 `json:"since,omitempty"`
	// Sweep counts the finished sweeps over the objects.
	Sweep int `json:"sweep,omitempty"`
	// Continue is the token of the current page, and After the last finished object on it.
	Continue string `json:"continue,omitempty"`
	After    string `json:"after,omitempty"`
}

// Outcome is why Advance returned. Exactly one of Finished, Losses and Waiting is set, unless there is an error.
type Outcome struct {
	// Finished means that the desired CRD may now be applied.
	Finished bool
	// Losses are what rewriting the objects would cost, as sentences. None has been rewritten.
	Losses []string
	// Waiting completes a sentence that begins with the CRD's name.
	Waiting string
	// RetryAfter is when to call again. It is positive unless Finished.
	RetryAfter time.Duration
}
