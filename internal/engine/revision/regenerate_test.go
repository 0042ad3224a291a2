package revision

import (
	"slices"
	"testing"

	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

func TestANewRegenerationReplacesThoseThatItCovers(t *testing.T) {
	open := []release.Regeneration{{Namespace: "a", Name: "db", Key: "x", Token: "1"}, {Namespace: "a", Name: "db", Key: "y", Token: "2"}}
	for value, want := range map[string][]string{
		"a/db/x@3":    {"2", "3"},
		"a/db@3":      {"3"},
		"a/cache/x@3": {"1", "2", "3"},
	} {
		requests, err := withRegeneration(open, value)
		var tokens []string
		for _, request := range requests {
			tokens = append(tokens, request.Token)
		}
		if err != nil || !slices.Equal(tokens, want) {
			t.Errorf("%s: got %q and %v, want %q", value, tokens, err, want)
		}
	}
}

func TestRollbackLosesValues(t *testing.T) {
	rendered := func(given string, regenerated ...release.Regeneration) *release.Release {
		c := &release.Component{Provenance: release.Provenance{Name: "app", Given: given, Regenerated: regenerated}}
		return &release.Release{Phases: []release.Phase{{Components: []*release.Component{c}}}}
	}
	db := release.Regeneration{Namespace: "a", Name: "db"}
	for name, c := range map[string]struct {
		previous, current *release.Release
		complete, refused bool
	}{
		"an upgrade":                         {rendered("1"), rendered("2"), true, false},
		"a regeneration alone":               {rendered("1"), rendered("1", db), true, false},
		"both, which have succeeded":         {rendered("1"), rendered("2", db), true, true},
		"both, which have not":               {rendered("1"), rendered("2", db), false, false},
		"an upgrade after that regeneration": {rendered("1", db), rendered("2", db), true, false},
	} {
		record := &store.Record{Previous: c.previous, Current: c.current, State: store.State{Complete: c.complete}}
		if why := rollbackLosesValues(record); (why != "") != c.refused {
			t.Errorf("%s: got %q", name, why)
		}
	}
}
