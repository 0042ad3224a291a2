package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// maxVersion is the longest version that a spec can ask for. A chart at a URL may claim any.
const maxVersion = 64

// describe sums up the outcomes of a phase's steps.
func (p *pass) describe(phase *order.Phase) phaseProgress {
	found := phaseProgress{status: v1alpha1.PhaseStatus{Name: phase.Name, State: v1alpha1.PhaseProgressing}}
	components := map[string]*v1alpha1.ComponentStatus{}
	found.status.Components = make([]v1alpha1.ComponentStatus, len(phase.Components))
	for i, c := range phase.Components {
		found.status.Components[i] = v1alpha1.ComponentStatus{Name: c.Name, Version: fault.Clip(c.ShownVersion(), maxVersion), Digest: c.Content}
		if c.Version != "" {
			found.status.Components[i].ReleaseRevision = c.Revision
		}
		components[c.Name] = &found.status.Components[i]
	}
	unready := p.unreadyIn(phase)
	for _, step := range phase.Steps {
		components[step.Component].Total++
		if o := p.outcomes[step]; o.ready && !o.deferred {
			components[step.Component].Ready++
		}
	}
	slices.SortStableFunc(unready, func(a, b *order.Step) int { return int(p.outcomes[b].weight - p.outcomes[a].weight) })
	found.status.WaitingFor = p.sentences(unready, func(s *order.Step) string { return "component " + s.Component })
	if len(unready) == 0 && phase.Provisional() {
		found.status.WaitingFor = "its components to be rendered with the results of earlier phases"
	}
	failed := slices.DeleteFunc(slices.Clone(unready), func(s *order.Step) bool { return p.outcomes[s].weight != failure })
	if len(failed) > 0 {
		found.failure = fault.Blockedf(p.outcomes[failed[0]].reason, "%s", p.sentences(failed, p.plan.Place))
	}
	p.describeHooks(phase, &found)
	found.deadlock = len(unready) > 0 && p.outcomes[unready[0]].weight == deadlock
	return found
}

// describeHooks puts a phase's unfinished hooks before its objects, which may be waiting for them.
func (p *pass) describeHooks(phase *order.Phase, found *phaseProgress) {
	var waits []string
	for _, c := range phase.Components {
		if hold := p.holds[c.Name]; hold != nil {
			if waits = append(waits, "component "+c.Name+": "+hold.Detail); hold.Reason != "" && found.failure == nil {
				found.failure = fault.Blockedf(hold.Reason, "%s: %s", release.Place(phase.Name, c.Name), hold.Detail)
			}
		}
	}
	if len(waits) > 0 {
		found.status.WaitingFor = strings.TrimSuffix(fault.Few(waits, 2, "; ")+"; "+found.status.WaitingFor, "; ")
	}
}

// sentences says of the first few steps what is the matter, and counts the rest.
func (p *pass) sentences(steps []*order.Step, place func(*order.Step) string) string {
	const shown, each = 3, 640
	sentences := make([]string, len(steps))
	for i, step := range steps[:min(shown, len(steps))] {
		detail := p.redact(step.Object, p.outcomes[step].detail)
		sentences[i] = fault.Clip(fmt.Sprintf("%s: %s %s", place(step), step.ID, detail), each)
	}
	return fault.Few(sentences, shown, "; ")
}
