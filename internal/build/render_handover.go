package build

import (
	"context"
	"maps"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// handedOver returns how another bundle has installed the release that a new chart renders, if one has.
func (r *renderer) handedOver(
	ctx context.Context, it *item, documents []manifest.Document,
) (newest release.Install, _ error) {
	if r.owners.Handovers == nil || !it.past.isNew(it.component) {
		return newest, nil
	}
	apiVersions := map[manifest.ID]string{}
	for _, document := range documents {
		id, _ := scoped(r.cluster, it.inputs.patchedID(document))
		apiVersions[id] = manifest.KindOf(document.Fields).GroupVersion().String()
	}
	handovers, err := r.owners.Handovers(ctx, it.component.Release, maps.Keys(apiVersions))
	if err != nil {
		return newest, err
	}
	for _, h := range handovers {
		switch stands, err := r.live.stillStands(ctx, h, apiVersions); {
		case err != nil:
			return newest, err
		case stands && h.Revision > newest.Revision:
			newest = h.Install
			newest.Inherited = true
		}
	}
	return newest, nil
}

// stillStands reports whether a handover's installation is there, going by the most telling of the objects that a
// render has too. apiVersions holds the render's.
func (r *liveReader) stillStands(
	ctx context.Context, h store.Handover, apiVersions map[manifest.ID]string,
) (bool, error) {
	var needed order.Proof
	for _, witness := range h.Proofs() {
		if apiVersions[witness.ID] == "" || order.ProofOf(witness.ID) < needed {
			continue
		}
		needed = order.ProofOf(witness.ID)
		object, err := r.get(ctx, apiVersions[witness.ID], witness.ID)
		if err != nil || manifest.Text(object, "metadata", "uid") == string(witness.UID) {
			return err == nil, err
		}
	}
	return false, nil
}
