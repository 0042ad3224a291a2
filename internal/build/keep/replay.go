package keep

import (
	"regexp"
	"strings"
	"time"

	"github.com/platformbundle/operator/internal/build/render/random"
)

// replay is what the next render is given.
type replay struct {
	given []random.Given
	// changes means that it differs from what the first render had.
	changes bool
	// incomplete means that some text is still left to chance.
	incomplete bool
}

// replayOf gives each kept value its old text, or else the one that it has, and its twins the same.
func replayOf(c choice, old map[int]string, now time.Time) (r replay) {
	certificates := c.all && certificatesHold(c.values, old, now)
	frozen := frozenCertificates(c, old)
	chosen := map[int]random.Given{}
	for index, value := range c.values {
		text := old[index]
		switch {
		case isCertificate(value) && !certificates && !frozen[index], !isCertificate(value) && !c.kept[index]:
			continue
		case text == "":
			text = value.Text
		case !isInert(text, value):
			continue
		}
		unchecked := len(value.From) > 0 && !c.follows(index) // No Secret has the password that it is the hash of.
		chosen[index] = random.Given{Text: text, Unchecked: unchecked}
	}
	for index, value := range c.values {
		given, found := chosen[index]
		if !found && value.Twin != nil && !isCertificate(value) {
			given, found = chosen[*value.Twin]
		}
		if !found {
			r.incomplete = r.incomplete || value.Kind == random.Text && len(value.From) == 0
			continue
		}
		given.Call = value.Call
		r.given, r.changes = append(r.given, given), r.changes || given.Text != value.Text
	}
	return r
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+/=@-]*$`)

// isInert reports whether an old text may pass through a chart's templates in place of a value. Whoever can edit a
// Secret must not be able to add YAML or template actions to the render.
func isInert(text string, value random.Value) bool {
	if isCertificate(value) || value.Kind == random.PrivateKey {
		return true // It was decoded and encoded again.
	}
	return plainWord.MatchString(text) || madeOf(text, value.Symbols) && !strings.Contains(text, "{{")
}
