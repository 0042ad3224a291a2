package release_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func configMaps(component, content, names string) *release.Component {
	c := &release.Component{Provenance: release.Provenance{Name: component, Spec: "spec", Content: content}}
	for name := range strings.FieldsSeq(names) {
		c.Objects = append(c.Objects, &manifest.Object{ID: manifest.NewID(manifest.ConfigMap, "ns", name)})
	}
	return c
}

func releaseOf(components ...*release.Component) *release.Release {
	return &release.Release{Phases: []release.Phase{{Name: "main", Components: components}}}
}

func TestShrunken(t *testing.T) {
	for name, c := range map[string]struct {
		before, after, elsewhere string
		change                   func(*release.Component)
		dropped                  int
	}{
		"most are gone":            {before: "a b c", after: "a", dropped: 2},
		"half are gone":            {before: "a b c d", after: "a b"},
		"it is another file":       {before: "a b c", after: "x y z", dropped: 3},
		"the only one is renamed":  {before: "a", after: "b"},
		"hashes have changed":      {before: "a-1x b-2x c", after: "a-3x b-4x c"},
		"one succeeds only one":    {before: "a-1 a-2 a-3", after: "a-4", dropped: 2},
		"they are elsewhere":       {before: "a b c", after: "a", elsewhere: "b c"},
		"only values have changed": {before: "a b c", after: "a", change: func(c *release.Component) { c.Content = "old" }},
		"it may have been cut":     {before: "a b c", after: "a b", change: func(c *release.Component) { c.OpenEnded = true }, dropped: 1},
	} {
		old, changed := configMaps("app", "old", c.before), configMaps("app", "new", c.after)
		if c.change != nil {
			c.change(changed)
		}
		var want []release.Shrinkage
		if c.dropped > 0 {
			want = []release.Shrinkage{{Component: "app", Dropped: c.dropped, Had: len(old.Objects)}}
		}
		before := func(c *release.Component) *release.Component { return releaseOf(old).ByName()[c.Name] }
		got := release.Shrunken(releaseOf(changed, configMaps("other", "new", c.elsewhere)), before)
		NewWithT(t).Expect(got).To(Equal(want), name)
	}
}
