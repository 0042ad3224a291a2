package order

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// definitions returns the first CRD of each kind that the bundle defines.
func (p *Plan) definitions() map[schema.GroupKind]*Step {
	definitions := map[schema.GroupKind]*Step{}
	for step := range p.InOrder() {
		if step.Definition != nil && !step.Shared && definitions[step.Definition.Kind] == nil {
			definitions[step.Definition.Kind] = step
		}
	}
	return definitions
}

// checkDefinitions finds custom resources that the bundle's own CRDs would not serve in time.
func (p *Plan) checkDefinitions() []*fault.Fault {
	var faults []*fault.Fault
	for _, id := range slices.SortedFunc(maps.Keys(p.Steps), manifest.ID.Compare) {
		step, crd := p.Steps[id], p.Definitions[id.GroupKind()]
		switch {
		case crd == nil, step.Preview, crd.Preview, crd.Phase > step.Phase && p.foundByChart(step):
		case crd.Phase > step.Phase:
			faults = append(faults, p.invalid(step, "needs %s, which the later phase %s brings: move one of the two",
				crd.ID, p.Phases[crd.Phase].Name))
		case !slices.Contains(crd.Definition.Served, step.Version):
			faults = append(faults, p.invalid(step, "has version %s, which %s does not serve: use one of [%s]",
				step.Version, crd.ID, strings.Join(crd.Definition.Served, ", ")))
		}
	}
	return faults
}
