// Package watch keeps the live state of the objects that bundles care about, and wakes a bundle when one changes.
package watch

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Target is what one watch covers: the objects of a resource that carry the bundle label or, given a name or a
// selector, those that match it.
type Target struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
	Selector        string
	// Within is the namespace in which a bundle's objects are looked for. The operator's own identity ignores it, and
	// shares one watch among all namespaces. A ServiceAccount may have no right to that.
	Within string

	// account is set by the hub.
	account string
	// whole has the operator itself watch all objects of the resource, for whichever bundles follow it.
	whole bool
}

// StorageClasses tell how claims are bound. A bundle's ServiceAccount seldom has a right to them.
var StorageClasses = Target{
	Resource: schema.GroupVersionResource{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses"},
	whole:    true,
}

// Namespaces and CRDs are watched whole and always, since objects also wait for those that others make.
var (
	Namespaces = Target{Resource: schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}}
	CRDs       = Target{Resource: schema.GroupVersionResource{
		Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions",
	}}
)

func (t Target) shared() bool { return t == Namespaces || t == CRDs }

// narrow reports whether the watch is for its followers, whatever label its objects carry.
func (t Target) narrow() bool { return t.Name != "" || t.Selector != "" || t.whole }

// unfiltered marks a resource whose objects may lack the bundle label, or have another bundle's.
func (t Target) unfiltered() bool { return manifest.ResourceCopiedToPods(t.Resource.GroupResource()) }

// Interest is what wakes a bundle, besides changes to the objects that carry its label.
type Interest struct {
	Namespaces map[string]bool
	// Kinds wake the bundle when their CRD changes.
	Kinds map[schema.GroupKind]bool
	// Groups wake it when any CRD of theirs changes.
	Groups map[string]bool
	// Details holds objects of the bundle's that wake it on any change, even one that their summary does not show.
	Details map[types.NamespacedName]bool
}

// Hub runs one watch for each target and identity, for as long as some bundle follows it.
type Hub struct {
	*registry
	// account is empty for the operator's own identity.
	account string
	client  rest.Interface
}

// registry is what the hubs of all identities share.
type registry struct {
	own   rest.Interface
	start func(rest.Interface, Target, *feed)
	wake  func(bundle string)

	mu        sync.RWMutex
	feeds     map[Target]*feed
	followers map[Target]map[string]bool
	followed  map[string]map[Target]bool
	interests map[string]Interest

	// telling may be taken while mu is held.
	telling sync.Mutex
	news    map[string]News
}

// NewHub returns a hub whose watches end with ctx. wake must not block.
func NewHub(ctx context.Context, client rest.Interface, wake func(bundle string)) *Hub {
	return &Hub{client: client, registry: &registry{
		own: client,
		start: func(client rest.Interface, target Target, f *feed) {
			ctx, stop := context.WithCancel(ctx)
			f.stop = stop
			go run(ctx, client, target, f)
		},
		wake:      wake,
		feeds:     map[Target]*feed{},
		followers: map[Target]map[string]bool{},
		followed:  map[string]map[Target]bool{},
		interests: map[string]Interest{},
		news:      map[string]News{},
	}}
}

// As returns the hub of a ServiceAccount. It sees only what its own client has watched, and Namespaces and CRDs.
func (h *Hub) As(account string, client rest.Interface) *Hub {
	return &Hub{registry: h.registry, account: account, client: client}
}

// resolve returns the watch that serves a target for this identity.
func (h *Hub) resolve(target Target) Target {
	if h.account == "" {
		target.Within = ""
	} else if !target.shared() && !target.whole {
		target.account = h.account
	}
	return target
}

// Attend replaces a bundle's interest. The hub keeps its maps.
func (h *Hub) Attend(bundle string, interest Interest) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.interests[bundle] = interest
}

// Follow replaces the targets that a bundle needs, starting and stopping watches to match.
func (h *Hub) Follow(bundle string, wanted map[Target]bool) {
	targets := make(map[Target]bool, len(wanted))
	for target := range wanted {
		targets[h.resolve(target)] = true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for target := range targets {
		h.feedFor(target)
		h.followers[target][bundle] = true
	}
	for target := range h.followed[bundle] {
		if targets[target] {
			continue
		}
		delete(h.followers[target], bundle)
		if len(h.followers[target]) == 0 && !target.shared() {
			h.feeds[target].stop()
			delete(h.feeds, target)
			delete(h.followers, target)
		}
	}
	h.followed[bundle] = targets
}

// Forget ends a bundle's interest.
func (h *Hub) Forget(bundle string) {
	h.Follow(bundle, nil)
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.followed, bundle)
	delete(h.interests, bundle)
	h.TakeNews(bundle)
}

func (h *Hub) feedFor(target Target) *feed {
	if h.feeds[target] == nil {
		h.feeds[target] = newFeed(
			func(before, after *live.Object) { h.route(target, before, after) },
			func() { h.wakeFollowers(target) })
		h.followers[target] = map[string]bool{}
		client := h.client
		if target.shared() || target.whole {
			client = h.own
		}
		h.start(client, target, h.feeds[target])
	}
	return h.feeds[target]
}

func (h *Hub) running(target Target) *feed {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.feeds[h.resolve(target)]
}

// Get returns an object, or nil if the watch does not see it. Where a watch is filtered by label, that does not prove
// that there is no such object.
func (h *Hub) Get(target Target, key types.NamespacedName) (*live.Object, State) {
	if f := h.running(target); f != nil {
		return f.get(key)
	}
	return nil, Broken
}

// LastSeen returns a Job that had ended when it was deleted a short while ago, or nil.
func (h *Hub) LastSeen(target Target, uid types.UID) *live.Object {
	f := h.running(target)
	if f == nil {
		return nil
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	if at := slices.IndexFunc(f.ended, func(job *live.Object) bool { return job.UID == uid }); at >= 0 {
		return f.ended[at]
	}
	return nil
}

// List returns all that a watch sees.
func (h *Hub) List(target Target) ([]*live.Object, State) {
	f := h.running(target)
	if f == nil {
		return nil, Broken
	}
	if _, state := f.get(types.NamespacedName{}); state != Current {
		return nil, state
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Collect(maps.Values(f.objects)), Current
}

// Record takes an object from the response to a request, so that it is known before the watch reports it.
func (h *Hub) Record(target Target, object *live.Object) {
	// A filtered watch would never report the end of an object without the label.
	f := h.running(target)
	if f != nil && (object.Bundle != "" || target.shared() || target.narrow() || target.unfiltered()) {
		f.record(object)
	}
}
