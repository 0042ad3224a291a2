package random

import (
	"cmp"
	"slices"
	"strings"
)

// Span is where the value of some index stands in a text.
type Span struct{ Index, Start, End int }

// Occurrences returns the spans of a value, which is not empty, in a text.
func Occurrences(text, value string, index int) (spans []Span) {
	for from := 0; ; {
		at := strings.Index(text[from:], value)
		if at < 0 {
			return spans
		}
		spans = append(spans, Span{Index: index, Start: from + at, End: from + at + len(value)})
		from += at + len(value)
	}
}

// Outermost puts spans in order, and drops each that begins inside another.
func Outermost(spans []Span) (kept []Span) {
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, span := range spans {
		if len(kept) == 0 || span.Start >= kept[len(kept)-1].End {
			kept = append(kept, span)
		}
	}
	return kept
}

// CommonPrefix counts the bytes with which both texts begin.
func CommonPrefix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// CommonSuffix counts the bytes with which both texts end.
func CommonSuffix(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
