package ownership

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// Leave stores how charts are installed. It must come before their objects leave the stored inventory.
func (c *Claims) Leave(ctx context.Context, handovers []store.Handover) error {
	// The first has the most objects, as they may leave over several passes.
	handovers = slices.DeleteFunc(handovers, func(h store.Handover) bool {
		same := func(old store.Handover) bool { return old.From == h.From && old.Install == h.Install }
		return slices.ContainsFunc(c.Handovers(h.Release), same)
	})
	if len(handovers) == 0 {
		return nil
	}
	c.leaving.Lock()
	defer c.leaving.Unlock()
	c.deleteVoid(ctx, handovers[0].From)
	for _, h := range handovers {
		if err := c.store.SaveHandover(ctx, h); err != nil {
			return err
		}
		c.mu.Lock()
		c.handovers[h.Release] = append(without(c.handovers[h.Release], h), h)
		c.mu.Unlock()
	}
	return nil
}

// deleteVoid deletes the handovers whose objects are gone, so that their number follows what is installed. What fails
// is left for the next call. So are the leaving bundle's own, as a delete that timed out may still hit the new one.
func (c *Claims) deleteVoid(ctx context.Context, leaving string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	c.mu.Lock()
	all := slices.Concat(slices.Collect(maps.Values(c.handovers))...)
	c.mu.Unlock()
	now := time.Now()
	kube.Concurrently(all, func(_ int, h store.Handover) {
		if h.From != leaving && isVoid(ctx, c.cluster, h, now) {
			_ = c.delete(ctx, h)
		}
	})
}

// isVoid reports whether every object that could prove a handover is known to be gone. Only discovery
// from after since shows that a kind is.
func isVoid(ctx context.Context, cluster *kube.Cluster, h store.Handover, since time.Time) bool {
	return !slices.ContainsFunc(h.Proofs(), func(w store.Witness) bool {
		kind := cluster.Kind(w.GroupKind())
		if kind == nil {
			return cluster.Discover(ctx, since) != nil || cluster.Silent(w.Group) || cluster.Kind(w.GroupKind()) != nil
		} else if len(kind.Served) == 0 {
			return true
		}
		ref := kind.Ref(kind.Served[0], w.ID)
		object, err := cluster.Fetch(ctx, ref)
		return err != nil && !kube.Absent(err, ref) || manifest.Text(object, "metadata", "uid") == string(w.UID)
	})
}

func (c *Claims) delete(ctx context.Context, h store.Handover) error {
	if err := c.store.DeleteHandover(ctx, h); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.handovers[h.Release] = without(c.handovers[h.Release], h); len(c.handovers[h.Release]) == 0 {
		delete(c.handovers, h.Release)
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
			if err := c.delete(ctx, h); err != nil {
				return err
			}
		}
	}
	return nil
}

func without(handovers []store.Handover, h store.Handover) []store.Handover {
	return slices.DeleteFunc(slices.Clone(handovers), func(other store.Handover) bool { return other.From == h.From })
}
