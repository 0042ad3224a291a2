package watch

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var secrets = Target{Resource: schema.GroupVersionResource{Version: "v1", Resource: "secrets"}}

// testHub runs no watches. It notes which would be running, and whom it wakes.
type testHub struct {
	*Hub
	watches map[Target]int
	woken   []string
}

func newTestHub(t *testing.T) *testHub {
	h := &testHub{watches: map[Target]int{}}
	h.Hub = NewHub(t.Context(), nil, func(bundle string) { h.woken = append(h.woken, bundle) })
	h.start = func(_ rest.Interface, target Target, f *feed) {
		h.watches[target]++
		f.stop = func() { h.watches[target]-- }
	}
	return h
}

func TestAWatchEndsWithItsLastFollowerUnlessItIsShared(t *testing.T) {
	g, h := NewWithT(t), newTestHub(t)
	h.Follow("a", map[Target]bool{secrets: true, CRDs: true})
	h.Follow("b", map[Target]bool{secrets: true})
	h.Forget("a")
	g.Expect(h.watches).To(Equal(map[Target]int{secrets: 1, CRDs: 1}))
	h.Follow("b", nil)
	g.Expect(h.watches).To(Equal(map[Target]int{secrets: 0, CRDs: 1}))
}

func TestAChangeWakesThoseItConcerns(t *testing.T) {
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	reference := Target{Resource: secrets.Resource, Namespace: "ns", Name: key.Name}
	for name, c := range map[string]struct {
		target        Target
		before, after *live.Object
		want          []string
	}{
		"a deleted object":          {secrets, &live.Object{Bundle: "owner"}, nil, []string{"owner"}},
		"a removed label":           {secrets, &live.Object{Bundle: "owner"}, &live.Object{}, []string{"owner"}},
		"only a resource version":   {secrets, &live.Object{Bundle: "owner"}, &live.Object{Bundle: "owner", ResourceVersion: "2"}, nil},
		"an orphan":                 {secrets, nil, &live.Object{Bundle: "gone"}, nil},
		"any change of a reference": {reference, &live.Object{}, &live.Object{ResourceVersion: "2"}, []string{"owner"}},
		"an awaited Namespace":      {Namespaces, nil, &live.Object{Key: key}, []string{"waiter"}},
		"an awaited CRD":            {CRDs, nil, &live.Object{Definition: &manifest.Definition{Kind: widget}}, []string{"waiter"}},
		"another CRD":               {CRDs, nil, &live.Object{Definition: &manifest.Definition{}}, nil},
	} {
		h := newTestHub(t)
		h.Attend("owner", Interest{})
		h.Follow("owner", map[Target]bool{c.target: true})
		h.Attend("waiter", Interest{Namespaces: map[string]bool{key.Name: true}, Kinds: map[schema.GroupKind]bool{widget: true}})
		h.running(c.target).changed(c.before, c.after)
		NewWithT(t).Expect(h.woken).To(Equal(c.want), name)
	}
}

func TestANewListingOfNamespacesWakesABundleThatOnlyWaitsForOne(t *testing.T) {
	h := newTestHub(t)
	h.Attend("waiter", Interest{Namespaces: map[string]bool{key.Name: true}})
	play(t, h.feedFor(Namespaces), "listed 5")
	NewWithT(t).Expect(h.woken).To(Equal([]string{"waiter"}))
}

func TestAResponseIsCachedOnlyIfItsWatchWouldReportItsEnd(t *testing.T) {
	for _, c := range []struct {
		target       Target
		bundle, want string
	}{{secrets, "a", "5"}, {secrets, "", "none"}, {Namespaces, "", "5"}} {
		h := newTestHub(t)
		h.Follow("a", map[Target]bool{c.target: true})
		h.Record(c.target, &live.Object{Key: key, Bundle: c.bundle, ResourceVersion: "5"})
		object, _ := h.Get(c.target, key)
		NewWithT(t).Expect(versionOf(object)).To(Equal(c.want), "%+v", c)
	}
}
