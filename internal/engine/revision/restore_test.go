package revision

import (
	"encoding/base64"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

func TestRequestedRevision(t *testing.T) {
	const refused = -1
	for token, want := range map[string]int64{
		"1700000000": 0, "3@now": 0, "revision=3": 3, "revision=12@a@b": 12,
		"revision=": refused, "revision=0@a": refused, "revision=last": refused,
	} {
		if got, err := RequestedRevision(token); (err != nil) != (want == refused) || err == nil && got != want {
			t.Errorf("%s: got %d and %v", token, got, err)
		}
	}
}

func TestARestoreUndoesNoRegenerationInBetween(t *testing.T) {
	g := NewWithT(t)
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	rendered := func(given, password string) *release.Release {
		secret, err := manifest.Restore(manifest.Origin{}, fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Secret",`+
			`"metadata":{"namespace":"a","name":"db"},"data":{"password":%q,"given":%q}}`, encode(password), encode(given)))
		g.Expect(err).NotTo(HaveOccurred())
		c := &release.Component{Provenance: release.Provenance{Name: "app", Given: given}, Objects: []*manifest.Object{secret}}
		return &release.Release{Phases: []release.Phase{{Components: []*release.Component{c}}}}
	}
	current := rendered("b", "new")
	r := &Revisions{Plan: planOf(current, order.Surroundings{}), Record: &store.Record{Current: current, Successes: []store.Success{
		{Revision: 3, Release: current},
		{Revision: 2, Release: rendered("a", "new"), Regenerated: []release.Regeneration{{Namespace: "a", Name: "db", Key: "password"}}},
		{Revision: 1, Release: rendered("a", "old")},
	}}}
	g.Expect(r.RestoreRefusal(r.Successes[1], order.Surroundings{})).To(BeEmpty())
	g.Expect(r.RestoreRefusal(r.Successes[2], order.Surroundings{})).To(ContainSubstring("old value of key password"))
}
