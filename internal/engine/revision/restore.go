package revision

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// RequestedRevision reads a value of the rollback annotation. It returns 0 for one that names no revision.
func RequestedRevision(token string) (int64, error) {
	rest, named := strings.CutPrefix(token, v1alpha1.RollbackToPrefix)
	if !named {
		return 0, nil
	}
	digits, _, _ := strings.Cut(rest, "@")
	revision, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || revision < 1 {
		return 0, fmt.Errorf("%s takes a revision's number, as in %[1]s3@any", v1alpha1.RollbackToPrefix)
	}
	return revision, nil
}

// RestoreRefusal says why the bundle cannot go to a success, whose Release is set, if it cannot.
func (r *Revisions) RestoreRefusal(success store.Success, around order.Surroundings) string {
	if planOf(success.Release, around).Digest == r.Plan.Digest {
		return fmt.Sprintf("revision %d has the same objects as the one that runs", success.Revision)
	}
	if maps.Equal(inputsOf(r.Current), inputsOf(success.Release)) {
		return "" // All that there is to undo is a regeneration.
	}
	for _, later := range r.Successes {
		for _, request := range later.Regenerated {
			if later.Revision > success.Revision && differ(request, r.Current, success.Release) {
				return losesValue(request)
			}
		}
	}
	return ""
}

// differ reports whether two releases both have the keys that a request names, and with other values.
func differ(request release.Regeneration, a, b *release.Release) bool {
	ours, theirs := a.Objects()[request.Secret()], b.Objects()[request.Secret()]
	if ours == nil || theirs == nil {
		return false
	}
	other := manifest.DataOf(theirs.Fields())
	for key, value := range manifest.DataOf(ours.Fields()) {
		if (request.Key == "" || request.Key == key) && other[key] != nil && !slices.Equal(value, other[key]) {
			return true
		}
	}
	return false
}

// WithoutTaken returns an earlier render less the objects that have become another's, and less the components that
// went with them.
func (r *Revisions) WithoutTaken(render *release.Release, taken map[manifest.ID]bool) *release.Release {
	components := map[string]bool{}
	for _, c := range render.Components() {
		if !continues(c, r.Plan) && goesWith(c, func(id manifest.ID) bool { return taken[id] }) {
			components[c.Name] = true
		}
	}
	return render.Without(taken, components)
}

// Restore is RollBack to a target that was made from any success, whose Release is set.
func (r *Revisions) Restore(goal Goal, success store.Success, target Output, now time.Time) {
	before, unbuilt := r.Rollback, r.Complete && r.Spec != goal.Digest
	again := r.RolledBack(goal) && !before.Undone
	r.RememberSecrets(union(success.Secrets, without(r.Previous.SecretValues(), target.Release.SecretValues())))
	r.RollBack(goal, target, fmt.Sprintf("was rolled back to revision %d on request", success.Revision), now)
	r.Previous, r.PreviousObjects = target.Release, target.Plan.Objects()
	switch {
	case again: // What is given up now was a stand-in, and the spec still asks for what was given up first.
		restoresSpec := maps.Equal(inputsOf(target.Release), before.Rejected)
		r.Rollback.Undone = restoresSpec && !maps.Equal(r.Rollback.Rejected, before.Rejected)
		r.Rollback.Rejected = before.Rejected
	case unbuilt:
		r.Rollback.Rejected = nil // The spec has had no output to reject.
	}
}

// Unserved says which objects of a rollback's plan are in a version that is gone, if any are. CRDs do not go back, so
// those could never be applied.
func Unserved(target *order.Plan, kindOf func(schema.GroupKind) *kube.Kind) string {
	var lost []string
	for id, step := range target.Steps {
		kind, own := kindOf(id.GroupKind()), target.Definitions[id.GroupKind()]
		brought := own != nil && slices.Contains(own.Definition.Served, step.Version)
		if kind != nil && !kind.Serves(step.Version) && !brought {
			lost = append(lost, id.String()+" as "+step.Version)
		}
	}
	if len(lost) == 0 {
		return ""
	}
	slices.Sort(lost)
	return "the earlier revision has " + fault.Few(lost, 3, ", ") + ", a version that the cluster no longer serves, " +
		"and CRDs are not rolled back: change the spec instead, and keep the present API versions"
}
