package build

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func TestWhenARenderTakesItsCRDsFromTheCurrentOne(t *testing.T) {
	crd := &manifest.Object{Hash: "crd", Origin: manifest.Origin{File: "app/crds/a.yaml"}}
	edited := &manifest.Object{Hash: "edited", Origin: crd.Origin}
	other := &manifest.Object{Hash: "other", Origin: manifest.Origin{File: "app/templates/crds/a.yaml"}}
	patched := v1alpha1.Component{Patches: []v1alpha1.Patch{{}}}
	for name, c := range map[string]struct {
		before, now v1alpha1.Component
		warned      bool
		stored      []*manifest.Object
		taken       bool
	}{
		"as it was":                 {stored: []*manifest.Object{crd, other}, taken: true},
		"another object is ejected": {stored: []*manifest.Object{crd}, taken: true},
		"the CRD is ejected":        {stored: []*manifest.Object{other}},
		"the CRD is edited":         {stored: []*manifest.Object{edited, other}},
		"it was patched":            {stored: []*manifest.Object{crd}, before: patched},
		"it is patched":             {stored: []*manifest.Object{crd}, now: patched},
		"it issues certificates":    {stored: []*manifest.Object{crd}, now: v1alpha1.Component{IssueCertificates: true}},
		"there was a warning":       {stored: []*manifest.Object{crd}, warned: true},
	} {
		renderOf := func(spec v1alpha1.Component, current *release.Component) *item {
			component := &release.Component{Provenance: release.Provenance{Version: "1.0.0"}}
			it := &item{spec: &spec, past: past{current: current}, draft: draft{component: component}}
			it.takeCRDs(it.knownCRDs(), &render.Output{CRDsDigest: "files"})
			return it
		}
		first := renderOf(c.before, nil)
		first.component.Objects = []*manifest.Object{crd, other}
		first.noteCRDs(c.warned)
		first.component.Objects = c.stored

		var want []*manifest.Object
		if c.taken {
			want = []*manifest.Object{crd}
		}
		NewWithT(t).Expect(renderOf(c.now, first.component).component.Objects).To(Equal(want), name)
	}
}
