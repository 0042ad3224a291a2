package build

import (
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

func TestWhoseMarksAnObjectHas(t *testing.T) {
	spec := releases{asker: "ns/asker", byComponent: map[string]string{"asker": "ns/asker", "other": "ns/other"}}
	class, crd := manifest.ID{Kind: "IngressClass", Name: "x"}, manifest.NewID(manifest.CRD, "", "x")
	namespace := manifest.NewID(manifest.Namespace, "", "ns")
	stored := func(name, version string) *release.Component {
		return &release.Component{
			Provenance: release.Provenance{Version: version, Install: release.Install{Release: name}},
			Objects:    []*manifest.Object{{ID: class}, {ID: crd, Origin: manifest.Origin{File: "app/crds/x.yaml"}}},
		}
	}
	for name, c := range map[string]struct{ got, want string }{
		"its own":                     {spec.ofHeld(class, "asker", stored("ns/asker", "1")), "ns/asker"},
		"another component's":         {spec.ofHeld(class, "other", stored("ns/other", "1")), "ns/other"},
		"under a new release name":    {spec.ofHeld(class, "asker", stored("ns/old", "1")), "ns/asker"},
		"of a component that left":    {spec.ofHeld(class, "gone", stored("ns/gone", "1")), "ns/asker"},
		"of another that was renamed": {spec.ofHeld(class, "gone", stored("ns/other", "1")), "ns/other"},
		"of manifests":                {spec.ofHeld(class, "other", stored("ns/other", "")), ""},
		"of manifests that left":      {spec.ofHeld(class, "gone", stored("ns/gone", "")), "ns/asker"},
		"from crds/":                  {spec.ofHeld(crd, "asker", stored("ns/asker", "1")), ""},
		"an implied Namespace":        {spec.ofHeld(namespace, "asker", stored("ns/asker", "1")), ""},
		"held by nobody":              {spec.ofUnheld("old"), "ns/asker"},
		"labelled as another's":       {spec.ofUnheld("other"), "ns/other"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", name, c.got, c.want)
		}
	}
}
