package store

import "github.com/platformbundle/operator/internal/model/manifest"

// Holds reports whether an object is in the inventory.
func (r *Record) Holds(id manifest.ID) bool { return r.Inventory[id] != nil }
