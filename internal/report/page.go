package report

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/platformbundle/operator/internal/report/terminal"
)

// Page is where text for people goes.
type Page struct {
	Out io.Writer
	// Width is where lines are wrapped, or 0 for nowhere.
	Width int
	Color bool
	// Full leaves diffs whole.
	Full bool
}

// row prints one row. Control characters show as such, since a diff may be about nothing else.
func (p Page) row(color terminal.Style, text string) {
	text = terminal.Printable(strings.TrimRight(text, " "), unicode.ReplacementChar)
	if p.Color {
		text = color.Paint(text)
	}
	fmt.Fprintln(p.Out, text)
}

// line prints text after lead, wrapped between words and indented as far as lead goes.
func (p Page) line(color terminal.Style, lead, text string) {
	indent := strings.Repeat(" ", len(lead))
	for paragraph := range strings.SplitSeq(text, "\n") {
		rows := []string{paragraph}
		if p.Width > 0 {
			rows = terminal.Wrap(strings.Split(paragraph, " "), p.Width-len(indent))
		}
		for _, row := range rows {
			p.row(color, lead+row)
			lead = indent
		}
	}
}

func (p Page) heading(text string) {
	p.row(terminal.Plain, "")
	p.line(terminal.Bold, "", text)
}

func (p Page) list(title string, color terminal.Style, items []string) {
	if len(items) > 0 {
		p.heading(title)
	}
	for _, item := range items {
		p.line(color, "  - ", item)
	}
}

// Findings prints each list that is not empty under a heading.
func (p Page) Findings(f Findings) {
	p.list("Converted APIs", terminal.Plain, f.Conversions)
	p.list("Warnings", terminal.Yellow, f.Warnings)
	var faults []string
	for _, fault := range f.Faults {
		faults = append(faults, string(fault.Reason)+": "+fault.Message)
	}
	p.list("Faults", terminal.Red, faults)
}

// The limits of one object's diff, unless the page is Full.
const (
	mostDiffRows    = 40
	longestDiffLine = 240
)

func (p Page) diff(text string) {
	const indent = "    "
	if text == "" {
		return
	}
	lines, rows := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), 0
	for i, line := range lines {
		if rows >= mostDiffRows && !p.Full && len(lines)-i > 1 {
			p.line(terminal.Faint, indent, fmt.Sprintf("... %d more lines; --full shows them", len(lines)-i))
			return
		}
		sign, rest := line[:1], line[1:]
		color := map[string]terminal.Style{"+": terminal.Green, "-": terminal.Red, "@": terminal.Cyan}[sign]
		room := p.Width - len(indent) - len(sign)
		switch {
		case p.Full:
		case (sign == " " || sign == "@") && room > 3 && terminal.Columns(rest) > room:
			// Context is not worth a second row.
			rest = terminal.Head(rest, room-3) + "..."
		case terminal.Columns(rest) > longestDiffLine:
			rest = terminal.Head(rest, longestDiffLine) + "..."
		}
		parts := []string{rest}
		if room > 0 {
			parts = terminal.Split(rest, room)
		}
		for _, part := range parts {
			p.row(color, indent+sign+part)
		}
		rows += len(parts)
	}
}

// Count writes a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
