// Package fleet rolls a bundle out to the clusters of a fleet, one short pass at a time.
//
// A pass waits for no member and no source. It reads what the connections and the builds have found, has package
// rollout decide, saves the progress, and starts the deliveries, each of which asks for another pass when it ends.
package fleet

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/fleet/rollout"
	"github.com/platformbundle/operator/internal/source"
	"github.com/platformbundle/operator/internal/store"
)

// Options is what a Hub works with.
type Options struct {
	// Config and Client reach the hub's own cluster, as the operator. The client has no cache.
	Config  *rest.Config
	Client  client.Client
	Store   *store.Store
	Fetcher *source.Fetcher
	// Renderer is for the operator's own chart.
	Renderer operator.Renderer

	Inventory inventory.Options
	Member    member.Options
	Self      operator.Hub
	// RequireAccount refuses the fleets that would read as the operator.
	RequireAccount bool
	// Leads, if set, returns an error unless this replica is sure to hold the lease.
	Leads func() error
	// Wake asks for a pass of a fleet, and must not block.
	Wake func(fleet string)
}

// Hub runs the passes of all fleets. Those of one fleet must not overlap.
type Hub struct {
	Options
	lifetime    context.Context
	connections *pool

	mu       sync.Mutex
	sessions map[string]*session
}

// Report is the result of a pass.
type Report struct {
	// Verdict has no reason while the status is better left as it is.
	Verdict rollout.Verdict
	// Status lacks the conditions and the generation.
	Status v1alpha1.PlatformFleetStatus
	// Next is when a pass is due with no other news, or zero.
	Next time.Time
	// Gone means that nothing is left of a deleted fleet.
	Gone bool
}

// NewHub makes no request, and holds nothing until a fleet has a pass. What it starts ends with ctx.
func NewHub(ctx context.Context, options Options) *Hub {
	return &Hub{
		Options: options, lifetime: ctx, sessions: map[string]*session{},
		connections: &pool{lifetime: ctx, options: options.Member, shared: map[poolKey]*sharedConnection{}},
	}
}

// Pass moves a fleet toward its spec or, if it is deleted, toward its end.
func (h *Hub) Pass(ctx context.Context, fleet *v1alpha1.PlatformFleet) (Report, error) {
	if !fleet.DeletionTimestamp.IsZero() && fleet.Spec.RemovalPolicy != v1alpha1.RemovalDelete {
		return h.dissolve(ctx, fleet.Name)
	}
	s, err := h.sessionOf(ctx, fleet)
	if err != nil {
		return Report{}, err
	}
	report, err := s.pass(ctx, fleet)
	switch {
	case errors.Is(err, store.ErrStale):
		h.Forget(fleet.Name)
	case report.Gone:
		return h.dissolve(ctx, fleet.Name)
	}
	return report, err
}

// dissolve removes what the hub has of a fleet, and touches no member.
func (h *Hub) dissolve(ctx context.Context, name string) (Report, error) {
	h.Forget(name)
	err := errors.Join(deleteRecords(ctx, h.Client, name), h.Store.DeleteFleet(ctx, name))
	return Report{Gone: err == nil}, err
}

// Forget frees all that is held for a fleet.
func (h *Hub) Forget(name string) {
	h.mu.Lock()
	s := h.sessions[name]
	delete(h.sessions, name)
	h.mu.Unlock()
	if s != nil {
		s.close()
	}
}

func (h *Hub) sessionOf(ctx context.Context, fleet *v1alpha1.PlatformFleet) (*session, error) {
	h.mu.Lock()
	s := h.sessions[fleet.Name]
	h.mu.Unlock()
	if s != nil && s.uid == fleet.UID {
		return s, nil
	}
	h.Forget(fleet.Name)
	s, err := h.openSession(ctx, fleet)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions[fleet.Name] = s
	return s, nil
}
