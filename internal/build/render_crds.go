package build

import (
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/release"
)

// leavesCRDsAlone is false for a spec that may change what is in a chart's crds/.
func (it *item) leavesCRDsAlone() bool {
	return len(it.spec.Patches) == 0 && !it.spec.IssueCertificates
}

// knownCRDs returns the current objects of crds/, unless they have been edited since, as by an eject.
func (it *item) knownCRDs() render.KnownCRDs {
	current := it.past.current
	if current == nil || !it.leavesCRDsAlone() {
		return render.KnownCRDs{}
	}
	objects, sum := current.CRDsDirObjects()
	if sum != current.CRDsDir.Objects {
		return render.KnownCRDs{}
	}
	return render.KnownCRDs{Digest: current.CRDsDir.Files, Objects: objects}
}

// takeCRDs gives the component the known objects, if the render has left them out.
func (it *item) takeCRDs(known render.KnownCRDs, output *render.Output) {
	if it.leavesCRDsAlone() {
		it.crdFiles = output.CRDsDigest
	}
	if known.Digest == output.CRDsDigest {
		it.component.Objects = known.Objects
	}
}

// noteCRDs records a fresh render's crds/ for the next. It does not if normalising had something to say, which may be
// about them, and would then not be said again.
func (d *draft) noteCRDs(warned bool) {
	c := d.component
	if d.crdFiles != "" && !warned && len(c.Dropped) == 0 {
		_, sum := c.CRDsDirObjects()
		c.CRDsDir = release.CRDsDir{Files: d.crdFiles, Objects: sum}
	}
}
