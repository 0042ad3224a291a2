// Package substitute fills ${name} in parsed documents. It works on strings and keys, once, so that no value can add
// structure or placeholders of its own.
package substitute

import (
	"errors"
	"regexp"
	"strings"
)

// maxNesting bounds defaults within defaults.
const maxNesting = 8

// part is literal text or, if it has a name, a placeholder.
type part struct {
	text string
	name string
	// conversion is int, float or bool, and empty for text.
	conversion string
	hasDefault bool
	fallback   []part
}

// placeholderHead matches what follows "${", up to the closing brace or the default. A name is any key of a ConfigMap,
// or a cluster's label. Only that may have a slash, which elsewhere is the shell's way to replace text.
var placeholderHead = regexp.MustCompile(`^(cluster\.labels\.[-.a-z0-9]{1,253}/[-._a-zA-Z0-9]{1,63}|` +
	`[-._a-zA-Z0-9]{1,253})(?::(int|float|bool))?(\}|:=|:-)`)

// These errors quote nothing, as the text may be a password.
var (
	errMalformed = errors.New("a placeholder is malformed: write ${name} or ${name:=default}, or $${ for a literal ${")
	errNesting   = errors.New("defaults are nested too deeply: use at most 8 levels")
	errEmbedded  = errors.New("a placeholder with :int, :float or :bool must be a whole value: remove the conversion")
)

func parse(text string) ([]part, error) {
	parts, _, err := parseParts(text, 0)
	return parts, err
}

// parseParts reads to the end of text or, within a default, past the brace that closes it.
func parseParts(text string, depth int) (parts []part, rest string, err error) {
	if depth > maxNesting {
		return nil, "", errNesting
	}
	stops := "$"
	if depth > 0 {
		stops = "$}"
	}
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			parts = append(parts, part{text: literal.String()})
			literal.Reset()
		}
	}
	for {
		at := strings.IndexAny(text, stops)
		switch {
		case at < 0 && depth > 0:
			return nil, "", errMalformed
		case at < 0:
			literal.WriteString(text)
			flush()
			return parts, "", nil
		}
		literal.WriteString(text[:at])
		if text[at] == '}' {
			flush()
			return parts, text[at+1:], nil
		}
		after := strings.TrimLeft(text[at:], "$")
		dollars := text[at : len(text)-len(after)]
		// Only before a brace do two dollars stand for one: Kubernetes has its own use for $$(NAME).
		text = after
		if !strings.HasPrefix(text, "{") {
			literal.WriteString(dollars)
			continue
		}
		literal.WriteString(dollars[:len(dollars)/2])
		if len(dollars)%2 == 0 {
			continue
		}
		flush()
		var placeholder part
		if placeholder, text, err = parsePlaceholder(text[1:], depth); err != nil {
			return nil, "", err
		}
		parts = append(parts, placeholder)
	}
}

func parsePlaceholder(text string, depth int) (p part, rest string, err error) {
	head := placeholderHead.FindStringSubmatch(text[:min(len(text), 400)])
	if head == nil {
		return p, "", errMalformed
	}
	p, rest = part{name: head[1], conversion: head[2], hasDefault: head[3] != "}"}, text[len(head[0]):]
	if p.hasDefault {
		p.fallback, rest, err = parseParts(rest, depth+1)
	}
	return p, rest, err
}
