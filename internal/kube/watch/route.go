package watch

import (
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/model/live"
)

// maxChanges bounds News.Objects. Past it, a look at everything is no dearer.
const maxChanges = 256

// Change names an object that carries a bundle's label, or did.
type Change struct {
	Resource schema.GroupResource
	Key      types.NamespacedName
}

// News is why a bundle has been woken.
type News struct {
	Objects map[Change]bool
	// More means that Objects is not all: something else has changed, or a watch has started or failed.
	More bool
}

// TakeNews returns what has woken a bundle since the last call.
func (h *Hub) TakeNews(bundle string) News {
	h.telling.Lock()
	defer h.telling.Unlock()
	news := h.news[bundle]
	delete(h.news, bundle)
	return news
}

// tell wakes a bundle for a change of one of its objects or, given nil, for anything else.
func (h *Hub) tell(bundle string, change *Change) {
	h.telling.Lock()
	switch news := h.news[bundle]; {
	case change == nil, news.More, len(news.Objects) >= maxChanges:
		h.news[bundle] = News{More: true}
	case news.Objects == nil:
		h.news[bundle] = News{Objects: map[Change]bool{*change: true}}
	default:
		news.Objects[*change] = true
	}
	h.telling.Unlock()
	h.wake(bundle)
}

func (h *Hub) route(target Target, before, after *live.Object) {
	if target.unfiltered() {
		h.wakeFollowers(target)
		return
	}
	// A summary has no data, so that of a ConfigMap or a Secret that is read stays the same when it changes.
	if live.Same(before, after) && target.Namespace == "" && !h.detailed(after) {
		return
	}
	if target.narrow() {
		h.wakeFollowers(target)
		return
	}
	h.mu.RLock()
	defer h.mu.RUnlock()
	for _, object := range []*live.Object{before, after} {
		if object == nil {
			continue
		}
		if _, known := h.interests[object.Bundle]; known {
			h.tell(object.Bundle, &Change{Resource: target.Resource.GroupResource(), Key: object.Key})
		}
		if !target.shared() {
			continue
		}
		for bundle, interest := range h.interests {
			if target == Namespaces && interest.Namespaces[object.Key.Name] ||
				target == CRDs && interest.covers(object) {
				h.tell(bundle, nil)
			}
		}
	}
}

func (i Interest) covers(crd *live.Object) bool {
	return i.Kinds[crd.Definition.Kind] || i.Groups[crd.Definition.Kind.Group]
}

func (h *Hub) detailed(object *live.Object) bool {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return object != nil && h.interests[object.Bundle].Details[object.Key]
}

func (h *Hub) wakeFollowers(target Target) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	for bundle := range h.followers[target] {
		h.tell(bundle, nil)
	}
	if target.shared() { // A new listing may hold any change that a bundle is waiting for.
		for bundle := range h.interests {
			h.tell(bundle, nil)
		}
	}
}
