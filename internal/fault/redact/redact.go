package redact

import (
	"encoding/pem"
	"regexp"
	"strings"
)

// Marker stands for a secret.
const Marker = "[redacted]"

// shortestRendered is the length from which any value that a chart has put into a Secret is looked for in other
// places. Charts keep user names and ports there too.
const shortestRendered = 8

var (
	passwordKey = regexp.MustCompile(`(?i)passw|passphrase|pwd|(pass|secret|token|key|pin|credentials?)$`)
	// switchValue is what a key such as usePassword has.
	switchValue  = regexp.MustCompile(`(?i)^(true|false|null|none)$`)
	ordinaryWord = regexp.MustCompile(`^([A-Za-z][a-z]*|[0-9]+)$`)
)

// Short reports whether a value in a rendered Secret has to be known for a secret to be hidden.
func Short(value string) bool { return len(value) >= Shortest && len(value) < shortestRendered }

// Of returns the set of secrets that users have given.
func Of(secrets ...string) *Set {
	s := &Set{}
	s.Add(secrets...)
	return s
}

// Add enters secrets that users have given, and each of their lines, as a template may indent those.
func (s *Set) Add(secrets ...string) {
	for _, secret := range secrets {
		s.add(secret, secret)
		if strings.Contains(secret, "\n") {
			for line := range strings.Lines(secret) {
				s.add(line, secret)
			}
		}
	}
}

// Rendered returns what is worth hiding of the data of a Secret with the given name and namespace. The lines of a file
// of settings are not, nor the namespace or the release's name. words are the passwords that may well be part of
// something else, as admin is of cluster-admin.
func Rendered(namespace, name string, data map[string][]byte) (secrets, words []string) {
	for key, value := range data {
		text := strings.TrimSpace(string(value))
		switch {
		case key == "namespace" || len(text) < Shortest:
		case strings.Contains(name+" "+namespace, text): // Blanking it out of every name would give it away.
		case !Short(text):
			secrets = append(secrets, string(value))
		case !passwordKey.MatchString(key) || switchValue.MatchString(text):
		case ordinaryWord.MatchString(text):
			words = append(words, string(value))
		default:
			secrets = append(secrets, string(value))
		}
	}
	return secrets, words
}

// AddSecret enters what is worth hiding of a rendered Secret.
func (s *Set) AddSecret(namespace, name string, data map[string][]byte) {
	secrets, words := Rendered(namespace, name, data)
	s.AddRendered(secrets...)
	for _, word := range words {
		s.addWord(word)
	}
}

// AddRendered enters secrets that a chart has rendered. Only a private key is also looked for line by line.
func (s *Set) AddRendered(secrets ...string) {
	for _, secret := range secrets {
		if block, _ := pem.Decode([]byte(secret)); block != nil && strings.HasSuffix(block.Type, "PRIVATE KEY") {
			s.Add(secret)
		} else {
			s.add(secret, secret)
		}
	}
}

// Text blanks out the secrets in a text that others wrote: templates, webhooks and the API server may quote any value.
func (s *Set) Text(text string) string { return s.Replace(text, Marker) }
