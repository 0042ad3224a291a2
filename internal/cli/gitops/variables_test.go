package gitops

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/build/substitute"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/seeded"
)

func TestABundleFillsARespelledTextAsFluxFillsTheOriginal(t *testing.T) {
	const piece = `(\$\{[abc](:=[x1]?|:-true|=y|\^\^|:0:1)?\}|\$\$\{a\}|\$\$|\$\(A\)|[x1. ])`
	seeded.Check(t, func(t *rapid.T) {
		v, n := &variables{inline: map[string]string{}, known: substitute.Variables{}, used: sets.New[string]()}, &node{}
		for _, name := range []string{"a", "b"} {
			v.define(name, rapid.SampledFrom([]string{"", "word", "12", "1.5", "true", "off", "007"}).Draw(t, name))
		}
		text := rapid.StringMatching(piece+"{1,3}").Draw(t, "text")
		wanted, _, err := v.asFlux(text, false)
		if err != nil || !hasSyntax(text) {
			t.Skip()
		}
		values, filler := manifest.Fields{"value": v.respell(n, text, false)}, substitute.NewFiller(v.known)
		g := NewWithT(t)
		g.Expect(filler.Values("", false, values)).To(Equal(manifest.Fields{"value": wanted}))
		g.Expect(filler.Err()).NotTo(HaveOccurred())
		g.Expect(n.gaps).To(BeEmpty())
	})
}
