package release

import (
	"strings"
	"testing"
)

func TestParseRegeneration(t *testing.T) {
	for text, want := range map[string]Regeneration{
		"shop/db":                         {Namespace: "shop", Name: "db"},
		"shop/db@1":                       {Namespace: "shop", Name: "db", Token: "1"},
		"shop/db.v2/tls.key@1/2@3":        {Namespace: "shop", Name: "db.v2", Key: "tls.key", Token: "1/2@3"},
		"db":                              {},
		"/db":                             {},
		"shop/DB":                         {},
		"shop/db/":                        {},
		"shop/db/a/b":                     {},
		"a/b@" + strings.Repeat("1", 129): {},
	} {
		got, err := ParseRegeneration(text)
		if got != want || (err != nil) != (want == Regeneration{}) {
			t.Errorf("%q: got %+v and %v, want %+v", text, got, err, want)
		}
	}
}
