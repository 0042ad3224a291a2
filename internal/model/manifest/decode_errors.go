package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// SyntaxError says where and why a file cannot be read.
type SyntaxError struct {
	// Line is a line of the whole file, counted from 1.
	Line int
	// Problem includes the remedy, and quotes nothing of the file.
	Problem string
	// Excerpt is the offending word of the file, where that is known. It may be part of a secret.
	Excerpt string
}

var (
	// yamlGrammarError matches the messages of the YAML scanner and parser, which are constants.
	yamlGrammarError = regexp.MustCompile(
		`^yaml: (?:line (\d+): )?((?:did not find|could not find|found|block sequence|mapping) .*)$`)
	// yamlParserError matches the messages whose lines the library counts from 0.
	yamlParserError = regexp.MustCompile(
		`^(?:did not find expected (?:<|node content|key|'-' indicator|',' or )|found undefined tag handle)`)
	yamlUnknownAnchor = regexp.MustCompile(`^yaml: unknown anchor '(.*)' referenced$`)
)

// explainYAML rewords an error of the YAML library. Only messages that are known to quote nothing are passed on.
func (s section) explainYAML(err error) *SyntaxError {
	message := err.Error()
	if match := yamlGrammarError.FindStringSubmatch(message); match != nil {
		offset, _ := strconv.Atoi(match[1])
		if offset > 0 && !yamlParserError.MatchString(match[2]) {
			offset--
		}
		line := min(s.line+offset, s.lineAt(len(s.text)))
		if slip := s.slipNear(line); slip != nil {
			return slip
		}
		return &SyntaxError{
			Line:    line,
			Problem: "malformed YAML: " + match[2] + "; check the indentation and quoting here and just above",
		}
	}
	if match := yamlUnknownAnchor.FindStringSubmatch(message); match != nil {
		alias := "*" + match[1]
		return &SyntaxError{
			Line:    s.lineAt(bytes.Index(s.text, []byte(alias))),
			Problem: "an alias names no anchor of its document; define the anchor, or quote text that starts with *",
			Excerpt: alias,
		}
	}
	if strings.Contains(message, "control characters") {
		at := bytes.IndexFunc(s.text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
		return &SyntaxError{Line: s.lineAt(at), Problem: "malformed YAML: a control character; remove or escape it"}
	}
	return &SyntaxError{Line: s.line, Problem: documentProblem(message)}
}

// slips are what pasting leaves in a line. The library reports only their consequences, up to reach lines later.
var slips = []struct {
	pattern *regexp.Regexp
	reach   int
	problem string
}{
	{regexp.MustCompile("^```"), 0, "a Markdown code fence; remove it"},
	{regexp.MustCompile(`^//`), 2, "a // comment; remove it, or start it with #"},
	{regexp.MustCompile(`^ *\t`), 0, "a tab in the indentation; use spaces"},
	{regexp.MustCompile(`^[ -]*(?:[^\s:]+:)?\x{A0}`), 1, "a no-break space; type an ordinary space in its place"},
}

// slipNear returns the slip that explains an error at a line, if there is one.
func (s section) slipNear(failed int) *SyntaxError {
	number := s.line
	for line := range bytes.Lines(s.text) {
		for _, slip := range slips {
			if failed-number <= slip.reach && slip.pattern.Match(line) {
				return &SyntaxError{Line: number, Problem: "malformed YAML: " + slip.problem}
			}
		}
		number++
		if number > failed {
			break
		}
	}
	return nil
}

const (
	excessiveAliases = "the document's aliases expand beyond the limit of 100 times its size; write the values out"
	unusableKey      = "the document has a key that is not text; quote it, and fill in any {{ placeholder }}"
)

// documentProblem words the errors for which the YAML library gives no line.
func documentProblem(message string) string {
	switch {
	case strings.Contains(message, "invalid map key"):
		return unusableKey
	case strings.Contains(message, "excessive aliasing"), strings.Contains(message, "contains itself"):
		return excessiveAliases
	case strings.Contains(message, "exceeded max depth"):
		return nestedTooDeeply
	case strings.Contains(message, "map merge requires"):
		return "the document merges something other than a mapping; give << a mapping or a list of mappings"
	default:
		return "the document has a value that cannot be read; check its tags, and quote text that starts with !"
	}
}

// explainJSON locates the error in the JSON value that starts the section.
func (s section) explainJSON() *SyntaxError {
	offset := len(s.text)
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(s.text, new(json.RawMessage))); ok {
		if strings.Contains(syntax.Error(), "exceeded max depth") {
			return &SyntaxError{Line: s.line, Problem: nestedTooDeeply}
		}
		offset = int(syntax.Offset) - 1
	}
	return &SyntaxError{Line: s.lineAt(offset), Problem: "malformed JSON; check the commas, quotes and brackets"}
}
