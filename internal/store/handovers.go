package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

const (
	contentHandover       = "handover"
	handoverKey           = "handover.json"
	handoverFormatVersion = 1
)

// Handover tells how a chart was installed to the bundle that takes its objects over. It is part of the stored format.
type Handover struct {
	// From is the bundle that had the chart.
	From string `json:"from"`
	release.Install
	// Objects holds one or more of the chart's, in descending order of their order.Proof.
	Objects []Witness `json:"objects"`
}

// Witness is one object, told apart from a later one of the same name.
type Witness struct {
	manifest.ID
	UID types.UID `json:"uid"`
}

// Proofs returns the objects that show the installation to be there. What an uninstall leaves proves nothing, unless
// the chart has no more than that.
func (h Handover) Proofs() []Witness {
	needed := min(order.ProofOf(h.Objects[0].ID), order.WeakProof)
	return slices.DeleteFunc(slices.Clone(h.Objects), func(w Witness) bool { return order.ProofOf(w.ID) < needed })
}

// secretName is the same for all handovers of one release by one bundle.
func (h Handover) secretName() string {
	return namePrefix + digest.Short([]byte(h.From+" "+h.Release)) + ".handover"
}

// Handovers returns all that are stored and readable.
func (s *Store) Handovers(ctx context.Context) (handovers []Handover, err error) {
	list, err := s.secrets.List(ctx, metav1.ListOptions{LabelSelector: contentLabel + "=" + contentHandover})
	if err != nil {
		return nil, fmt.Errorf("reading the handovers in namespace %s: %w", s.namespace, err)
	}
	for i, secret := range list.Items {
		var h Handover
		known := checkFormat(&list.Items[i], handoverFormatVersion) == nil
		if known && json.Unmarshal(secret.Data[handoverKey], &h) == nil && len(h.Objects) > 0 {
			handovers = append(handovers, h)
		}
	}
	return handovers, nil
}

// SaveHandover stores a handover, which outlives the bundle that it is from.
func (s *Store) SaveHandover(ctx context.Context, h Handover) error {
	data, _ := json.Marshal(h) // It always encodes.
	secret := newSecret(h.secretName(), h.From, contentHandover,
		map[string][]byte{formatKey: []byte(strconv.Itoa(handoverFormatVersion)), handoverKey: data})
	delete(secret.Labels, ownerLabel)
	if _, err := s.overwrite(ctx, secret); err != nil {
		return s.unwritable("the handover of release "+h.Release, err)
	}
	return nil
}

// DeleteHandover deletes a handover, if it is stored.
func (s *Store) DeleteHandover(ctx context.Context, h Handover) error {
	if err := s.secrets.Delete(ctx, h.secretName(), metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the handover of release %s: %w", h.Release, err)
	}
	return nil
}
