package redact

import (
	"encoding/pem"
	"strings"
)

// Marker stands for a secret.
const Marker = "[redacted]"

// shortestRendered is the length from which a value that a chart has put into a Secret is looked for in other places.
// Charts keep user names and ports there too.
const shortestRendered = 8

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
// of settings are not, nor the namespace or the release's name.
func Rendered(namespace, name string, data map[string][]byte) []string {
	var secrets []string
	for key, value := range data {
		text := strings.TrimSpace(string(value))
		if key == "namespace" || len(text) < shortestRendered || strings.Contains(name+" "+namespace, text) {
			continue
		}
		secrets = append(secrets, string(value))
	}
	return secrets
}

// AddRendered enters the results of Rendered. Only a private key is also looked for line by line.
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
