package store

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Holder is a bundle, told apart from an earlier one of the same name.
type Holder struct {
	Name string
	UID  types.UID
}

// Holding is what a bundle's state says to other bundles.
type Holding struct {
	Objects []manifest.ID
	// SharedCRDs names the CRDs that the bundle needs and does not hold.
	SharedCRDs []string
}

// Inventories returns what each stored state holds.
func (s *Store) Inventories(ctx context.Context) (map[Holder]Holding, error) {
	list, err := s.secrets.List(ctx, metav1.ListOptions{LabelSelector: contentLabel + "=" + contentState})
	if err != nil {
		return nil, fmt.Errorf("reading the inventories in namespace %s: %w", s.namespace, err)
	}
	inventories := map[Holder]Holding{}
	secrets := byName(list.Items)
	for name, secret := range secrets {
		bundle := secret.Labels[ownerLabel]
		if name != headName(bundle) {
			continue
		}
		// A state that is unreadable lists nothing. Its own bundle reports or rebuilds it.
		if stored, _, err := (listing{bundle, secrets}).readState(secret); err == nil {
			holding := Holding{SharedCRDs: stored.SharedCRDs}
			for _, entry := range stored.Inventory {
				if entry.Held() {
					holding.Objects = append(holding.Objects, entry.ID)
				}
			}
			inventories[Holder{Name: bundle, UID: stored.BundleUID}] = holding
		}
	}
	return inventories, nil
}
