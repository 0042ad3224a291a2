package keep

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/test/seeded"
)

const fresh = "XXXXXXXX"

func fillFresh(rendered, old string) (found []string) {
	var gaps []gap
	for _, span := range random.Occurrences(rendered, fresh, 0) {
		gaps = append(gaps, gap{start: span.Start, end: span.End})
	}
	for _, f := range fill(rendered, gaps, old) {
		found = append(found, f.text)
	}
	return found
}

func TestFill(t *testing.T) {
	for name, c := range map[string]struct {
		rendered, old string
		want          []string
	}{
		"all of the text":       {"XXXXXXXX", "any length", []string{"any length"}},
		"no old text":           {"a:XXXXXXXX", "", []string{""}},
		"changed neighbours":    {"postgres://b:XXXXXXXX@two", "postgres://a:Secret12@one", []string{"Secret12"}},
		"another length":        {"postgres://a:XXXXXXXX@db", "postgres://a:chosen@db", []string{"chosen"}},
		"a new gap":             {"postgres://a:XXXXXXXX@db", "postgres://db", []string{""}},
		"a neighbour that went": {"a:XXXXXXXX", "a:Secret12,b:Secret34", []string{"Secret12"}},
		"a line that is new":    {"b_key=XXXXXXXX\na_key=XXXXXXXX", "a_key=Secret12", []string{"", "Secret12"}},
		"a fixed value":         {"[a]\nkey=constant\n[b]\nkey=XXXXXXXX", "[a]\nkey=constant", []string{""}},
		"lines that are alike": {
			"[b]\nkey=XXXXXXXX\n[a]\nkey=XXXXXXXX", "[a]\nkey=Secret12\n[b]\nkey=Secret34",
			[]string{"Secret34", "Secret12"},
		},
	} {
		if got := fillFresh(c.rendered, c.old); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFillRecoversAnyTextThatHasNotChanged(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfNDistinct(rapid.StringMatching(`[A-W0-9]{8}`), 1, 4, rapid.ID).Draw(t, "words")
		var rendered, old strings.Builder
		for _, word := range words {
			before := rapid.StringMatching(`[a-z\n ]{0,6}[:=\n]`).Draw(t, "before")
			rendered.WriteString(before + fresh)
			old.WriteString(before + word)
		}
		if got := fillFresh(rendered.String(), old.String()); !slices.Equal(got, words) {
			t.Fatalf("got %q from %q, want %q", got, old.String(), words)
		}
	})
}
