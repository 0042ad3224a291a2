package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/rollout"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/store"
)

// head is the stored document that names a fleet's revisions.
type head struct {
	// Owner is the fleet's stamp. It is kept, so that a hub that is restored into a new cluster is still the same.
	Owner    string    `json:"owner"`
	FleetUID types.UID `json:"fleetUID"`
	// Account and Namespace say as whom, and where, the revisions' copies were read.
	Account   string            `json:"account,omitempty"`
	Namespace string            `json:"namespace"`
	Progress  *rollout.Progress `json:"progress"`
}

// state is a fleet's progress and revisions, and knows whether they are stored.
type state struct {
	head
	catalog *catalog
	// doubted is set when a Secret may have been deleted.
	doubted atomic.Bool

	store  *store.Store
	stored *store.Fleet
}

// loadState rebuilds from the status what is lost or damaged.
func loadState(ctx context.Context, from *store.Store, fleet *v1alpha1.PlatformFleet, owner string) (*state, error) {
	stored, err := from.LoadFleet(ctx, fleet.Name)
	if err != nil {
		return nil, err
	}
	s := &state{store: from, stored: stored, catalog: newCatalog()}
	err = json.Unmarshal(stored.Progress, &s.head)
	// The choice of a name must not hand one identity the copies that another has read.
	foreign := s.FleetUID != fleet.UID && s.Account != accountOf(fleet)
	if err != nil || s.Progress == nil || foreign {
		s.head = head{Owner: owner, Namespace: fleet.Spec.Clusters.Namespace, Progress: rollout.Rebuild(&fleet.Status)}
		clear(stored.Revisions)
	}
	for digest, data := range stored.Revisions {
		revision := &content.Content{}
		if json.Unmarshal(data, revision) == nil {
			s.catalog.add(digest, revision)
		}
	}
	return s, nil
}

// follow drops the revisions when the fleet turns to another namespace, whose clusters have no claim to the copies
// of the first.
func (s *state) follow(fleet *v1alpha1.PlatformFleet) {
	if s.Namespace != fleet.Spec.Clusters.Namespace {
		s.catalog.keep(nil)
	}
	s.FleetUID, s.Account, s.Namespace = fleet.UID, accountOf(fleet), fleet.Spec.Clusters.Namespace
}

// save makes no request while nothing has changed.
func (s *state) save(ctx context.Context) error {
	if len(s.Progress.History) == 0 {
		return nil
	}
	s.catalog.keep(s.Progress.Needed())
	progress, err := json.Marshal(s.head)
	if err != nil {
		return fmt.Errorf("encoding the fleet's progress: %w", err)
	}
	digests := slices.Sorted(maps.Keys(s.catalog.revisions))
	same := bytes.Equal(progress, s.stored.Progress) &&
		slices.Equal(digests, slices.Sorted(maps.Keys(s.stored.Revisions)))
	if !s.doubted.Swap(false) && same {
		return nil
	}
	encoded := map[string][]byte{}
	for _, digest := range digests {
		if encoded[digest] = s.stored.Revisions[digest]; encoded[digest] == nil {
			encoded[digest], _ = json.Marshal(s.catalog.revisions[digest].Content) // Its digest is of the same JSON.
		}
	}
	s.stored.Progress, s.stored.Revisions = progress, encoded
	if err := s.store.SaveFleet(ctx, s.stored); err != nil {
		s.doubted.Store(true)
		return err
	}
	return nil
}

func accountOf(fleet *v1alpha1.PlatformFleet) string {
	return kube.AccountOf(&v1alpha1.PlatformBundleSpec{ServiceAccountRef: fleet.Spec.ServiceAccountRef})
}
