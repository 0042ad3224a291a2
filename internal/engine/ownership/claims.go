// Package ownership knows which bundle holds which object, and which bundle asks for another's.
package ownership

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// Claims mirrors all inventories, so that two bundles cannot take one object even in the same instant. Only the
// leader writes inventories, so they are read once.
type Claims struct {
	store  *store.Store
	exists func(context.Context, store.Holder) bool
	wake   func(bundle string)

	// cluster is set by Load.
	cluster *kube.Cluster
	// leaving keeps a handover from being deleted as void while another of its name is stored.
	leaving sync.Mutex

	mu     sync.Mutex
	loaded bool
	held   map[string][]manifest.ID
	// holders leaves out Namespaces, which are shared.
	holders map[manifest.ID]string
	// waiting holds, by holder, the bundles that want one of its objects.
	waiting map[string]map[string]bool
	// freed holds the bundles for which a holder has released something.
	freed map[string]bool
	// left holds, by bundle, the objects that it has left in place and warns of.
	left map[string][]manifest.ID
	// moving holds the claims that Free has ended.
	moving map[manifest.ID]string
	// handovers holds the stored ones, by Helm release.
	handovers map[string][]store.Handover
}

// NewClaims makes no request. The inventory of a bundle that no longer exists holds nothing. wake must not block.
func NewClaims(s *store.Store, exists func(context.Context, store.Holder) bool, wake func(bundle string)) *Claims {
	return &Claims{
		store: s, exists: exists, wake: wake, held: map[string][]manifest.ID{}, holders: map[manifest.ID]string{},
		waiting: map[string]map[string]bool{}, freed: map[string]bool{}, left: map[string][]manifest.ID{},
		moving: map[manifest.ID]string{}, handovers: map[string][]store.Handover{},
	}
}

// Load reads the inventories and handovers, unless it has done so. The cluster has the operator's own identity.
func (c *Claims) Load(ctx context.Context, cluster *kube.Cluster) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loaded {
		return nil
	}
	inventories, err := c.store.Inventories(ctx)
	if err != nil {
		return err
	}
	handovers, err := c.store.Handovers(ctx)
	if err != nil {
		return err
	}
	for _, h := range handovers {
		c.handovers[h.Release] = append(c.handovers[h.Release], h)
	}
	for holder, holding := range inventories {
		if c.exists(ctx, holder) {
			c.replace(holder.Name, holding.Objects)
		}
	}
	c.loaded, c.cluster = true, cluster
	return nil
}

// Set replaces what a bundle holds.
func (c *Claims) Set(holder string, ids []manifest.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(holder, ids)
}

// Take replaces what a bundle holds, unless another bundle holds any of it.
func (c *Claims) Take(holder string, ids []manifest.ID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		if other := c.holders[id]; other != "" && other != holder {
			return false
		}
	}
	c.replace(holder, ids)
	return true
}

// Free ends the claims on the objects that match, for a preview in which they move.
func (c *Claims) Free(matches func(manifest.ID) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for id, holder := range c.holders {
		if matches(id) {
			c.moving[id] = holder
			delete(c.holders, id)
		}
	}
}

// Forget is for a bundle that no longer exists.
func (c *Claims) Forget(bundle string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(bundle, nil)
	delete(c.held, bundle)
	delete(c.freed, bundle)
	delete(c.left, bundle)
	for _, waiting := range c.waiting {
		delete(waiting, bundle)
	}
}

func (c *Claims) replace(holder string, ids []manifest.ID) {
	for _, id := range c.held[holder] {
		if c.holders[id] == holder {
			delete(c.holders, id)
		}
	}
	for _, id := range ids {
		if !id.Is(manifest.Namespace) {
			c.holders[id] = holder
		}
	}
	if len(ids) < len(c.held[holder]) {
		maps.Copy(c.freed, c.waiting[holder])
		for bundle := range c.waiting[holder] {
			c.wake(bundle)
		}
		delete(c.waiting, holder)
	}
	for bundle, left := range c.left {
		if slices.ContainsFunc(left, func(id manifest.ID) bool { return c.holders[id] == holder }) {
			c.wake(bundle)
		}
	}
	c.held[holder] = ids
}

// WatchLeft has a bundle woken when another takes one of the objects that it has left in place.
func (c *Claims) WatchLeft(bundle string, ids []manifest.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.left, bundle)
	if len(ids) > 0 {
		c.left[bundle] = slices.Clone(ids)
	}
}

// Rival returns the other bundle that holds an object, if any. The asker is woken when that one releases something.
func (c *Claims) Rival(asker string, id manifest.ID) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	holder := c.holders[id]
	if holder == "" || holder == asker {
		return ""
	}
	if c.waiting[holder] == nil {
		c.waiting[holder] = map[string]bool{}
	}
	c.waiting[holder][asker] = true
	return holder
}

// Holder returns the bundle that holds an object, if any.
func (c *Claims) Holder(id manifest.ID) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holders[id]
}

// WasFreed reports, once, that a bundle should check its claims again.
func (c *Claims) WasFreed(bundle string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	freed := c.freed[bundle]
	delete(c.freed, bundle)
	return freed
}

// User returns the first other bundle that holds an object which matches.
func (c *Claims) User(asker string, matches func(manifest.ID) bool) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := ""
	for bundle, ids := range c.held {
		if bundle != asker && (found == "" || bundle < found) && slices.ContainsFunc(ids, matches) {
			found = bundle
		}
	}
	return found
}

// Sharers reads the state of all other bundles, and returns, by CRD, the first that has it in a chart's crds/.
func (c *Claims) Sharers(ctx context.Context, asker string) (map[string]string, error) {
	holdings, err := c.store.Inventories(ctx)
	sharers := map[string]string{}
	for holder, holding := range holdings {
		if holder.Name == asker || len(holding.SharedCRDs) == 0 || !c.exists(ctx, holder) {
			continue
		}
		for _, crd := range holding.SharedCRDs {
			sharers[crd] = min(cmp.Or(sharers[crd], holder.Name), holder.Name)
		}
	}
	return sharers, err
}
