package keep

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/build/render/random"
)

// gap is the part of a rendered text that was left to chance.
type gap struct {
	start, end int
	// symbols are the characters other than letters and digits that chance can put there.
	symbols string
}

// certainty is how sure it is that a part of an old text is what filled a gap.
type certainty int

const (
	unmatched certainty = iota
	// delimited has any length, and the gap's role in a line that has changed.
	delimited
	// oneSide has the gap's length and characters, and its neighbour on one side.
	oneSide
	// sameLine has any length, in a line that is otherwise the same.
	sameLine
	// sameShape has the gap's length and characters, and ends on both sides.
	sameShape
	// wholeText is for a gap that is all of the text, and wholeShape for an old text that also has its shape.
	wholeText
	wholeShape
)

// filling is what an old text has in place of a gap.
type filling struct {
	text      string
	certainty certainty
}

// candidate is a part of the old text that may have filled a gap.
type candidate struct {
	gap, start, end int
	// merit is its certainty, then how much of its line is the same, then how much of all before and after it.
	merit [4]int
}

// Bounds on the work for one gap.
const (
	maxCandidates = 1024
	maxContext    = 512
)

// fill finds what an old text has in place of each gap of a rendered one. The gaps are in order. The text around them
// may have changed, since it follows the user's values, and no part of the old text fills two gaps.
func fill(rendered string, gaps []gap, old string) []filling {
	fillings := make([]filling, len(gaps))
	switch {
	case old == "":
		return fillings
	case len(gaps) == 1 && gaps[0].end-gaps[0].start == len(rendered):
		fillings[0] = filling{text: old, certainty: wholeText}
		if len(old) == len(rendered) && madeOf(old, gaps[0].symbols) {
			fillings[0].certainty = wholeShape
		}
		return fillings
	}
	old = "\n" + old + "\n"
	var candidates, taken []candidate
	for i := range gaps {
		candidates = append(candidates, withoutDoubtful(searchFor(rendered, gaps, i).in(old), old)...)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return slices.Compare(b.merit[:], a.merit[:]) })
	for _, c := range candidates {
		overlaps := func(other candidate) bool { return c.start < other.end && other.start < c.end }
		if fillings[c.gap].certainty == unmatched && !slices.ContainsFunc(taken, overlaps) {
			fillings[c.gap] = filling{text: old[c.start:c.end], certainty: certainty(c.merit[0])}
			taken = append(taken, c)
		}
	}
	return fillings
}

// search is the search for one gap. Its texts begin and end with a line break.
type search struct {
	gap
	index    int
	rendered string
	// before and after reach to the next gap, and head and tail are their parts in the gap's own line.
	before, after, head, tail string
}

func searchFor(rendered string, gaps []gap, index int) search {
	s := search{gap: gaps[index], index: index, rendered: "\n" + rendered + "\n"}
	from, to := 0, len(s.rendered)
	if index > 0 {
		from = gaps[index-1].end + 1
	}
	if index < len(gaps)-1 {
		to = gaps[index+1].start + 1
	}
	s.before = s.rendered[max(from, s.start+1-maxContext) : s.start+1]
	s.after = s.rendered[s.end+1 : min(to, s.end+1+maxContext)]
	s.head, s.tail = s.before[max(strings.LastIndex(s.before, "\n"), 0):], s.after
	if at := strings.Index(s.after, "\n"); at >= 0 {
		s.tail = s.after[:at+1]
	}
	return s
}

func (s search) in(old string) (found []candidate) {
	add := func(start, end int, c certainty) {
		if c == unmatched || len(found) == maxCandidates {
			return
		}
		head, tail := random.CommonSuffix(s.head, old[:start]), random.CommonPrefix(s.tail, old[end:])
		if strings.Contains(s.rendered, old[start-head:end+tail]) {
			return // The render still has that text, so it was not left to chance.
		}
		found = append(found, candidate{gap: s.index, start: start, end: end, merit: [4]int{
			int(c), head + tail, random.CommonSuffix(s.before, old[:start]), random.CommonPrefix(s.after, old[end:]),
		}})
	}
	length, run := s.end-s.start, 0
	for end := 2; end < len(old); end++ {
		run++
		if !madeOf(old[end-1:end], s.symbols) {
			run = 0
		}
		if run >= length {
			add(end-length, end, s.judgeShape(old[:end-length], old[end:]))
		}
	}
	for _, part := range s.delimitedIn(old) {
		add(part.Start, part.End, delimited)
	}
	const leastLine = 3
	if s.head == "" || s.tail == "" || len(s.head)+len(s.tail) < leastLine {
		return found
	}
	for _, head := range random.Occurrences(old, s.head, 0) {
		line, _, _ := strings.Cut(old[head.End:], "\n")
		if at := strings.Index(old[head.End:min(head.End+len(line)+1, len(old))], s.tail); at > 0 {
			add(head.End, head.End+at, sameLine)
		}
	}
	return found
}

// judgeShape judges a part of the old text that has the gap's shape, by what is before and after it.
func (s search) judgeShape(before, after string) certainty {
	head, tail := random.CommonSuffix(s.head, before), random.CommonPrefix(s.tail, after)
	begins := head > 0 || !random.IsAlphanumeric(before[len(before)-1])
	ends := tail > 0 || !random.IsAlphanumeric(after[0])
	switch {
	case begins && ends && head+tail >= 2:
		return sameShape
	case head > 0 && random.IsAlphanumeric(s.rendered[s.end+1]), tail > 0 && random.IsAlphanumeric(s.rendered[s.start]):
		return oneSide
	}
	return unmatched
}

// madeOf reports whether a text has nothing but letters, digits and the given symbols.
func madeOf(text, symbols string) bool {
	for i := range len(text) {
		if !random.IsAlphanumeric(text[i]) && strings.IndexByte(symbols, text[i]) < 0 {
			return false
		}
	}
	return true
}

var (
	// label is the name of the setting with which a line's head ends.
	label = regexp.MustCompile(`[A-Za-z0-9][\w.-]*[^A-Za-z0-9\n]+$`)
	// urlPassword has a password between a user and a host, and loginPassword one after nothing but a user.
	urlPassword   = regexp.MustCompile(`:([^\s:@/][^\s:@]*)@`)
	loginPassword = regexp.MustCompile(`^\n[\w.@-]+:([^\s/]\S*)\s+$`)
)

// delimitedIn returns the parts of an old text, of any length, that have the gap's role in their line. Punctuation
// alone does not show that, or a host's name could become a password.
func (s search) delimitedIn(old string) (parts []random.Span) {
	switch {
	case s.tail == "" || random.IsAlphanumeric(s.tail[0]):
		return nil
	case strings.HasSuffix(s.head, ":") && s.tail[0] == '@':
		return groupsOf(urlPassword, old)
	case strings.HasSuffix(s.head, ":") && s.tail == "\n" && loginPassword.MatchString(s.rendered):
		return groupsOf(loginPassword, old)
	}
	name := label.FindString(s.head)
	if name == "" || name == s.head {
		return nil
	}
	// What parts the setting from the one before may part it from the next.
	at := len(s.head) - len(name)
	ends := "\n" + s.tail[:1] + strings.ReplaceAll(s.head[at-1:at], "?", "&")
	for _, found := range random.Occurrences(old, name, 0) {
		length := strings.IndexAny(old[found.End:], ends)
		if length > 0 && !madeOf(old[found.Start-1:found.Start], "_.-") {
			parts = append(parts, random.Span{Start: found.End, End: found.End + length})
		}
	}
	return parts
}

func groupsOf(pattern *regexp.Regexp, text string) (spans []random.Span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, maxCandidates) {
		spans = append(spans, random.Span{Start: match[2], End: match[3]})
	}
	return spans
}

// withoutDoubtful drops the candidates that are only the start of a longer password, and all that are merely delimited
// but for one that has more of its line the same than any other.
func withoutDoubtful(found []candidate, old string) []candidate {
	const inPasswords = "-_.+!$%*#^~"
	return slices.DeleteFunc(slices.Clone(found), func(c candidate) bool {
		return slices.ContainsFunc(found, func(other candidate) bool {
			if certainty(c.merit[0]) == sameShape {
				return other.start == c.start && other.end > c.end && madeOf(old[c.end:other.end], inPasswords)
			}
			return certainty(c.merit[0]) == delimited && other.merit[0] == c.merit[0] && other.merit[1] >= c.merit[1] &&
				old[other.start:other.end] != old[c.start:c.end]
		})
	})
}
