package execute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// maxVersion is the longest version that a spec can ask for. A chart at a URL may claim any.
const maxVersion = 64

// describe sums up the outcomes of a phase's steps.
func (x *Executor) describe(phase *order.Phase) PhaseProgress {
	found := PhaseProgress{Status: v1alpha1.PhaseStatus{Name: phase.Name, State: v1alpha1.PhaseProgressing}}
	components := map[string]*v1alpha1.ComponentStatus{}
	found.Status.Components = make([]v1alpha1.ComponentStatus, len(phase.Components))
	for i, c := range phase.Components {
		found.Status.Components[i] = v1alpha1.ComponentStatus{
			Name: c.Name, Version: fault.Clip(c.ShownVersion(), maxVersion), Digest: c.Content,
		}
		if c.Version != "" {
			status := &found.Status.Components[i]
			status.ReleaseRevision, status.HooksPending = c.Revision, x.Revisions.HooksPending(c)
			status.InstalledDigest = x.Revisions.InstalledInput(phase, c)
		}
		components[c.Name] = &found.Status.Components[i]
	}
	unready := x.unreadyIn(phase)
	for _, step := range phase.Steps {
		components[step.Component].Total++
		if o := x.outcomes[step]; o.Ready && !o.Deferred {
			components[step.Component].Ready++
		}
	}
	slices.SortStableFunc(unready, func(a, b *order.Step) int {
		return int(x.outcomes[b].Weight - x.outcomes[a].Weight)
	})
	found.Status.WaitingFor = x.sentences(unready, func(s *order.Step) string { return "component " + s.Component })
	if len(unready) == 0 && phase.Provisional() {
		found.Status.WaitingFor = "its components to be rendered with the results of earlier phases"
	}
	failed := slices.DeleteFunc(slices.Clone(unready), func(s *order.Step) bool {
		return x.outcomes[s].Weight != decide.Failure
	})
	if len(failed) > 0 {
		found.Failure = fault.Blockedf(x.outcomes[failed[0]].Reason, "%s", x.sentences(failed, x.plan().Place))
	}
	x.describeHooks(phase, &found)
	found.Deadlock = len(unready) > 0 && x.outcomes[unready[0]].Weight == decide.Deadlock
	return found
}

// describeHooks puts a phase's unfinished hooks before its objects, which may be waiting for them.
func (x *Executor) describeHooks(phase *order.Phase, found *PhaseProgress) {
	var waits []string
	for _, c := range phase.Components {
		if hold := x.holds[c.Name]; hold != nil {
			waits = append(waits, "component "+c.Name+": "+hold.Detail)
			x.Found.Explained = x.Found.Explained || hold.Explained
			if hold.Reason != "" && found.Failure == nil {
				found.Failure = fault.Blockedf(hold.Reason, "%s: %s", release.Place(phase.Name, c.Name), hold.Detail)
			}
		}
	}
	if len(waits) > 0 {
		found.Status.WaitingFor = strings.TrimSuffix(fault.Few(waits, 2, "; ")+"; "+found.Status.WaitingFor, "; ")
	}
}

// sentences says of the first few steps what is the matter, and counts the rest.
func (x *Executor) sentences(steps []*order.Step, place func(*order.Step) string) string {
	const shown, each = 3, 800
	sentences := make([]string, len(steps))
	for i, step := range steps[:min(shown, len(steps))] {
		detail := x.redact(step.Object, x.outcomes[step].Detail)
		sentences[i] = fault.Clip(fmt.Sprintf("%s: %s %s", place(step), step.ID, detail), each)
	}
	return fault.Few(sentences, shown, "; ")
}
