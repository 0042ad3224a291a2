package manifest_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestAliasWeight(t *testing.T) {
	const limit = 1000
	bomb := "[&a " + strings.Repeat("x", 500) + ", *a, *a]"
	for text, want := range map[string]int{
		"a: '& *'":   0,
		"a: '&b *c'": 0,
		"a: '" + strings.Repeat("&b *c ", 1000) + "'\nb: " + bomb: limit + 1,
		"a: [& *":                           0,
		"a: &a [*a]":                        0,
		"a: &a four\nb: [*a, *a]":           40,
		"a: &a four\nb: &b [*a]\nc: *b":     20 + 36,
		"[&a four, *a]\n---\n[&a four, *a]": 40,
		bomb:                                limit + 1,
		"'null'\n---\n" + bomb:              limit + 1,
		"---\n---\n" + bomb:                 limit + 1,
		// Neither of these is a comment.
		"# x\u2028" + bomb: limit + 1,
		"---#: " + bomb:    limit + 1,
	} {
		if got := manifest.AliasWeight([]byte(text), limit); got != want {
			t.Errorf("%.40q: got %d, want %d", text, got, want)
		}
	}
}

func TestAliasesAreRefusedBeforeTheyTakeMemory(t *testing.T) {
	text := []byte("a: &a !!binary " + strings.Repeat("A", 256<<10) + "\nb: [" + strings.Repeat("*a,", 900) + "]")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := manifest.Decode("f.yaml", text)
	runtime.ReadMemStats(&after)
	if allocated := int(after.TotalAlloc - before.TotalAlloc); err == nil || allocated > 200*len(text) {
		t.Errorf("got %v, after allocating %d times the text", err, allocated/len(text))
	}
}
