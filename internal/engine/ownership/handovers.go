package ownership

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// Leave stores how charts are installed. It must come before their objects leave the stored inventory.
func (c *Claims) Leave(ctx context.Context, handovers []store.Handover) error {
	for _, h := range handovers {
		// The first has the most objects, as they may leave over several passes.
		same := func(old store.Handover) bool { return old.From == h.From && old.Install == h.Install }
		if slices.ContainsFunc(c.Handovers(h.Release), same) {
			continue
		}
		if err := c.store.SaveHandover(ctx, h); err != nil {
			return err
		}
		c.mu.Lock()
		c.handovers[h.Release] = append(without(c.handovers[h.Release], h), h)
		c.mu.Unlock()
	}
	return nil
}

// Handovers returns those that are stored for a Helm release. The caller must not change them.
func (c *Claims) Handovers(release string) []store.Handover {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.handovers[release]
}

// Givers returns the other bundles that hold any of some objects, or do so until a previewed move. CRDs do not count,
// as charts share them.
func (c *Claims) Givers(asker string, ids iter.Seq[manifest.ID]) map[string]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	givers := map[string]bool{}
	for id := range ids {
		if holder := cmp.Or(c.holders[id], c.moving[id]); holder != "" && holder != asker && !id.Is(manifest.CRD) {
			givers[holder] = true
		}
	}
	return givers
}

// Arrived deletes the handovers of a bundle's charts. The bundle must have rolled its present spec out: until then a
// rollback may leave them again, and they may be its own.
func (c *Claims) Arrived(ctx context.Context, record *store.Record) error {
	held := func(w store.Witness) bool { return record.Holds(w.ID) }
	for _, install := range record.Installed {
		for _, h := range c.Handovers(install.Release) {
			if !slices.ContainsFunc(h.Objects, held) {
				continue
			}
			if err := c.store.DeleteHandover(ctx, h); err != nil {
				return err
			}
			c.mu.Lock()
			c.handovers[h.Release] = without(c.handovers[h.Release], h)
			c.mu.Unlock()
		}
	}
	return nil
}

func without(handovers []store.Handover, h store.Handover) []store.Handover {
	return slices.DeleteFunc(slices.Clone(handovers), func(other store.Handover) bool { return other.From == h.From })
}
