package manifest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CleanText returns a copy of text as UTF-8 with no byte order marks, and with line feeds for line ends. The YAML
// library would take any line end, but one in a template shows in whatever the chart quotes or hashes.
func CleanText(data []byte) []byte {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // What is malformed becomes U+FFFD.
	// Files that were concatenated have byte order marks at the starts of later lines.
	for _, lineEnd := range []string{"\r\n", "\r", "\n\uFEFF"} {
		if bytes.Contains(data, []byte(lineEnd)) { // A Helm index is too large to copy for nothing.
			data = bytes.ReplaceAll(data, []byte(lineEnd), []byte("\n"))
		}
	}
	return data
}

// Impostor is something that commonly arrives in place of a file, in words that fit a message.
type Impostor string

// The impostors that are recognised.
const (
	HTMLPage   Impostor = "an HTML page"
	LFSPointer Impostor = "a Git LFS pointer"
)

var (
	htmlPage = regexp.MustCompile(
		`(?is)^\s*(?:<\?xml.*?\?>\s*|<!--.*?-->\s*)*<(?:!doctype\s+html|html|head|body)[\s>]`)
	lfsPointer = []byte("version https://git-lfs.github.com/spec/")
)

// ImpostorIn recognises an HTML page or a Git LFS pointer by the start of a file. It returns "" for anything else.
func ImpostorIn(data []byte) Impostor {
	switch start := CleanText(data[:min(len(data), 4096)]); {
	case htmlPage.Match(start):
		return HTMLPage
	case bytes.HasPrefix(start, lfsPointer):
		return LFSPointer
	}
	return ""
}

// plainText is CleanText for what must be YAML or JSON, with its last line ended too.
func plainText(data []byte) ([]byte, *SyntaxError) {
	switch ImpostorIn(data) {
	case HTMLPage:
		return nil, &SyntaxError{Line: 1, Problem: "this is an HTML page, not YAML; use the address of the raw file"}
	case LFSPointer:
		const problem = "this is a Git LFS pointer, not YAML; use the file that it points to"
		return nil, &SyntaxError{Line: 1, Problem: problem}
	}
	text := CleanText(data)
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	if !utf8.Valid(text) {
		line := section{1, text}.lineAt(bytes.IndexRune(text, utf8.RuneError))
		return nil, &SyntaxError{Line: line, Problem: "the file is not text; save it as UTF-8"}
	}
	return text, nil
}

// Tidy rewrites a YAML or JSON file for readers that forgive less than Decode does, as those of Helm and kustomize:
// clean text, no documents without content, and a bare separator between the others. It returns these documents too.
func Tidy(data []byte) (text []byte, documents []Parsed, syntax *SyntaxError) {
	written := 0 // the first line of the last section that was copied
	syntax = parseFile(data, false, &Usage{}, func(s section, p Parsed) *SyntaxError {
		if p.Value == nil {
			return nil
		}
		documents = append(documents, p)
		switch {
		case p.isJSON:
			if len(text) > 0 {
				text = append(text, "---\n"...)
			}
			encoded, _ := json.Marshal(p.Value) // It was decoded from JSON.
			text = append(append(text, encoded...), '\n')
		case s.line != written:
			// kustomize takes a file that starts with a bracket for JSON.
			if len(text) > 0 || !json.Valid(s.text) {
				text = append(text, "---\n"...)
			}
			text, written = append(text, s.text...), s.line
		}
		return nil
	})
	if syntax != nil {
		return nil, nil, syntax
	}
	return text, documents, nil
}
