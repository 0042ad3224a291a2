package report

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func TestARenderWithNoRecordOfItsSecretsIsHidden(t *testing.T) {
	g := NewWithT(t)
	revision := func(text string, values release.Values) Revision {
		object, err := manifest.Restore(manifest.Origin{}, fmt.Appendf(nil,
			`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a"},"data":{"key":%q}}`, text))
		g.Expect(err).NotTo(HaveOccurred())
		c := &release.Component{
			Provenance: release.Provenance{Name: "app", ReadsSecrets: true}, Values: values, Objects: []*manifest.Object{object},
		}
		return Revision{Release: &release.Release{Phases: []release.Phase{{Components: []*release.Component{c}}}}}
	}
	old, next := revision("forgotten", release.Values{}), revision("harmless", release.Values{Plain: "{}"})
	g.Expect(fmt.Sprint(old.Manifest("", false))).NotTo(ContainSubstring("forgotten"))
	g.Expect(fmt.Sprint(old.Manifest("", true))).To(ContainSubstring("forgotten"))
	g.Expect(DiffRevisions("b", old, next, DiffOptions{}).Changes).
		To(HaveExactElements(And(HaveField("Diff", ""), HaveField("Why", HavePrefix("hidden")))))
}
