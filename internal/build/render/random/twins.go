package random

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// A chart takes the checksum of its Secret by including that template again, which generates other values than those in
// the Secret. Such a value shows in no file, and is known by the text around it.

// site is where a value stands in a text. The text around it is without values and layout, since a chart
// may parse what it includes and print it again.
type site struct {
	index         int
	before, after string
	// file is the name of the file that the text is, if it is one.
	file string
}

// leastLikeness is how much of the text before two values must be the same.
const leastLikeness = 3

// pairTwins sets the Twin of each value that is only in hashed, and that stands there as another does in a file.
func pairTwins(values []Value, hashed []string, files map[string]string) {
	if len(hashed) == 0 {
		return
	}
	var shown []site
	inOutput := map[int]bool{}
	words := map[string]sets.Set[string]{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, "NOTES.txt") {
			continue
		}
		for _, s := range sitesIn(files[name], values) {
			s.file, inOutput[s.index] = name, true
			shown = append(shown, s)
			if words[name] == nil {
				words[name] = wordsOf(files[name])
			}
		}
	}
	for _, text := range hashed {
		own, distances := wordsOf(text), map[string]int{}
		for name, others := range words {
			distances[name] = own.SymmetricDifference(others).Len()
		}
		for _, hidden := range sitesIn(text, values) {
			if !inOutput[hidden.index] {
				pairLineages(values, hidden.index, likest(values, hidden, shown, distances))
			}
		}
	}
}

// likest returns the index of the value that stands most like another, or that value's own if there is none.
// distances counts, for each file, the words in which it differs from the text that has the hidden value.
func likest(values []Value, hidden site, shown []site, distances map[string]int) int {
	origin := func(index int) string { return values[Lineage(values, index)[0]].Call.Function }
	best, bestLikeness, function := hidden.index, []int{leastLikeness}, origin(hidden.index)
	for _, s := range shown {
		before, after := CommonSuffix(hidden.before, s.before), CommonPrefix(hidden.after, s.after)
		likeness := []int{before, -distances[s.file], after}
		if slices.Compare(likeness, bestLikeness) > 0 && origin(s.index) == function {
			best, bestLikeness = s.index, likeness
		}
	}
	return best
}

// pairLineages pairs what two values were made from, for as long as the same functions made it.
func pairLineages(values []Value, hidden, shown int) {
	ours, theirs := Lineage(values, hidden), Lineage(values, shown)
	for i := range min(len(ours), len(theirs)) {
		a, b := &values[ours[i]], values[theirs[i]]
		if a.Call.Function != b.Call.Function || a.Call.Part != b.Call.Part {
			return
		}
		if !slices.Contains(theirs, ours[i]) {
			a.Twin = &theirs[i]
		}
	}
}

// isLayout reports whether a character may come or go when YAML is printed again.
func isLayout(r rune) bool { return strings.ContainsRune(" \n\t\"'{},", r) }

func wordsOf(text string) sets.Set[string] { return sets.New(strings.FieldsFunc(text, isLayout)...) }

func dropLayout(text string) string { return strings.Join(strings.FieldsFunc(text, isLayout), "") }

func sitesIn(text string, values []Value) []site {
	const shortest = 4
	var spans []Span
	for i, value := range values {
		if len(value.Text) >= shortest {
			spans = append(spans, Occurrences(text, value.Text, i)...)
		}
	}
	if len(spans) == 0 {
		return nil
	}
	spans = Outermost(spans)
	var bare strings.Builder
	offsets, end := make([]int, len(spans)), 0
	for i, span := range spans {
		bare.WriteString(dropLayout(text[end:span.Start]))
		offsets[i], end = bare.Len(), span.End
	}
	bare.WriteString(dropLayout(text[end:]))
	sites := make([]site, len(spans))
	for i, span := range spans {
		sites[i] = site{index: span.Index, before: bare.String()[:offsets[i]], after: bare.String()[offsets[i]:]}
	}
	return sites
}
