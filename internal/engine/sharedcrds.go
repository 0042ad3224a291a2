package engine

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// usesAsItIs reports whether a step is a file of crds/ whose CRD is another's, if only since the last build.
func (p *pass) usesAsItIs(step *order.Step) bool {
	if !step.Shareable || step.Shared {
		return step.Shared
	}
	actual, entry := p.cluster.Watches.NamedCRD(step.ID.Name), p.record.Inventory[step.ID]
	return actual != nil && entry != nil && !actual.Ours() && actual.UID != entry.UID &&
		(entry.UID != "" || !adoptable(step))
}

// awaitCRD is the outcome of a CRD that is used as it is: it only has to be served.
func (p *pass) awaitCRD(step *order.Step) outcome {
	actual, holder := p.cluster.Watches.NamedCRD(step.ID.Name), p.claims.holder(step.ID)
	switch {
	case actual == nil && holder != "":
		return waits("waits for PlatformBundle " + holder + " to create it")
	case actual == nil || !step.Shared:
		return follows("has changed, and is looked at again")
	case !actual.Ready():
		return waits(actual.Health.Detail)
	}
	if actual.Definition.OlderThan(step.Definition) {
		owner := cmp.Or(actual.Installer, "another bundle")
		if holder != "" {
			owner = "PlatformBundle " + holder
		}
		p.notes = append(p.notes, step.ID.String()+" lacks fields or versions that component "+step.Component+
			" has in crds/, and is left to "+owner+": upgrade it there")
	}
	return inPlace(actual.Health)
}

// takenMeanwhile is the fault of a file of crds/ whose CRD came during the build. The next build shares it.
func takenMeanwhile(step *order.Step) *fault.Fault {
	return fault.Transientf(v1alpha1.ReasonProgressing,
		"%s has just been taken by another, and is about to be shared", step.ID)
}

// crdUsers finds the bundles that share a CRD. It reads their state once.
type crdUsers struct {
	once     sync.Once
	holdings map[store.Holder]store.Holding
	err      error
}

// sharerOf returns the first other bundle that has a CRD in its crds/, or "".
func (p *pass) sharerOf(ctx context.Context, crd string) (string, error) {
	users := &p.crdUsers
	users.once.Do(func() { users.holdings, users.err = p.Store.Inventories(ctx) })
	var names []string
	for holder, holding := range users.holdings {
		if holder.Name != p.bundle.Name && slices.Contains(holding.SharedCRDs, crd) && p.Exists(ctx, holder) {
			names = append(names, holder.Name)
		}
	}
	if len(names) == 0 {
		return "", users.err
	}
	return slices.Min(names), nil
}
