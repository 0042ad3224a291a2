package engine

import (
	"context"
	"sync"

	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// ownership returns what one build, which runs beside the passes, may know of who holds which object.
func (p *pass) ownership() build.Ownership {
	bundle, claims, state := p.bundle.Name, p.claims, p.Store
	inventory := make(map[manifest.ID]store.Entry, len(p.record.Inventory))
	for id, entry := range p.record.Inventory {
		inventory[id] = *entry
	}
	var mu sync.Mutex
	records := map[string]*store.Record{}
	return build.Ownership{
		Bundle: bundle, Inventory: inventory,
		Rival: func(id manifest.ID) string { return claims.rival(bundle, id) },
		StateOf: func(ctx context.Context, other string) (_ *store.Record, err error) {
			mu.Lock()
			defer mu.Unlock()
			if records[other] == nil {
				records[other], err = state.Load(ctx, other)
			}
			return records[other], err
		},
	}
}
