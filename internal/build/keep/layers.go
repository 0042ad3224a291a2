package keep

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/build/render/random"
)

// A chart may put the base64 of a random text in a key. The live key need not be the base64 of any text, as when a user
// has set it. Then it is the encoding that is kept.

// keepEncodings adds to a choice, and to its old texts, the encodings that stand in for what they encode.
func (j *job) keepEncodings(c choice, old map[int]string) error {
	for outer, found := c.encodingsOf(old); found; {
		texts, err := j.oldValues(outer)
		if err != nil {
			return err
		}
		for index, text := range texts {
			if _, known := old[index]; known || text == "" {
				continue
			}
			for _, source := range random.Lineage(c.values, index) {
				c.kept[source] = source == index
			}
			old[index] = text
		}
		outer, found = outer.encodingsOf(texts)
	}
	return nil
}

// encodingsOf returns a choice in which each kept value that has no old text gives way to its encodings in Secrets.
func (c choice) encodingsOf(old map[int]string) (outer choice, found bool) {
	outer = c
	outer.kept = maps.Clone(c.kept)
	for index, value := range c.values {
		if value.Call.Function != "b64enc" || value.Kind != random.Text || !c.inSecret[index] {
			continue
		}
		if inner := value.From[0]; c.kept[inner] && old[inner] == "" {
			outer.kept[inner], outer.kept[index], found = false, true, true
		}
	}
	return outer, found
}

// losesPartOf reports whether the place is the base64 of one value, and an old text is not that of what its view shows.
func (p place) losesPartOf(old string) bool {
	if !slices.ContainsFunc(p.spans, func(s random.Span) bool { return s.End-s.Start == len(p.seen) }) {
		return false
	}
	ours, theirs := encode(p.seen), encode(p.view(old))
	return ours == p.text && theirs != old || encode(ours) == p.text && encode(theirs) != old
}
