package random

import (
	"maps"
	"slices"
	"strings"
)

// A chart takes the checksum of its Secret by including that template again, which generates other values than those in
// the Secret. Such a value shows in no file, and is known by the text around it.

// site is where a value stands in a text. The text around it is without values, quotes and white space, since a chart
// may parse what it includes and print it again.
type site struct {
	index         int
	before, after string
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
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			shown = append(shown, sitesIn(files[name], values)...)
		}
	}
	for _, s := range shown {
		inOutput[s.index] = true
	}
	for _, text := range hashed {
		for _, hidden := range sitesIn(text, values) {
			if !inOutput[hidden.index] {
				pairLineages(values, hidden.index, likest(values, hidden, shown))
			}
		}
	}
}

// likest returns the index of the value that stands most like another, or that value's own if there is none.
func likest(values []Value, hidden site, shown []site) int {
	origin := func(index int) string { return values[Lineage(values, index)[0]].Call.Function }
	best, bestLikeness, function := hidden.index, []int{leastLikeness, -1}, origin(hidden.index)
	for _, s := range shown {
		likeness := []int{CommonSuffix(hidden.before, s.before), CommonPrefix(hidden.after, s.after)}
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

var dropLayout = strings.NewReplacer(" ", "", "\n", "", "\t", "", `"`, "", "'", "")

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
		bare.WriteString(dropLayout.Replace(text[end:span.Start]))
		offsets[i], end = bare.Len(), span.End
	}
	bare.WriteString(dropLayout.Replace(text[end:]))
	sites := make([]site, len(spans))
	for i, span := range spans {
		sites[i] = site{index: span.Index, before: bare.String()[:offsets[i]], after: bare.String()[offsets[i]:]}
	}
	return sites
}
