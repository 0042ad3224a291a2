package engine

import (
	"cmp"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/model/lastapplied"
	"github.com/platformbundle/operator/internal/store"
)

// nulls gives a bundle back the nulls that client-side apply has taken out of its values.
//
// State that was built without them stays so until the spec or the nulls change, or a reconcile is requested: the
// start of an operator must not change what runs.
type nulls struct {
	// ignored identifies the spec with the nulls that its stored render was made without.
	ignored string
}

// goalOf is given the last reconcile token that was served.
func (n *nulls) goalOf(bundle *v1alpha1.PlatformBundle, record *store.Record, served string) revision.Goal {
	with := revision.GoalOf(lastapplied.WithNulls(bundle))
	if with.PlatformBundle != bundle && !record.HeedsNulls {
		without := revision.GoalOf(bundle)
		n.ignored = cmp.Or(n.ignored, with.Digest)
		token := bundle.Annotations[v1alpha1.ReconcileAnnotation]
		built := record.Spec == without.Digest || record.PendingSpec == without.Digest
		if built && n.ignored == with.Digest && (token == "" || token == served) {
			return without
		}
	}
	record.HeedsNulls = true
	return with
}
