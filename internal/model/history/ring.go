// Package history keeps a bundle's revisions in a ring that is bounded by count and by bytes.
package history

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// MaxBytes bounds the ring as JSON.
const MaxBytes = 32 << 10

// Ring holds revisions, newest first.
type Ring []v1alpha1.Revision

// Open returns the newest revision, unless there is none or it has succeeded. A revision that has succeeded never
// changes again.
func (r Ring) Open() *v1alpha1.Revision {
	if len(r) == 0 || r[0].Outcome == v1alpha1.OutcomeSucceeded {
		return nil
	}
	return &r[0]
}

// Succeeded reports whether the newest revision has the given digest, and has succeeded.
func (r Ring) Succeeded(digest string) bool {
	return len(r) > 0 && r.Open() == nil && r[0].Digest == digest
}

// Behind reports whether another copy of a ring is from a later time.
func (r Ring) Behind(other Ring) bool {
	switch {
	case len(other) == 0:
		return false
	case len(r) == 0:
		return true
	case r[0].Revision != other[0].Revision:
		return r[0].Revision < other[0].Revision
	}
	return r.Open() != nil && other.Open() == nil
}

// Begin adds a revision, and supersedes one that is still in progress.
func (r *Ring) Begin(revision v1alpha1.Revision, now time.Time) {
	revision.Revision = 1
	if len(*r) > 0 {
		revision.Revision = (*r)[0].Revision + 1
		if (*r)[0].Outcome == v1alpha1.OutcomeProgressing {
			r.Conclude(v1alpha1.OutcomeSuperseded, "", now)
		}
	}
	revision.Outcome, revision.StartedAt = v1alpha1.OutcomeProgressing, stamp(now)
	*r = slices.Insert(*r, 0, revision)
}

// Conclude sets the outcome of the open revision, and reports whether that changed anything.
func (r Ring) Conclude(outcome v1alpha1.Outcome, reason v1alpha1.Reason, now time.Time) bool {
	open := r.Open()
	if open == nil || open.Outcome == outcome && open.Reason == reason {
		return false
	}
	open.Outcome, open.Reason, open.FinishedAt = outcome, reason, nil
	if outcome == v1alpha1.OutcomeSucceeded {
		open.Message = ""
	}
	if outcome != v1alpha1.OutcomeProgressing {
		open.FinishedAt = new(stamp(now))
	}
	return true
}

// Trim drops the oldest revisions until the ring is within its bounds, and reports whether it dropped any. The newest
// revision and the last success stay, even if the limit is 1.
func (r *Ring) Trim(limit int) bool {
	before := len(*r)
	success := slices.IndexFunc(*r, func(revision v1alpha1.Revision) bool {
		return revision.Outcome == v1alpha1.OutcomeSucceeded
	})
	for i := before - 1; i > 0 && (len(*r) > limit || r.size() > MaxBytes); i-- {
		if i != success {
			*r = slices.Delete(*r, i, i+1)
		}
	}
	return len(*r) < before
}

// Clone returns a copy that shares nothing.
func (r Ring) Clone() Ring {
	return (&v1alpha1.PlatformBundleStatus{History: r}).DeepCopy().History
}

func (r Ring) size() int {
	data, _ := json.Marshal(r) // API types always encode.
	return len(data)
}

// stamp rounds as the API does, so that a time compares equal after a round trip.
func stamp(now time.Time) metav1.Time { return metav1.NewTime(now.Truncate(time.Second)) }
