package keep

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/build/render/random"
)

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
