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

const (
	barWidth = 16
	// componentIndent is the width of what comes before a component's name.
	componentIndent = 8
)

// layout holds the widths of a tree's columns. The bar and then the version give way in a narrow window.
type layout struct{ name, version, bar, count int }

func layoutOf(phases []v1alpha1.PhaseStatus, width int) layout {
	const longestVersion, timeWidth = 16, 8
	l := layout{bar: barWidth}
	for _, phase := range phases {
		l.name = max(l.name, terminal.Columns(phase.Name)-3)
		for _, c := range phase.Components {
			l.name = max(l.name, terminal.Columns(c.Name))
			l.version = max(l.version, min(terminal.Columns(c.Version), longestVersion))
			l.count = max(l.count, 2*len(fmt.Sprint(c.Total))+1)
		}
	}
	room := func() int { return width - componentIndent - l.count - timeWidth - 6 - l.name - l.version - l.bar }
	if room() < 0 {
		l.bar = 0
	}
	if room() < 0 {
		l.version = 0
	}
	l.name = max(8, l.name+min(0, room()))
	return l
}

// branch returns the lines that lead to a node, and those that pass its children.
func branch(last bool) (node, children string) {
	if last {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}

func (c *canvas) mark(state v1alpha1.PhaseState) span {
	switch state {
	case v1alpha1.PhaseReady:
		return span{terminal.Green, "✓ "}
	case v1alpha1.PhaseFailed:
		return span{terminal.Red, "✗ "}
	case v1alpha1.PhaseProgressing:
		return span{terminal.Cyan, c.spinner + " "}
	default:
		return span{terminal.Faint, "○ "}
	}
}

func (c *canvas) phases(b Bundle) {
	l := layoutOf(b.Status.Phases, c.width)
	for i, phase := range b.Status.Phases {
		if c.detail == activeComponents && !report.UnderWay(phase) {
			continue
		}
		node, margin := branch(i == len(b.Status.Phases)-1)
		row := line{{terminal.Faint, node}, c.mark(phase.State), {terminal.Bold, phase.Name}}
		if c.detail == activeComponents {
			row = append(row, span{terminal.Faint, fmt.Sprintf("  %d of %d", i+1, len(b.Status.Phases))})
		}
		if spent, known := c.clocks.read(b.Name, phase.Name, c.now); known && spent >= time.Second {
			row = append(row, span{terminal.Faint, "  " + report.Elapsed(spent)})
		}
		c.add(row...)
		if c.detail < activePhases || report.UnderWay(phase) {
			c.components(phase, b.Verdict(), margin, l)
		}
	}
}

func (c *canvas) components(phase v1alpha1.PhaseStatus, verdict report.Verdict, margin string, l layout) {
	waits := report.WaitsOf(phase)
	stateOf := func(component v1alpha1.ComponentStatus) v1alpha1.PhaseState {
		return report.ComponentState(phase, component, verdict)
	}
	components := slices.DeleteFunc(slices.Clone(phase.Components), func(component v1alpha1.ComponentStatus) bool {
		return c.detail == activeComponents && stateOf(component) == v1alpha1.PhaseReady
	})
	for i, component := range components {
		node, inner := branch(i == len(components)-1)
		mark := c.mark(stateOf(component))
		row := line{{terminal.Faint, margin + node}, mark, {terminal.Plain, pad(component.Name, l.name) + "  "}}
		if l.version > 0 {
			row = append(row, span{terminal.Faint, pad(component.Version, l.version) + "  "})
		}
		if l.bar > 0 {
			done := l.bar
			if component.Ready < component.Total {
				done = l.bar * int(max(0, component.Ready)) / int(max(1, component.Total))
			}
			row = append(row, span{mark.style, strings.Repeat("━", done)},
				span{terminal.Faint, strings.Repeat("╌", l.bar-done) + "  "})
		}
		ready := fmt.Sprintf("%d/%d", component.Ready, component.Total)
		c.add(append(row, span{terminal.Plain, fmt.Sprintf("%*s", l.count, ready)})...)
		for _, wait := range waits[component.Name] {
			if verdict.State != report.Stalled || !strings.Contains(verdict.Message, wait) { // The cause has it.
				c.paragraph(margin+inner+"  ", terminal.Yellow, wait)
			}
		}
	}
	for _, wait := range waits[""] {
		if !strings.HasPrefix(wait, "and ") {
			wait = "waiting for " + wait
		}
		c.paragraph(margin+"     ", terminal.Yellow, wait)
	}
}
