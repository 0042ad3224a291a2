package view

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/platformbundle/operator/internal/report"
)

// Log prints plain lines, for pipes and CI. Each stands by itself, and is printed when it becomes true.
type Log struct {
	out io.Writer
	// start is when the first scene was shown. Lines carry the time since then.
	start time.Time
	shown map[string]bool
}

// NewLog returns a Log that has printed nothing.
func NewLog(out io.Writer) *Log { return &Log{out: out} }

// Show prints the lines that the last scene did not have.
func (l *Log) Show(scene Scene, now time.Time) {
	if l.start.IsZero() {
		l.start = now
	}
	l.Finish(scene, now)
}

// Finish is Show, but prints no times if it is the only call.
func (l *Log) Finish(scene Scene, now time.Time) {
	stamp := ""
	if !l.start.IsZero() {
		stamp = fmt.Sprintf("%6.1fs  ", now.Sub(l.start).Seconds())
	}
	lines := []string{scene.Notice}
	for _, b := range scene.Bundles {
		for _, text := range plainLines(b) {
			lines = append(lines, b.Name+": "+text)
		}
	}
	for _, f := range scene.Fleets {
		for _, text := range plainFleetLines(f) {
			lines = append(lines, "fleet/"+f.Name+": "+text)
		}
	}
	shown := map[string]bool{}
	for _, text := range lines {
		if text != "" && !l.shown[text] && !shown[text] {
			fmt.Fprintln(l.out, stamp+printable(text))
		}
		shown[text] = true
	}
	l.shown = shown
}

func plainLines(b Bundle) []string {
	verdict := b.Verdict()
	summary := verdict.Headline() + ": " + verdict.Message
	if verdict.State == report.Pending {
		return []string{summary}
	}
	var lines []string
	for _, phase := range b.Status.Phases {
		waits := report.WaitsOf(phase)
		for _, c := range phase.Components {
			text := fmt.Sprintf("phase %s, component %s: %d/%d ready", phase.Name,
				strings.TrimSpace(c.Name+" "+c.Version), c.Ready, c.Total)
			lines = append(lines, strings.Join(append([]string{text}, waits[c.Name]...), "; "))
		}
		lines = append(lines, fmt.Sprintf("phase %s is %s", phase.Name, phase.State))
	}
	for _, n := range notesOf(b, func(t time.Time) string { return t.UTC().Format(time.RFC3339) }) {
		if n.title == causeTitle {
			continue // The summary has it.
		}
		for _, item := range n.items {
			lines = append(lines, n.title+": "+item)
		}
	}
	if verdict.State == report.Progressing && toldByPhases(verdict.Message, b.Status.Phases) {
		summary = verdict.Headline()
	}
	return append(lines, summary)
}
