// Package redact finds secrets in text, however they are spelled.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

// Shortest is the length from which a secret is looked for. Values such as "1" or "on" would blank out half of every
// message.
const Shortest = 4

// headBytes is how much of a form's start it is indexed by. No spelling of a secret is shorter.
const headBytes = 3

// Set holds the forms in which secrets may be written. The zero value is empty. Once filled, it is safe for concurrent
// use.
type Set struct {
	// forms holds the secret that each stands for.
	forms  map[string]string
	byHead map[string][]string
	// words holds the forms that count only where they stand alone.
	words map[string]bool
}

// add enters all spellings of a secret, or of a part of it. White space around it does not count.
func (s *Set) add(part, secret string) {
	if len(strings.TrimSpace(part)) < Shortest {
		return
	}
	if s.forms == nil {
		s.forms, s.byHead, s.words = map[string]string{}, map[string][]string{}, map[string]bool{}
	}
	for _, form := range spellings(part) {
		delete(s.words, form)
		if len(form) >= headBytes && !s.Has(form) {
			head := form[:headBytes]
			s.forms[form], s.byHead[head] = secret, append(s.byHead[head], form)
		}
	}
}

// addWord enters a secret that is not looked for inside a longer word or name, unless it is entered by add too.
func (s *Set) addWord(secret string) {
	word := strings.TrimSpace(secret)
	if !s.Has(word) {
		s.add(secret, secret)
		s.words[word] = true
	}
}

// A word is part of a name if a letter or a digit is beside it, or a hyphen, a dot or an underscore and then one.
var (
	nameEnd   = regexp.MustCompile(`[[:alnum:]][-._]?$`)
	nameStart = regexp.MustCompile(`^[-._]?[[:alnum:]]`)
)

func standsAlone(text string, start, end int) bool {
	before := text[max(start-2, 0):start]
	escaped := strings.HasPrefix(before, `\`) // As in a quoted line break.
	return (escaped || !nameEnd.MatchString(before)) && !nameStart.MatchString(text[end:min(end+2, len(text))])
}

// Has reports whether the whole of text is a secret.
func (s *Set) Has(text string) bool { return s.forms[text] != "" }

// Find returns the secret of each form that is in a text.
func (s *Set) Find(text string) []string {
	var found []string
	s.scan(text, func(_ int, form string) { found = append(found, s.forms[form]) })
	return found
}

// Replace puts marker in place of each secret. Secrets that overlap share one, so that no part of either shows.
func (s *Set) Replace(text, marker string) string {
	var out strings.Builder
	done := 0
	s.scan(text, func(at int, form string) {
		if at >= done {
			out.WriteString(text[done:at])
			out.WriteString(marker)
		}
		done = max(done, at+len(form))
	})
	return out.String() + text[done:]
}

func (s *Set) scan(text string, found func(at int, form string)) {
	if len(s.forms) == 0 {
		return
	}
	for at := 0; at+headBytes <= len(text); at++ {
		for _, form := range s.byHead[text[at:at+headBytes]] {
			if strings.HasPrefix(text[at:], form) && (!s.words[form] || standsAlone(text, at, at+len(form))) {
				found(at, form)
			}
		}
	}
}

// shortestAltered is the length from which a secret is also looked for in another case, and inside base64. A shorter
// one would match by chance.
const shortestAltered = 8

// spellings lists the ways in which a template may write a secret, such that it can be read back.
func spellings(secret string) []string {
	text := strings.TrimSpace(secret)
	quoted := strconv.Quote(text)
	encoded, _ := json.Marshal(text) // A string always encodes.
	query := url.QueryEscape(text)
	forms := []string{
		text, quoted[1 : len(quoted)-1], string(encoded[1 : len(encoded)-1]),
		strings.ReplaceAll(text, "'", "''"), html.EscapeString(text),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(text), url.User(text).String(),
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.StdEncoding.EncodeToString([]byte(text)),
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && number >= 1e6 {
		forms = append(forms, fmt.Sprint(float64(number))) // Helm reads every number as a float.
	}
	if len(text) >= shortestAltered {
		forms = append(append(forms, strings.ToUpper(text), strings.ToLower(text)), insideBase64(text)...)
	}
	return forms
}

// insideBase64 returns what stands for text in the base64 of something longer, such as user:password. That depends on
// where it starts among three bytes. The digits at either end, which it shares with its neighbours, are left out.
func insideBase64(text string) (forms []string) {
	const byteBits, digitBits = 8, 6
	for offset := range 3 {
		digits := base64.StdEncoding.EncodeToString([]byte(strings.Repeat(" ", offset) + text))
		forms = append(forms, digits[(offset*byteBits+digitBits-1)/digitBits:(offset+len(text))*byteBits/digitBits])
	}
	return forms
}
