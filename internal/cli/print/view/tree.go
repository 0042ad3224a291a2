package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// detail is how much of a tree is drawn. Each level leaves out more than the one before.
type detail int

const (
	everything detail = iota
	// briefNotes only counts the routine notes.
	briefNotes
	// activePhases has no components for phases that are done or not begun, and one line for a bundle that is Ready.
	activePhases
	// activeComponents has only the phases and components that are under way, and the start of each note.
	activeComponents
)

// canvas collects the lines of one frame.
type canvas struct {
	width  int
	detail detail
	now    time.Time
	// spinner marks what is under way.
	spinner string
	clocks  clocks
	lines   []line
}

func (c *canvas) add(spans ...span) { c.lines = append(c.lines, spans) }

// paragraph wraps text to the right of a margin.
func (c *canvas) paragraph(margin string, s terminal.Style, text string) {
	for _, row := range wrap(text, c.width-terminal.Columns(margin)) {
		c.add(span{terminal.Faint, margin}, span{s, row})
	}
}

func (c *canvas) scene(scene Scene) {
	if scene.Notice != "" {
		c.paragraph("", terminal.Yellow, scene.Notice)
	}
	for i, b := range scene.Bundles {
		if i > 0 && c.detail < activeComponents {
			c.add()
		}
		c.bundle(b)
	}
	for i, f := range scene.Fleets {
		if len(scene.Bundles)+i > 0 && c.detail < activeComponents {
			c.add()
		}
		c.fleet(f)
	}
}

var stateStyles = map[report.State]terminal.Style{
	report.Pending: terminal.Cyan, report.Progressing: terminal.Cyan, report.Ready: terminal.Green,
	report.Stalled: terminal.Red, report.AwaitingApproval: terminal.Yellow, report.Suspended: terminal.Yellow,
}

func (c *canvas) bundle(b Bundle) {
	verdict := b.Verdict()
	header := line{{terminal.Bold, b.Name}, {terminal.Plain, "  "}, {stateStyles[verdict.State], verdict.Headline()}}
	if verdict.State == report.Pending {
		c.add(append(header, span{terminal.Faint, "  " + verdict.Message})...)
		return
	}
	revision := report.DescribeRevision(b.Status.History, c.now)
	if header.columns()+2+terminal.Columns(revision) <= c.width {
		c.add(append(header, span{terminal.Faint, "  " + revision})...)
	} else {
		c.add(header...)
		c.paragraph("", terminal.Faint, revision)
	}
	if c.detail >= activePhases && verdict.State == report.Ready {
		return
	}
	if verdict.State == report.Progressing && !toldByPhases(verdict.Message, b.Status.Phases) {
		c.paragraph("", terminal.Plain, verdict.Message)
	}
	c.phases(b)
	for _, n := range notesOf(b, func(t time.Time) string { return report.Relative(t, c.now) }) {
		c.note(n)
	}
}

func toldByPhases(message string, phases []v1alpha1.PhaseStatus) bool {
	return slices.ContainsFunc(phases, func(p v1alpha1.PhaseStatus) bool {
		return p.WaitingFor != "" && strings.HasSuffix(message, p.WaitingFor)
	})
}

func (c *canvas) note(n note) {
	const fewItems = 3
	items := n.items
	switch {
	case len(items) == 0:
		return
	case c.detail > everything && n.routine:
		c.add(span{n.style, fmt.Sprintf("%s: %d", n.title, len(items))})
		return
	case c.detail == everything:
		c.add()
	case c.detail == activeComponents && len(items) > fewItems:
		items = append(items[:fewItems:fewItems], "…")
	}
	c.add(span{n.style, n.title})
	for _, item := range items {
		if command, indented := strings.CutPrefix(item, "  "); indented {
			c.paragraph("    ", terminal.Cyan, command)
			continue
		}
		for i, row := range wrap(item, c.width-4) {
			c.add(span{terminal.Plain, strings.Repeat("  ", min(i+1, 2)) + row})
		}
	}
}
