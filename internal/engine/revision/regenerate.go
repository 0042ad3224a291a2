package revision

import (
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// maxRegenerations bounds the requests that are open at once.
const maxRegenerations = 32

// TakeRegeneration takes in the regenerate annotation, and reports whether that calls for a new build. A request stays
// open until its values are rolled out, so that no render in between takes the old ones from the cluster.
func (r *Revisions) TakeRegeneration(goal Goal) (rebuild bool) {
	value := goal.Annotations[v1alpha1.RegenerateAnnotation]
	if r.Complete {
		r.closeRegenerations(r.Current.Regenerated(nil))
	}
	if value == "" || value != r.RegenerateToken {
		r.Refused.Regenerate = ""
	}
	if value == "" {
		rebuild, r.Regenerating = len(r.Regenerating) > 0, nil
		return rebuild
	}
	if value == r.RegenerateToken || goal.Spec.Suspend {
		return false
	}
	r.RegenerateToken = value
	if r.Current == nil || value == goal.Status.LastHandledRegenerate {
		return false // The annotation came with the bundle, or is older than its state.
	}
	open, err := withRegeneration(r.Regenerating, value)
	if err != nil {
		r.Refused.Regenerate = err.Error()
		return false
	}
	r.Regenerating = open
	return true
}

// withRegeneration adds a request to the open ones, in place of one for the same keys.
func withRegeneration(open []release.Regeneration, value string) ([]release.Regeneration, error) {
	request, err := release.ParseRegeneration(value)
	if err != nil {
		return nil, err
	}
	open = slices.DeleteFunc(slices.Clone(open), func(old release.Regeneration) bool {
		return old.Secret() == request.Secret() && (request.Key == "" || old.Key == request.Key)
	})
	if len(open) >= maxRegenerations {
		return nil, fmt.Errorf("%d requests are not rolled out yet: ask again when the bundle is Ready", len(open))
	}
	return append(open, request), nil
}

func (r *Revisions) closeRegenerations(closed []release.Regeneration) {
	r.Regenerating = slices.DeleteFunc(slices.Clone(r.Regenerating), func(request release.Regeneration) bool {
		return slices.Contains(closed, request)
	})
}

// RefuseRegenerations answers the requests that a build has found to name nothing that is generated.
func (r *Revisions) RefuseRegenerations(requests []release.Regeneration) {
	if len(requests) == 0 {
		return
	}
	r.closeRegenerations(requests)
	names := make([]string, len(requests))
	for i, request := range requests {
		names[i] = request.String()
	}
	r.Refused.Regenerate = "no chart of the bundle generates a value in " + fault.Few(names, 3, ", ") +
		" at an upgrade: check the name, and unset any value that you have given for it"
}

// rollbackLosesValues says why going back would silently undo a regeneration, or returns nothing. Undoing is right for
// one that has not succeeded, and for a revision that has done nothing else.
func rollbackLosesValues(record *store.Record) string {
	served := record.Current.Regenerated(record.Previous)
	if !record.Complete || len(served) == 0 || maps.Equal(inputsOf(record.Current), inputsOf(record.Previous)) {
		return ""
	}
	return losesValue(served[0])
}

func losesValue(request release.Regeneration) string {
	return fmt.Sprintf("it would put back the old value of %s, which was regenerated: change the spec back instead",
		request)
}
