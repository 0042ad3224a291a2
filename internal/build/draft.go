package build

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// draft is a component of the release in the making.
type draft struct {
	// place names it in messages, and namespace is for its objects that name none.
	place, namespace string
	component        *release.Component
	// reused means that component has its objects from a stored render.
	reused bool
	// documents holds a fresh render, until it is normalised.
	documents []manifest.Document
	// crdFiles is the digest of its crds/, if a later render may take those objects as they are.
	crdFiles string
	faults   []*fault.Fault
}

func (d *draft) fail(err error) { d.faults = append(d.faults, fault.From(err).At(d.place)) }

func (d *draft) failAt(document manifest.Document, err error) {
	d.faults = append(d.faults, fault.From(err).At(d.place+", "+document.Origin.String()))
}

// warn never writes to the warnings of a stored render, which the component may share.
func (d *draft) warn(warnings ...string) {
	d.component.Warnings = append(slices.Clip(d.component.Warnings), warnings...)
}

// outline returns the IDs of the draft's objects, as far as they are known before normalising, and its CRDs.
func (d *draft) outline() (ids []manifest.ID, definitions []*manifest.Definition) {
	for _, object := range d.component.Objects {
		ids = append(ids, object.ID)
		if object.Definition != nil {
			definitions = append(definitions, object.Definition)
		}
	}
	for _, document := range d.documents {
		id := d.idOf(document)
		ids = append(ids, id)
		if id.Is(manifest.CRD) {
			definitions = append(definitions, manifest.DefinitionOf(document.Fields))
		}
	}
	return ids, definitions
}

func (d *draft) idOf(document manifest.Document) manifest.ID { return idIn(d.namespace, document) }

// idIn returns a document's ID as if its kind were namespaced.
func idIn(namespace string, document manifest.Document) manifest.ID {
	id := manifest.IDOf(document.Fields)
	id.Namespace = cmp.Or(id.Namespace, namespace)
	return id
}
