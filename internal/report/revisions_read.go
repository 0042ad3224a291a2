package report

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Archive reads the stored renders of one bundle. It writes nothing.
type Archive struct {
	store     *store.Store
	revisions *revision.Revisions
}

// OpenArchive reads a bundle's state.
func OpenArchive(ctx context.Context, s *store.Store, bundle *v1alpha1.PlatformBundle) (*Archive, error) {
	record, err := s.Load(ctx, bundle.Name)
	if err != nil {
		return nil, err
	}
	anywhere := order.Surroundings{ // A plan's digest does not depend on these.
		NamespaceLabels: func(string) map[string]string { return nil },
		Plural:          func(schema.GroupKind) string { return "" },
	}
	return &Archive{store: s, revisions: revision.Open(record, bundle, anywhere)}, nil
}

// Revision returns a revision that succeeded, or the newest, for which number may be 0. The error for any other lists
// those that are stored.
func (a *Archive) Revision(ctx context.Context, number int64) (Revision, error) {
	r := a.revisions
	if r.Current != nil && len(r.History) > 0 && (number == 0 || number == r.History[0].Revision) {
		return Revision{Number: r.History[0].Revision, Release: r.Current, Secrets: r.Secrets}, nil
	}
	if number == 0 {
		return Revision{}, fmt.Errorf("bundle %[1]s has no stored render yet; `kubectl bundle status %[1]s` says why",
			r.Bundle)
	}
	success, err := r.Success(number)
	if err != nil {
		return Revision{}, err
	}
	render, err := a.store.Render(ctx, r.Record, success)
	return Revision{Number: number, Release: render, Secrets: success.Secrets}, err
}
