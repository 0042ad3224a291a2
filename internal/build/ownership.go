package build

import (
	"context"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// Ownership tells a build which bundle holds which object. It is zero where there is no cluster.
type Ownership struct {
	Bundle string
	// Inventory is a copy of the bundle's own.
	Inventory map[manifest.ID]store.Entry
	// Rival returns the other bundle that holds an object, if any.
	Rival func(manifest.ID) string
	// StateOf reads the state of another bundle.
	StateOf func(ctx context.Context, bundle string) (*store.Record, error)
}
