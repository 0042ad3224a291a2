// Package redact finds secrets in text, however they are spelled.
package redact

import "strings"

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
}

// add enters all spellings of a secret, or of a part of it. White space around it does not count.
func (s *Set) add(part, secret string) {
	if len(strings.TrimSpace(part)) < Shortest {
		return
	}
	if s.forms == nil {
		s.forms, s.byHead = map[string]string{}, map[string][]string{}
	}
	for _, form := range spellings(part) {
		if len(form) >= headBytes && !s.Has(form) {
			head := form[:headBytes]
			s.forms[form], s.byHead[head] = secret, append(s.byHead[head], form)
		}
	}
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
			if strings.HasPrefix(text[at:], form) {
				found(at, form)
			}
		}
	}
}
