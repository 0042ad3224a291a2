package build

import (
	"slices"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// checkResources finds the custom resources that the bundle's own CRDs would refuse, before either is installed.
func (r *run) checkResources(p *order.Plan) []*fault.Fault {
	var faults []*fault.Fault
	current := r.Current.Objects()
	unchanged := func(s *order.Step) bool { return current[s.ID] != nil && current[s.ID].Hash == s.Hash }
	mutates := func(id manifest.ID) bool { return id.Is(manifest.MutatingWebhooks) }
	validators := map[*order.Step]*crd.Validator{}
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			definition := p.Definitions[step.ID.GroupKind()]
			// A mutating webhook may supply what the schema demands.
			mutated := slices.ContainsFunc(step.Guards, mutates)
			if definition == nil || step.Preview || definition.Preview || mutated {
				continue
			}
			served := slices.Contains(definition.Definition.Served, step.Version)
			if !served || unchanged(step) && unchanged(definition) {
				continue
			}
			if validators[definition] == nil {
				validators[definition] = crd.NewValidator(definition.Fields())
			}
			found := validators[definition].Validate(step.Fields())
			if len(found) > 0 {
				faults = append(faults, invalidf("%s does not fit %s: %s; correct one of the two",
					step.ID, definition.ID, r.redact(fault.Few(found, 3, ", "))).At(p.Place(step)))
			}
		}
	}
	return faults
}
