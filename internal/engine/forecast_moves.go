package engine

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// release frees, for a preview, the objects that are moving to a bundle.
func (c *claims) release(bundle string, moving map[manifest.ID]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.holders, func(id manifest.ID, _ string) bool { return moving[id] == bundle })
}

// foreseeDepartures lets go of the objects that are moving to other bundles.
func (s *seer) foreseeDepartures() {
	demands := map[string]*demand{}
	for id, bundle := range s.query.Moving {
		if demands[bundle] == nil {
			demands[bundle] = &demand{bundle: bundle, objects: map[manifest.ID]bool{}}
		}
		demands[bundle].objects[id] = true
	}
	leaves := departing(s.record, s.plan, slices.Collect(maps.Values(demands)))
	for _, id := range slices.SortedFunc(maps.Keys(leaves.objects), manifest.ID.Compare) {
		entry := s.record.Inventory[id]
		s.forecast.Changes = append(s.forecast.Changes, Change{
			ID: id, Version: entry.Version, Component: entry.Component, Action: Keep,
			Why: "it moves to PlatformBundle " + leaves.objects[id],
		})
	}
	s.letGo(leaves)
}
