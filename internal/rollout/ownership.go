package rollout

import (
	"context"
	"sync"

	"github.com/platformbundle/operator/internal/manifest"
	"github.com/platformbundle/operator/internal/pipeline"
	"github.com/platformbundle/operator/internal/state"
)

// ownership returns what one build, which runs beside the passes, may know of who holds which object.
func (p *pass) ownership() pipeline.Ownership {
	bundle, claims, store := p.bundle.Name, p.claims, p.Store
	inventory := make(map[manifest.ID]state.Entry, len(p.record.Inventory))
	for id, entry := range p.record.Inventory {
		inventory[id] = *entry
	}
	var mu sync.Mutex
	records := map[string]*state.Record{}
	return pipeline.Ownership{
		Bundle: bundle, Inventory: inventory,
		Rival: func(id manifest.ID) string { return claims.rival(bundle, id) },
		StateOf: func(ctx context.Context, other string) (_ *state.Record, err error) {
			mu.Lock()
			defer mu.Unlock()
			if records[other] == nil {
				records[other], err = store.Load(ctx, other)
			}
			return records[other], err
		},
	}
}
