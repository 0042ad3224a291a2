package engine

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// claims mirrors all inventories, so that two bundles cannot take one object even in the same instant. Only the
// leader writes inventories, so they are read once.
type claims struct {
	Options

	mu     sync.Mutex
	loaded bool
	held   map[string][]manifest.ID
	// holders leaves out Namespaces, which are shared.
	holders map[manifest.ID]string
	// waiting holds, by holder, the bundles that want one of its objects.
	waiting map[string]map[string]bool
	// freed holds the bundles for which a holder has let go of something.
	freed map[string]bool
}

func newClaims(options Options) *claims {
	return &claims{
		Options: options, held: map[string][]manifest.ID{}, holders: map[manifest.ID]string{},
		waiting: map[string]map[string]bool{}, freed: map[string]bool{},
	}
}

func (c *claims) load(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loaded {
		return nil
	}
	inventories, err := c.Store.Inventories(ctx)
	if err != nil {
		return err
	}
	for holder, holding := range inventories {
		if c.Exists(ctx, holder) {
			c.replace(holder.Name, holding.Objects)
		}
	}
	c.loaded = true
	return nil
}

// set replaces what a bundle holds.
func (c *claims) set(holder string, ids []manifest.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(holder, ids)
}

// take replaces what a bundle holds, unless another bundle holds any of it.
func (c *claims) take(holder string, ids []manifest.ID) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range ids {
		if other, taken := c.holders[id]; taken && other != holder {
			return false
		}
	}
	c.replace(holder, ids)
	return true
}

func (c *claims) forget(bundle string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replace(bundle, nil)
	delete(c.held, bundle)
	delete(c.freed, bundle)
	for _, waiting := range c.waiting {
		delete(waiting, bundle)
	}
}

func (c *claims) replace(holder string, ids []manifest.ID) {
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
			c.Wake(bundle)
		}
		delete(c.waiting, holder)
	}
	c.held[holder] = ids
}

// rival returns the other bundle that holds an object, if any. The asker is woken when that one lets go of something.
func (c *claims) rival(asker string, id manifest.ID) string {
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

// holder returns the bundle that holds an object, if any.
func (c *claims) holder(id manifest.ID) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.holders[id]
}

// wasFreed reports, once, that a bundle should check its claims again.
func (c *claims) wasFreed(bundle string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	freed := c.freed[bundle]
	delete(c.freed, bundle)
	return freed
}

// user returns the first other bundle that holds an object which matches.
func (c *claims) user(asker string, matches func(manifest.ID) bool) string {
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
