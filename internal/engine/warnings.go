package engine

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/release"
)

// The bounds of status.warnings in the CRD.
const (
	maxWarnings      = 32
	maxWarningLength = 512
)

func (p *pass) warnings() []string {
	var warnings []string
	if last := p.reader.last; last != nil && last.fault != nil && last.spec == p.spec && p.obstacle() == nil {
		warnings = append(warnings, "the stored render stays in use: "+last.fault.Message)
	}
	if p.record.Lacks != "" {
		warnings = append(warnings, p.record.Lacks)
	}
	warnings = slices.Concat(warnings, p.trust.Warnings, p.notes, p.record.Cautions, p.record.Left)
	for _, name := range p.bundle.Spec.AcceptDataLoss {
		if p.record.Complete && p.record.Spec == p.spec {
			warnings = append(warnings, "spec.acceptDataLoss lists "+name+", which lets every later change of it lose data too: remove it")
		}
	}
	if n := p.record.LeftUnnamed; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more objects were left in place", n))
	}
	for phase, component := range p.record.Current.Components() {
		for _, warning := range component.Warnings {
			warnings = append(warnings, release.Place(p.record.Current.Phases[phase].Name, component.Name)+": "+warning)
		}
	}
	if p.plan != nil {
		warnings = append(warnings, p.plan.Warnings...)
	}
	warnings = append(warnings, p.serverWarnings()...)
	if n := len(warnings); n > maxWarnings {
		warnings = append(warnings[:maxWarnings-1], fmt.Sprintf("and %d more warnings", n-maxWarnings+1))
	}
	for i := range warnings {
		warnings[i] = fault.Clip(warnings[i], maxWarningLength)
	}
	return warnings
}

// serverWarnings gives each of the API server's warnings once, with the first objects that drew it.
func (p *pass) serverWarnings() []string {
	objects := map[string][]string{}
	for id, entry := range p.record.Inventory {
		for _, warning := range entry.Warnings {
			objects[warning] = append(objects[warning], id.String())
		}
	}
	var warnings []string
	for warning, names := range objects {
		slices.Sort(names)
		warnings = append(warnings, fault.Few(names, 2, ", ")+": "+warning)
	}
	slices.Sort(warnings)
	return warnings
}
