package engine

import (
	"cmp"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/lastapplied"
)

// withNulls returns a bundle with the nulls that client-side apply has taken out of its values.
//
// State that was built without them stays so until the spec or the nulls change, or a reconcile is requested: the
// start of an operator must not change what runs.
func (s *session) withNulls(bundle *v1alpha1.PlatformBundle) *v1alpha1.PlatformBundle {
	restored, record := lastapplied.WithNulls(bundle), s.record
	if restored == bundle || record.HeedsNulls {
		record.HeedsNulls = true
		return restored
	}
	without, with := specDigest(&bundle.Spec), specDigest(&restored.Spec)
	s.ignoredNulls = cmp.Or(s.ignoredNulls, with)
	token := bundle.Annotations[v1alpha1.ReconcileAnnotation]
	requested := token != "" && token != s.reader.served
	if (record.Spec == without || record.PendingSpec == without) && s.ignoredNulls == with && !requested {
		return bundle
	}
	record.HeedsNulls = true
	return restored
}
