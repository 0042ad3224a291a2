package watch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Sync starts the watches of Namespaces and CRDs, and returns once they have their first listing.
func (h *Hub) Sync(ctx context.Context) error {
	for _, target := range []Target{Namespaces, CRDs} {
		h.mu.Lock()
		f := h.feedFor(target)
		h.mu.Unlock()
		synced := func(context.Context) (bool, error) {
			f.mu.RLock()
			defer f.mu.RUnlock()
			if f.synced {
				return true, nil
			}
			return false, f.err
		}
		err := wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, time.Minute, true, synced)
		if err != nil {
			return fmt.Errorf("watching %s: %w", target.Resource.Resource, err)
		}
	}
	return nil
}

// Namespace returns the last known state of a Namespace, or nil if there is none. It needs Sync.
func (h *Hub) Namespace(name string) *live.Object { return h.lastKnown(Namespaces, name) }

// NamedCRD returns the last known state of a CRD, or nil if there is none. It needs Sync.
func (h *Hub) NamedCRD(name string) *live.Object { return h.lastKnown(CRDs, name) }

func (h *Hub) lastKnown(target Target, name string) *live.Object {
	f := h.running(target)
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.objects[types.NamespacedName{Name: name}]
}

// ConvertedBy returns the names of the CRDs whose conversion webhook is behind a Service, in order. It needs Sync.
func (h *Hub) ConvertedBy(service manifest.ID) []string {
	crds, _ := h.List(CRDs)
	var names []string
	for _, crd := range crds {
		if !crd.Deleting && len(crd.Sites) > 0 && crd.Sites[0].Service == service {
			names = append(names, crd.Key.Name)
		}
	}
	slices.Sort(names)
	return names
}

// CRD returns the last known state of the CRD that defines a kind, or nil if there is none. Of two that claim one
// kind it returns the one that won. It needs Sync.
func (h *Hub) CRD(kind schema.GroupKind) *live.Object {
	f := h.running(CRDs)
	f.mu.RLock()
	defer f.mu.RUnlock()
	var found *live.Object
	for _, crd := range f.objects {
		if crd.Definition.Kind == kind && (found == nil || precedes(crd, found)) {
			found = crd
		}
	}
	return found
}

func precedes(a, b *live.Object) bool {
	if a.Health.State != b.Health.State {
		return a.Ready() || !b.Ready() && a.Health.State < b.Health.State
	}
	return a.Key.Name < b.Key.Name
}
