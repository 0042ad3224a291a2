package view

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/report/terminal"
)

var stageStyles = map[v1alpha1.StageState]terminal.Style{
	v1alpha1.StagePending: terminal.Faint, v1alpha1.StageAwaitingApproval: terminal.Yellow,
	v1alpha1.StageProgressing: terminal.Cyan, v1alpha1.StageSoaking: terminal.Cyan,
	v1alpha1.StageReady: terminal.Green, v1alpha1.StageFailed: terminal.Red,
}

// NewSheet returns a Screen for one Finish into a pipe. It has no colour, and breaks no line.
func NewSheet(out io.Writer) *Screen {
	return NewScreen(out, func() (int, int) { return math.MaxInt32, math.MaxInt32 }, false)
}

func (c *canvas) fleet(f report.Fleet) {
	header := line{{terminal.Bold, "fleet/" + f.Name}, {terminal.Plain, "  "}, {stateStyles[f.State], f.Headline()}}
	if f.State == report.Pending {
		c.add(append(header, span{terminal.Faint, "  " + f.Message})...)
		return
	}
	c.add(append(header, span{terminal.Faint, "  " + report.DescribeRevision(f.Status.History, c.now)})...)
	if c.detail >= activePhases && f.State == report.Ready {
		return
	}
	c.paragraph("", terminal.Plain, f.Message)
	when := func(t time.Time) string { return report.Relative(t, c.now) }
	if len(f.Status.Stages) > 0 {
		c.add()
		rows := stageTable(f.Status.Stages, when)
		c.add(span{terminal.Faint, rows[0]})
		for i, stage := range f.Status.Stages {
			c.add(span{stageStyles[stage.State], rows[i+1]})
		}
	}
	for _, n := range fleetNotes(f, when) {
		c.note(n)
	}
}

// stageTable returns a header, and a row for each stage.
func stageTable(stages []v1alpha1.StageStatus, when func(time.Time) string) []string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "STAGE\tSTATE\tREVISION\tREADY\tFAILED\tUNREACHABLE\t")
	for _, s := range stages {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d/%d\t%d\t%d\t%s\n", printable(s.Name), s.State,
			report.RevisionName(s.Revision), s.Ready, s.Total, s.Failed, s.Unreachable,
			strings.Join(report.StageRemarks(s, when), ", "))
	}
	table.Flush()
	return strings.Split(text.String(), "\n")
}

func fleetNotes(f report.Fleet, when func(time.Time) string) []note {
	ca := describeCertificates(v1alpha1.PlatformBundleStatus{Authority: f.Status.Authority}, when)
	var problems, removal []string
	for _, p := range f.Status.Problems {
		problems = append(problems, fmt.Sprintf("%s in %s (%s): %s",
			p.Reason, report.Count(int(p.Count), "cluster"), report.Clusters(p.Members, p.Count), p.Message))
	}
	if r := f.Status.Removal; r != nil {
		removal = []string{"the bundle in " + report.Clusters(r.Members, r.Count)}
	}
	return []note{
		{title: "Certificates", style: terminal.Bold, items: ca, routine: true},
		{title: "Warnings", style: terminal.Yellow, items: f.Status.Warnings, routine: true},
		{title: "To be deleted", style: terminal.Yellow, items: removal},
		{title: "Problems", style: terminal.Red, items: problems},
		{title: "What to do", style: terminal.Bold, items: stepItems(f.Next)},
	}
}

func plainFleetLines(f report.Fleet) (lines []string) {
	summary := f.Headline() + ": " + f.Message
	if f.State == report.Pending {
		return []string{summary}
	}
	when := func(t time.Time) string { return t.UTC().Format(time.RFC3339) }
	for _, s := range f.Status.Stages {
		text := fmt.Sprintf("stage %s is %s: revision %s, %d/%d ready, %d failed, %d unreachable",
			s.Name, s.State, report.RevisionName(s.Revision), s.Ready, s.Total, s.Failed, s.Unreachable)
		remarks := report.StageRemarks(s, when)
		lines = append(lines, strings.Join(append([]string{text}, remarks...), ", "))
	}
	for _, n := range fleetNotes(f, when) {
		for _, item := range n.items {
			lines = append(lines, n.title+": "+item)
		}
	}
	return append(lines, summary)
}

// describeOwner says which fleet writes a bundle, if one does.
func describeOwner(bundle *v1alpha1.PlatformBundle) []string {
	fleet := report.FleetOf(bundle)
	if fleet == "" {
		return nil
	}
	return []string{
		fmt.Sprintf("Fleet %s writes this bundle, at its revision %s. The hub puts back any edit but suspend. "+
			"On the hub:", fleet, bundle.Annotations[v1alpha1.FleetRevisionAnnotation]),
		"  kubectl bundle status fleet/" + fleet,
	}
}
