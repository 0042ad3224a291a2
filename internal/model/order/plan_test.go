package order_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

func TestTiers(t *testing.T) {
	p := phases{{
		of("app", widget, deployment("meshed/app", "app", ""), object("networking.k8s.io/v1", "Ingress", "ns/ingress", "")),
		of("mesh", injector, object("apiregistration.k8s.io/v1", "APIService", "api", ""), server, service, binding, role, crd, namespace("")),
	}}.plan(t)
	var tiers []string
	for _, tier := range p.Phases[0].Tiers() {
		line := fmt.Sprint(tier[0].Tier)
		for _, step := range tier {
			line += " " + step.ID.Name
		}
		tiers = append(tiers, line)
	}
	NewWithT(t).Expect(tiers).To(Equal([]string{
		"10 crd ns", "20 role", "30 binding", "40 ingress server svc", "50 hook api", "60 app", "70 widget",
	}))
}

func TestNeeds(t *testing.T) {
	guard := webhook("Validating", "widgets", "")
	job := object("batch/v1", "Job", "ns/job", "spec: {template: {metadata: {labels: {app: server}}}}")
	app := deployment("meshed/app", "app", "")
	for name, c := range map[string]struct {
		phases phases
		want   []string
	}{
		"a resource follows its CRD": {phases{{of("a", widget), of("b", crd)}}, []string{"widget after crd"}},
		"an earlier phase is done":   {phases{{of("a", crd)}, {of("b", widget)}}, nil},
		"a binding follows its role": {phases{{of("a", binding, role)}}, []string{"binding after role"}},
		"a workload follows what it uses, once": {
			phases{{of("a", configMap("ns/used", ""), configMap("ns/other", ""),
				deployment("ns/app", "app", "volumes: [{configMap: {name: used}}, {configMap: {name: used}}]"))}},
			[]string{"app after used"},
		},
		"a webhook follows its backend, which is no Job and no namesake": {
			phases{{of("a", guard, service, server, job, deployment("other/namesake", "server", ""))}},
			[]string{"hook after server", "hook after svc"},
		},
		"a backend of a later phase is not waited for": {phases{{of("a", guard)}, {of("b", service, server)}}, nil},
		"an earlier phase's strict webhook needs this phase's backend": {
			phases{{of("a", guard)}, {of("b", widget, service, server)}}, []string{"widget after server is ready", "widget after svc is ready"},
		},
		"an open webhook needs no ready backend": {
			phases{{of("a", widget, service, webhook("Validating", "widgets", "failurePolicy: Ignore"))}},
			[]string{"hook after svc", "widget after hook"},
		},
		"a webhook for other resources":      {phases{{of("a", widget, webhook("Validating", "gadgets", ""))}}, nil},
		"another component's injector":       {phases{{of("a", app), of("b", injector)}}, []string{"app after hook"}},
		"the component's own injector":       {phases{{of("a", app, injector)}}, nil},
		"a webhook that only validates":      {phases{{of("a", app), of("b", webhook("Validating", "pods", ""))}}, nil},
		"a namespace that the bundle labels": {phases{{of("a", server, namespace("inject: enabled")), of("b", injector)}}, []string{"server after hook"}},
		"a namespace that is labelled later": {phases{{of("a", server), of("b", injector)}, {of("c", namespace("inject: enabled"))}}, nil},
		"a backend does not wait for its own webhook": {
			phases{{of("a", server, service), of("b", webhook("Mutating", "pods", ""))}}, []string{"hook after server", "hook after svc"},
		},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(needs(c.phases.plan(t))).To(Equal(c.want)) })
	}
}

func TestNamespaces(t *testing.T) {
	for name, c := range map[string]struct {
		phases phases
		want   []string
	}{
		"a component's own is added":    {phases{{{name: "a", namespace: "own"}}}, []string{"p0 own map[] placeholder=false"}},
		"one that is only named is not": {phases{{of("a", widget)}}, nil},
		"a later component's comes early": {
			phases{{of("a", widget)}, {{name: "b", namespace: "ns"}}}, []string{"p0 ns map[] placeholder=false"},
		},
		"labels wait for their phase": {
			phases{{of("a", widget)}, {of("b", namespace("a: b"))}},
			[]string{"p0 ns map[] placeholder=true", "p1 ns map[a:b] placeholder=false"},
		},
		"declarations merge": {
			phases{{of("a", namespace("a: b")), of("b", namespace("a: b, c: d"))}}, []string{"p0 ns map[a:b c:d] placeholder=false"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, phase := range c.phases.plan(t).Phases {
				for _, step := range phase.Steps {
					if step.ID.Is(manifest.Namespace) {
						got = append(got, fmt.Sprintf("%s %s %v placeholder=%t", phase.Name, step.ID.Name, step.Labels,
							step.Placeholder))
					}
				}
			}
			NewWithT(t).Expect(got).To(Equal(c.want))
		})
	}
}

func TestEqualCopiesAreAppliedOnceAtTheFirst(t *testing.T) {
	p := phases{{of("a", role)}, {of("b", role)}}.plan(t)
	g := NewWithT(t)
	g.Expect(p.Phases[0].Steps).To(HaveExactElements(HaveField("Component", "a")))
	g.Expect(p.Phases[1].Steps).To(BeEmpty())
}

func TestFaults(t *testing.T) {
	const twice = " is also defined, differently, in phase p0, component a, a.yaml line 1: keep one of the two"
	for want, ps := range map[string]phases{
		"ConfigMap ns/x" + twice: {{of("a", configMap("ns/x", "k: a")), of("b", configMap("ns/x", "k: b"))}},
		"Namespace ns" + twice:   {{of("a", namespace("k: a")), of("b", namespace("k: b"))}},
		"Widget ns/widget needs CustomResourceDefinition crd, which the later phase p1 brings: move one of the two": {
			{of("b", widget)}, {of("a", crd)},
		},
		"Widget ns/old has version v0, which CustomResourceDefinition crd does not serve: use one of [v1]": {
			{of("a", crd), of("b", object("example.com/v0", "Widget", "ns/old", ""))},
		},
	} {
		_, faults := build(ps.release(t))
		NewWithT(t).Expect(faults).To(HaveExactElements(
			&fault.Fault{Class: fault.Invalid, Reason: v1alpha1.ReasonManifestInvalid, Message: "phase p0, component b, b.yaml line 1: " + want}))
	}
}

func TestDigestFollowsContentAndNotPlace(t *testing.T) {
	g := NewWithT(t)
	together := phases{{of("a", role, namespace("k: a"))}}.plan(t)
	apart := phases{{of("b", role)}, {of("c", namespace("k: a"))}}.plan(t)
	g.Expect(apart.Digest).To(Equal(together.Digest))
	g.Expect(apart.Phases[0].Digest).NotTo(Equal(together.Phases[0].Digest))
	g.Expect(phases{{of("a", role, namespace("k: b"))}}.plan(t).Digest).NotTo(Equal(together.Digest))
}

func TestFileOrderDoesNotMatterAndNeedsPointDown(t *testing.T) {
	pool := []string{
		crd, widget, service, server, binding, role, namespace("inject: enabled"), configMap("ns/used", ""),
		injector, webhook("Validating", "widgets", ""), deployment("meshed/app", "app", ""),
		deployment("ns/client", "client", "volumes: [{configMap: {name: used}}]"),
	}
	// An example is one bundle in two orders.
	examples := rapid.Custom(func(t *rapid.T) (both [2]phases) {
		var places [4][]string
		for _, o := range pool {
			if place := rapid.IntRange(0, len(places)).Draw(t, "place"); place < len(places) {
				places[place] = append(places[place], o)
			}
		}
		for i := range both {
			both[i] = make(phases, 2)
			for place, objects := range places {
				both[i][place/2] = append(both[i][place/2],
					of(fmt.Sprint("c", place), rapid.Permutation(objects).Draw(t, "order")...))
			}
		}
		return both
	})
	g := NewWithT(t)
	for seed := range 200 {
		both := examples.Example(seed)
		a, _ := build(both[0].release(t))
		b, _ := build(both[1].release(t))
		g.Expect(b.Digest).To(Equal(a.Digest), "seed %d", seed)
		g.Expect(needs(b)).To(Equal(needs(a)), "seed %d", seed)
		for id, step := range a.Steps {
			g.Expect(b.Steps[id].Position).To(Equal(step.Position), "seed %d: %s", seed, id)
			for _, need := range step.Needs {
				g.Expect(need.Step.Phase).To(Equal(step.Phase), "seed %d: %s", seed, id)
				g.Expect(need.Step.Tier).To(BeNumerically("<", step.Tier), "seed %d: %s", seed, id)
			}
		}
	}
}

func TestTeardownOrder(t *testing.T) {
	p := phases{
		{of("a", namespace(""), crd, webhook("Validating", "gadgets", ""), role, server, service, widget)},
		{of("b", object("example.com/v1", "Widget", "ns/late-widget", ""), deployment("ns/late-app", "app", ""), configMap("ns/late-config", ""),
			object("v1", "PersistentVolumeClaim", "ns/claim", ""), object("v1", "PersistentVolume", "volume", ""),
			object("apiregistration.k8s.io/v1", "APIService", "api", ""))},
	}.plan(t)
	positions := map[manifest.ID]order.Position{}
	for id, step := range p.Steps {
		positions[id] = step.Position
	}
	var waves [][]string
	for _, wave := range order.Teardown(positions) {
		var names []string
		for _, id := range wave {
			names = append(names, id.Name)
		}
		waves = append(waves, names)
	}
	NewWithT(t).Expect(waves).To(Equal([][]string{
		{"late-widget"}, {"widget"}, {"hook", "api"}, {"late-app"}, {"late-config"}, {"svc", "server"}, {"role"}, {"volume", "claim", "crd"}, {"ns"},
	}))
}

func BenchmarkBuild10000Objects(b *testing.B) {
	apps := of("apps")
	for i := range 2500 {
		name := fmt.Sprint("app", i)
		key := "meshed/" + name
		apps.objects = append(apps.objects, configMap(key, ""), deployment(key, name, "volumes: [{configMap: {name: "+name+"}}]"),
			object("v1", "Service", key, "spec: {selector: {app: "+name+"}}"),
			object("example.com/v1", "Widget", key, ""))
	}
	r := phases{{apps, of("mesh", crd, service, server, injector, webhook("Validating", "widgets", ""))}}.release(b)
	b.ReportAllocs()
	for b.Loop() {
		build(r)
	}
}
