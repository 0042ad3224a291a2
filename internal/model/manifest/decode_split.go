package manifest

import (
	"bytes"
	"iter"
)

// section is the text between two document markers, from its first line of content. It ends in a newline.
type section struct {
	line int
	text []byte
}

// lineAt returns the line in the whole file of an offset in the section.
func (s section) lineAt(offset int) int {
	return s.line + bytes.Count(s.text[:max(0, min(offset, len(s.text)-1))], []byte("\n"))
}

// splitSections cuts text at its document markers, and leaves out sections with no content. YAML reserves a marker at
// the start of a line even inside a scalar, so this takes no parsing.
//
// The libraries' splitters would cost users too much. apimachinery's reader drops the object after a "..." in silence,
// refuses a %YAML directive, quotes the content of a marker's line in its error, and counts lines from the document.
// Helm's SplitManifests has no lines either, and takes 0.3 s for 5 MiB of CRDs, which is more than all of Decode.
func splitSections(text []byte, templateOutput bool) iter.Seq[section] {
	return func(yield func(section) bool) {
		var number, end, start, startLine int // startLine is 0 until the section has content
		blank := true                         // the section has only white space so far, which Helm trims
		for line := range bytes.Lines(text) {
			number++
			end += len(line)
			if templateOutput && blank {
				line = bytes.TrimLeft(line, " \t")
			}
			if isDocumentMarker(line, templateOutput) {
				if startLine > 0 && !yield(section{line: startLine, text: text[start : end-len(line)]}) {
					return
				}
				line, blank, startLine = bytes.TrimLeft(line[len("---"):], " \t"), true, 0
			}
			blank = blank && len(bytes.TrimSpace(line)) == 0
			if startLine == 0 && hasYAMLContent(line) {
				start, startLine = end-len(line), number
			}
		}
		if startLine > 0 {
			yield(section{line: startLine, text: text[start:]})
		}
	}
}

// trimEnd drops the white space at the end of a section, as Helm does. It shows in a final block scalar.
func (s section) trimEnd() section {
	text := bytes.TrimRight(s.text, " \t\n")
	return section{line: s.line, text: append(text[:len(text):len(text)], '\n')}
}

func isDocumentMarker(line []byte, templateOutput bool) bool {
	if bytes.HasPrefix(line, []byte("---")) {
		return templateOutput || bytes.ContainsAny(line[3:4], " \t\n#")
	}
	return bytes.HasPrefix(line, []byte("...")) && bytes.ContainsAny(line[3:4], " \t\n")
}

func hasYAMLContent(line []byte) bool {
	content := bytes.TrimSpace(line)
	return len(content) > 0 && content[0] != '#' && !bytes.HasPrefix(line, []byte("%YAML "))
}
