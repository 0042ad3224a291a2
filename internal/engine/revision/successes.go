package revision

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// maxSuccesses bounds the revisions whose renders are kept.
const maxSuccesses = 5

// Trim keeps the history and the stored renders within a bundle's historyLimit.
func (r *Revisions) Trim(limit int) {
	r.History.Trim(limit)
	r.trimSuccesses(limit)
}

func (r *Revisions) trimSuccesses(limit int) {
	r.Successes = r.Successes[:min(len(r.Successes), limit, maxSuccesses)]
}

// keep stores a release as the render of a revision that is newer than, or the same as, all that are stored.
func (r *Revisions) keep(revision int64, render *release.Release) {
	older := slices.DeleteFunc(slices.Clone(r.Successes), func(s store.Success) bool { return s.Revision == revision })
	r.Successes = slices.Insert(older, 0,
		store.Success{Revision: revision, Release: render, Secrets: r.Secrets, Regenerated: render.Regenerated(nil)})
}

// numberRenders finds the revisions of a record that lists no successes, as none does in format 1. previous is the
// plan of Previous.
func (r *Revisions) numberRenders(previous *order.Plan) {
	for _, revision := range slices.Backward(r.History) {
		switch {
		case revision.Outcome != v1alpha1.OutcomeSucceeded:
		case r.Plan != nil && revision.Digest == r.Plan.Digest:
			r.keep(revision.Revision, r.Current)
		case previous != nil && revision.Digest == previous.Digest:
			r.keep(revision.Revision, r.Previous)
		}
	}
}

// Success returns a revision that succeeded, or an error that lists those that are stored.
func (r *Revisions) Success(revision int64) (store.Success, error) {
	var stored []string
	for _, success := range slices.Backward(r.Successes) {
		if success.Revision == revision {
			return success, nil
		}
		stored = append(stored, strconv.FormatInt(success.Revision, 10))
	}
	why := "is no longer stored"
	at := slices.IndexFunc(r.History, func(entry v1alpha1.Revision) bool { return entry.Revision == revision })
	switch {
	case len(r.History) == 0 || revision > r.History[0].Revision:
		why = "does not exist"
	case at >= 0 && r.History[at].Outcome != v1alpha1.OutcomeSucceeded:
		why = "did not succeed, and so is not stored"
	}
	if len(stored) == 0 {
		return store.Success{}, fmt.Errorf("revision %d %s; no revision that succeeded is stored", revision, why)
	}
	return store.Success{}, fmt.Errorf("revision %d %s; the stored revisions are %s",
		revision, why, strings.Join(stored, ", "))
}
