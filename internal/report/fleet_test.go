package report_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report"
)

func TestAFleetsStateAndNextCommand(t *testing.T) {
	const waiting = `status: {stages: [{name: rest, approvalToken: abc}],
  conditions: [{type: Ready, status: "False", reason: AwaitingApproval}]}`
	stalled := func(reason, history string) string {
		return `status: {history: [` + history + `], conditions: [{type: Stalled, status: "True"},
  {type: Ready, status: "False", reason: ` + reason + `}]}`
	}
	for text, want := range map[string]struct {
		state report.State
		last  string
	}{
		waiting: {report.AwaitingApproval, "kubectl bundle approve fleet/p abc"},
		"metadata: {annotations: {platformbundle.io/approve: abc}}\n" + waiting: {report.Pending, ""},
		"metadata: {annotations: {platformbundle.io/approve: old}}\n" + waiting: {
			report.AwaitingApproval, "kubectl bundle approve fleet/p abc",
		},
		"metadata: {generation: 2}\n" + waiting: {report.Pending, ""},
		stalled("StageFailed", "{outcome: Failed}, {outcome: Succeeded}"): {
			report.Stalled, "kubectl bundle rollback fleet/p",
		},
		stalled("StageFailed", "{outcome: Failed}"): {report.Stalled, ""},
		stalled("RolledBack", ""):                   {report.Stalled, "kubectl bundle reconcile fleet/p"},
		`{spec: {suspend: true}, status: {conditions: [{type: Ready, status: "False", reason: Suspended}]}}`: {
			report.Suspended, "kubectl bundle resume fleet/p",
		},
	} {
		g, fleet := NewWithT(t), &v1alpha1.PlatformFleet{}
		g.Expect(yaml.Unmarshal([]byte(text), fleet)).To(Succeed())
		fleet.Name = "p"
		f, last := report.NewFleet(fleet), ""
		for _, step := range f.Next {
			last = step.Command
		}
		g.Expect(f.State).To(Equal(want.state), text)
		g.Expect(last).To(Equal(want.last), text)
	}
}

func TestOnlyANameIsTakenFromAFleetsStamp(t *testing.T) {
	for stamp, want := range map[string]string{"": "", "hub/platform": "platform", "hub/a; rm -r x": "", "hub/": ""} {
		bundle := &v1alpha1.PlatformBundle{}
		bundle.Annotations = map[string]string{v1alpha1.FleetAnnotation: stamp}
		NewWithT(t).Expect(report.FleetOf(bundle)).To(Equal(want))
	}
}

func TestEqualPlansAreShownOnce(t *testing.T) {
	g, plan := NewWithT(t), &report.FleetPlan{Fleet: "p", Members: 9}
	for _, m := range []struct{ name, diff string }{{"a", "+x"}, {"b", "+y"}, {"c", "+x"}} {
		plan.Add(report.Member{Name: m.name, Stage: "all"}, &report.Report{
			Digest: m.name, Changed: true,
			Changes: []report.Change{{Action: decide.Update, ID: manifest.ID{Kind: "Service", Name: "s"}, Diff: m.diff}},
		})
	}
	for _, name := range []string{"d", "e"} {
		plan.Unplanned = append(plan.Unplanned, report.UnplannedMember{
			Member: report.Member{Name: name}, Fault: report.Fault{Reason: v1alpha1.ReasonUnreachable, Message: "down"},
		})
	}
	var out strings.Builder
	report.Page{Out: &out}.FleetPlan(plan)
	g.Expect(strings.Count(out.String(), "+x")).To(Equal(1))
	g.Expect(out.String()).To(And(
		ContainSubstring("2 clusters: a (stage all), c (stage all)"), ContainSubstring("d, e: Unreachable: down"),
		ContainSubstring("Planned 3 of 9 clusters: 3 would change")))
	g.Expect(plan.Groups[0].Plan.Digest).To(BeEmpty(), "its members' outputs differ")
}
