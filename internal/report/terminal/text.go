// Package terminal measures, wraps and colours text for a terminal.
package terminal

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Printable puts a space in place of each tab, and substitute in place of other control characters. What charts and
// webhooks have written must not drive the user's terminal.
func Printable(text string, substitute rune) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' {
			return ' '
		} else if unicode.IsControl(r) {
			return substitute
		}
		return r
	}, text)
}

// widestRune is the most columns that one character takes.
const widestRune = 2

func runeColumns(r rune) int {
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return widestRune
	}
	return 1
}

// Columns returns the width of text.
func Columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

// Head returns as much of text as fits in limit columns.
func Head(text string, limit int) string {
	for i, r := range text {
		limit -= runeColumns(r)
		if limit < 0 {
			return text[:i]
		}
	}
	return text
}

// Split cuts text into rows of limit columns, wherever that falls. There is always one row.
func Split(text string, limit int) (rows []string) {
	for {
		head := Head(text, max(limit, widestRune))
		rows, text = append(rows, head), text[len(head):]
		if text == "" {
			return rows
		}
	}
}

// Wrap fills rows of limit columns with words, a space between each two. A word that is longer has a row to itself.
func Wrap(words []string, limit int) (rows []string) {
	for _, word := range words {
		if last := len(rows) - 1; last >= 0 && Columns(rows[last])+1+Columns(word) <= limit {
			rows[last] += " " + word
		} else {
			rows = append(rows, word)
		}
	}
	return rows
}
