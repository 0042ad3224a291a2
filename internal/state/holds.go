package state

import "github.com/platformbundle/operator/internal/manifest"

// Holds reports whether an object is in the inventory.
func (r *Record) Holds(id manifest.ID) bool { return r.Inventory[id] != nil }
