package substitute

import (
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// fluxSwitch is the label or annotation with which Flux's users exempt an object.
const fluxSwitch = "kustomize.toolkit.fluxcd.io/substitute"

// Documents fills objects, except those that ask to be left alone. It also returns the names that the result depends
// on, sorted, whether or not they are defined.
func (f *Filler) Documents(documents []manifest.Document) (filled []manifest.Document, names []string) {
	filled, asked := slices.Clone(documents), map[string]bool{}
	for i, document := range documents {
		if !exempt(document.Fields) {
			w := walk{Filler: f, source: document.Origin.String(), asked: asked, isShown: isIdentity}
			filled[i].Fields = w.mapping(document.Fields)
		}
	}
	return filled, slices.Sorted(maps.Keys(asked))
}

func exempt(object manifest.Fields) bool {
	return slices.Contains([]string{
		manifest.Text(object, "metadata", "annotations", v1alpha1.SubstituteAnnotation),
		manifest.Text(object, "metadata", "annotations", fluxSwitch),
		manifest.Text(object, "metadata", "labels", fluxSwitch),
	}, "disabled")
}

var identity = []string{".apiVersion", ".kind", ".metadata.name", ".metadata.namespace"}

func isIdentity(path []string) bool { return slices.Contains(identity, strings.Join(path, "")) }
