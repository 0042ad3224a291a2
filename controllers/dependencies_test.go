package controllers

import (
	"maps"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
)

func readyBundle(name string, dependsOn ...string) *v1alpha1.PlatformBundle {
	bundle := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: name}}
	bundle.Status.Conditions = []metav1.Condition{{Type: v1alpha1.ConditionReady, Status: metav1.ConditionTrue}}
	for _, dependency := range dependsOn {
		bundle.Spec.DependsOn = append(bundle.Spec.DependsOn, v1alpha1.Dependency{Name: dependency})
	}
	return bundle
}

// edges holds what each bundle depends on.
type edges map[string][]string

func graphOf(bundles edges) *dependencies {
	d := &dependencies{nodes: map[string]node{}, dependents: map[string]map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(bundles)) {
		d.update(readyBundle(name, bundles[name]...), true)
	}
	return d
}

func TestPeers(t *testing.T) {
	for name, test := range map[string]struct {
		graph edges
		want  revision.Peers
	}{
		"a missing dependency":   {edges{"a": {"b"}}, revision.Peers{Unready: []string{"PlatformBundle b, which does not exist"}}},
		"a diamond is no cycle":  {edges{"a": {"b", "c"}, "b": {"d"}, "c": {"d"}, "d": nil}, revision.Peers{}},
		"only direct dependents": {edges{"a": nil, "c": {"a"}, "b": {"a"}, "d": {"b"}}, revision.Peers{Dependents: []string{"b", "c"}}},
		"itself":                 {edges{"a": {"a"}}, revision.Peers{Cycle: []string{"a", "a"}}},
		"a cycle of others":      {edges{"a": {"b"}, "b": {"c"}, "c": {"b"}}, revision.Peers{}},
		"a dependent on its cycle is not waited for": {
			edges{"a": {"leaf", "b"}, "b": {"c"}, "c": {"a"}, "leaf": nil, "outside": {"a"}},
			revision.Peers{Cycle: []string{"a", "b", "c", "a"}, Dependents: []string{"outside"}},
		},
	} {
		NewWithT(t).Expect(graphOf(test.graph).peersOf(readyBundle("a", test.graph["a"]...))).To(Equal(test.want), name)
	}
}

func TestADependencyThatStopsBeingReady(t *testing.T) {
	for name, spoil := range map[string]func(*v1alpha1.PlatformBundle){
		"fails":            func(b *v1alpha1.PlatformBundle) { b.Status.Conditions[0].Status = metav1.ConditionFalse },
		"gets a new spec":  func(b *v1alpha1.PlatformBundle) { b.Generation++ },
		"is being deleted": func(b *v1alpha1.PlatformBundle) { b.DeletionTimestamp = new(metav1.Unix(1, 0)) },
	} {
		g, d, base := NewWithT(t), graphOf(edges{"base": nil, "mesh": {"base"}, "app": {"mesh"}}), readyBundle("base")
		spoil(base)
		g.Expect(d.update(base, true)).To(ConsistOf("mesh"), name)
		g.Expect(d.peersOf(readyBundle("mesh", "base")).Unready).To(ConsistOf("PlatformBundle base to be Ready"), name)
		g.Expect(d.update(base, true)).To(BeEmpty(), "%s: the same again wakes nobody", name)
	}
}

func TestAChangeOfTheGraphWakesThoseItConcerns(t *testing.T) {
	g, d := NewWithT(t), graphOf(edges{"a": {"b"}, "b": {"c"}, "other": nil})
	woken := func(bundle *v1alpha1.PlatformBundle, exists bool) []string {
		return slices.Compact(slices.Sorted(slices.Values(d.update(bundle, exists))))
	}
	g.Expect(woken(readyBundle("c"), true)).To(ConsistOf("a", "b"), "a missing dependency arrives")
	g.Expect(woken(readyBundle("c", "a"), true)).To(ConsistOf("a", "b", "c"), "a cycle closes")
	g.Expect(woken(readyBundle("c"), true)).To(ConsistOf("a", "b"), "it opens")
	g.Expect(d.peersOf(readyBundle("a", "b"))).To(BeZero())

	g.Expect(woken(readyBundle("a", "b"), false)).To(ConsistOf("b"), "a dependent goes")
	g.Expect(d.peersOf(readyBundle("b", "c"))).To(BeZero())
	d.update(readyBundle("b", "c"), false)
	g.Expect(d.dependents).To(BeEmpty())
	g.Expect(slices.Sorted(maps.Keys(d.nodes))).To(Equal([]string{"c", "other"}))
}
