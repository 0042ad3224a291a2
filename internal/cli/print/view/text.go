package view

import (
	"strings"

	"github.com/platformbundle/operator/internal/report/terminal"
)

type span struct {
	style terminal.Style
	text  string
}

// line is one row of a terminal.
type line []span

func (l line) columns() (n int) {
	for _, s := range l {
		n += terminal.Columns(s.text)
	}
	return n
}

// render cuts the line to limit columns.
func (l line) render(limit int, color bool) string {
	var out strings.Builder
	for _, s := range l {
		text := shorten(printable(s.text), limit)
		limit -= terminal.Columns(text)
		if color {
			text = s.style.Paint(text)
		}
		out.WriteString(text)
	}
	return strings.TrimRight(out.String(), " ")
}

// printable blanks control characters.
func printable(text string) string { return terminal.Printable(text, ' ') }

func shorten(text string, limit int) string {
	if terminal.Columns(text) <= limit {
		return text
	} else if limit < 1 {
		return ""
	}
	return terminal.Head(text, limit-1) + "…"
}

// pad makes text exactly n columns wide.
func pad(text string, n int) string {
	text = shorten(text, n)
	return text + strings.Repeat(" ", max(0, n-terminal.Columns(text)))
}

// wrap breaks text at spaces, and inside a word only if that is longer than a row.
func wrap(text string, limit int) []string {
	var words []string
	for word := range strings.FieldsSeq(printable(text)) {
		words = append(words, terminal.Split(word, limit)...)
	}
	return terminal.Wrap(words, limit)
}
