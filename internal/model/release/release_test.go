package release_test

import (
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func TestEqualAndFinal(t *testing.T) {
	build := func(change func(*release.Phase, *release.Component)) *release.Release {
		component := &release.Component{Objects: []*manifest.Object{{Hash: "a"}}}
		phase := release.Phase{Components: []*release.Component{component}}
		change(&phase, component)
		return &release.Release{Phases: []release.Phase{phase}}
	}
	nothing := func(*release.Phase, *release.Component) {}
	for name, c := range map[string]struct {
		change       func(*release.Phase, *release.Component)
		equal, final bool
	}{
		"a copy":           {nothing, true, true},
		"a renamed phase":  {func(p *release.Phase, _ *release.Component) { p.Name = "b" }, false, true},
		"a changed object": {func(_ *release.Phase, c *release.Component) { c.Objects[0].Hash = "b" }, false, true},
		"a moved object":   {func(_ *release.Phase, c *release.Component) { c.Objects[0].Origin.Line = 9 }, false, true},
		"an unknown kind":  {func(_ *release.Phase, c *release.Component) { c.Objects[0].Unresolved = true }, false, false},
		"a preview":        {func(_ *release.Phase, c *release.Component) { c.Provisional = true }, false, false},
	} {
		r := build(c.change)
		if equal, final := r.Equal(build(nothing)), r.Final(); equal != c.equal || final != c.final {
			t.Errorf("%s: got equal=%t final=%t, want %t and %t", name, equal, final, c.equal, c.final)
		}
	}
}
