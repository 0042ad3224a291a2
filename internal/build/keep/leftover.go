package keep

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/build/render/random"
)

// Some keys still differ from render to render after all that can be replayed is: the chart builds them in a way that
// is not followed, or the old text is not inert. These get their old text after the render.

// leftover is a key that is still left to chance, and the parts of it that are.
type leftover struct {
	field
	gaps []gap
}

// leftoversOf compares the fields of one render with another's. The shortest come first, since a password comes before
// the URL that holds it.
func leftoversOf(fields []field, other texts) (leftovers []leftover) {
	for _, f := range fields {
		if f.key() != "" && other.of(f) != "" && other.of(f) != f.text {
			leftovers = append(leftovers, leftover{field: f, gaps: differences(f.text, other.of(f))})
		}
	}
	slices.SortStableFunc(leftovers, func(a, b leftover) int { return len(a.text) - len(b.text) })
	return leftovers
}

// padding is what ends a word of base64, and is the same in every render.
var padding = regexp.MustCompile(`^={1,2}([^=A-Za-z0-9]|$)`)

// differences returns a gap of whole words for each line of a text that differs from another's.
func differences(text, other string) (gaps []gap) {
	const leastCommon = 4 // Less can be the same by accident.
	lines, others := strings.SplitAfter(text, "\n"), strings.SplitAfter(other, "\n")
	if len(lines) != len(others) {
		return []gap{{end: len(text)}}
	}
	offset := 0
	for i, line := range lines {
		content := strings.TrimSuffix(line, "\n")
		if line != others[i] {
			start := min(random.CommonPrefix(line, others[i]), len(content))
			end := max(min(len(line)-random.CommonSuffix(line, others[i]), len(content)), start)
			for start > 0 && (start < leastCommon || random.IsAlphanumeric(line[start-1])) {
				start--
			}
			for end < len(content) && (len(content)-end < leastCommon || random.IsAlphanumeric(line[end])) {
				end++
			}
			end += strings.Count(padding.FindString(content[end:]), "=")
			gaps = append(gaps, gap{start: offset + start, end: offset + end, symbols: random.Punctuation})
		}
		offset += len(line)
	}
	return gaps
}

// substitution is a text of this render, and the one that takes its place.
type substitution struct{ fresh, old string }

// shortestRepeated is the length from which a text is replaced outside the key in which it was found.
const shortestRepeated = 6

// restore returns the key's text with its gaps filled from an old one, and what it has put in place of what. A gap that
// holds a known substitution follows that.
func (l leftover) restore(old string, known []substitution) (text string, found []substitution) {
	end := 0
	for i, filling := range fill(l.text, l.gaps, old) {
		fresh := l.text[l.gaps[i].start:l.gaps[i].end]
		kept := substitute(fresh, known)
		holdsKnown := slices.ContainsFunc(known, func(s substitution) bool { return strings.Contains(fresh, s.fresh) })
		if !holdsKnown && filling.certainty != unmatched {
			kept = filling.text
		}
		if !holdsKnown && len(fresh) >= shortestRepeated {
			found = append(found, substitution{fresh: fresh, old: kept})
		}
		text, end = text+l.text[end:l.gaps[i].start]+kept, l.gaps[i].end
	}
	return text + l.text[end:], found
}

// substitute makes substitutions in a text, plain and in base64.
func substitute(text string, substitutions []substitution) string {
	for _, s := range substitutions {
		text = strings.ReplaceAll(strings.ReplaceAll(text, s.fresh, s.old), encode(s.fresh), encode(s.old))
	}
	return text
}

// readerOf returns where a key's old text is, and the index of the target that the key belongs to, or -1.
func (j *job) readerOf(f field) (*reader, int) {
	index := slices.IndexFunc(j.Regenerate, func(t Target) bool { return t.covers(f) })
	if index < 0 {
		return j.live, index
	}
	return j.renewed[index], index
}

// keepLeftovers finds the keys that are still left to chance by one more render, if a key is about to change.
func (j *job) keepLeftovers(given []random.Given) error {
	fields := j.fieldsIn(j.Output)
	changing, err := j.keysChange(fields)
	if err != nil || !changing {
		return err
	}
	for _, value := range j.Random.Values {
		if isCertificate(value) || value.Kind == random.Salted {
			same := random.Given{Call: value.Call, Text: value.Text, Unchecked: isUnchecked(given, value)}
			given = append(given, same)
		}
	}
	other, err := j.renderWith(given)
	if err != nil {
		return err
	}
	var known []substitution
	for _, l := range leftoversOf(fields, textsOf(j.fieldsIn(other))) {
		from, target := j.readerOf(l.field)
		old, err := from.text(l.field)
		if err != nil {
			return err
		}
		if target >= 0 {
			j.Regenerated[target] = true
		}
		text, found := l.restore(old, known)
		l.set(text)
		known = append(known, found...)
	}
	for _, s := range known {
		j.Secrets = append(j.Secrets, s.old)
	}
	for _, f := range j.fieldsIn(j.Output) {
		if text := substitute(f.text, known); text != f.text {
			f.set(text)
		}
	}
	return nil
}

func isUnchecked(given []random.Given, value random.Value) bool {
	return slices.ContainsFunc(given, func(g random.Given) bool { return g.Call == value.Call && g.Unchecked })
}

// keysChange reports whether a Secret's key that holds no certificate has another old text, or is to get a new one.
func (j *job) keysChange(fields []field) (bool, error) {
	for _, f := range fields {
		if f.key() == "" || pemBlock.MatchString(f.text) {
			continue
		}
		from, target := j.readerOf(f)
		old, err := from.text(f)
		if err != nil || old != "" && old != f.text || target >= 0 && !j.Regenerated[target] {
			return true, err
		}
	}
	return false, nil
}
