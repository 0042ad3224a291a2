package order

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// collect makes one step for each object, at the place of its first copy.
func (p *Plan) collect(r *release.Release) []*fault.Fault {
	var faults []*fault.Fault
	final, files := map[manifest.ID]bool{}, crdFiles(r.CRDFiles())
	for _, component := range r.Components() {
		for _, object := range component.Objects {
			final[object.ID] = final[object.ID] || !component.Provisional
		}
	}
	for phase, component := range r.Components() {
		for _, object := range component.Objects {
			object = files.counted(component, object)
			first := p.Steps[object.ID]
			switch {
			case component.Provisional && (first != nil || final[object.ID]):
			case first == nil:
				p.Steps[object.ID] = p.add(phase, component.Name, object)
				p.Steps[object.ID].Preview = component.Provisional
			case first.Hash == object.Hash:
			case object.ID.Is(manifest.Namespace) && mergeNamespace(first, object):
			default:
				second := &Step{Object: object, Component: component.Name, Position: Position{Phase: phase}}
				faults = append(faults,
					p.invalid(second, "is also defined, differently, in %s: keep one of the two", p.Place(first)))
			}
		}
	}
	p.settleCRDFiles(r, files)
	return faults
}

func (p *Plan) invalid(step *Step, format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%s "+format,
		append([]any{step.ID}, args...)...).At(p.Place(step))
}
