package terminal_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/report/terminal"
)

func TestWrapCountsColumnsAndKeepsWordsWhole(t *testing.T) {
	for text, want := range map[string]string{
		"one two three":      "one two|three",
		"a sha256:0123456 b": "a|sha256:0123456|b",
		"日本 語版 é":            "日本|語版 é",
		"a  b":               "a  b",
	} {
		NewWithT(t).Expect(strings.Join(terminal.Wrap(strings.Split(text, " "), 7), "|")).To(Equal(want))
	}
}

func TestSplitLosesNothing(t *testing.T) {
	g := NewWithT(t)
	g.Expect(terminal.Split("abcdef", 3)).To(HaveExactElements("abc", "def"))
	g.Expect(terminal.Split("ab日本", 3)).To(HaveExactElements("ab", "日", "本"))
	g.Expect(terminal.Split("日本", -1)).To(HaveExactElements("日", "本"))
	g.Expect(terminal.Split("", 3)).To(HaveExactElements(""))
}

func TestPrintableLeavesNoControlCharacter(t *testing.T) {
	NewWithT(t).Expect(terminal.Printable("a\tb\x1b[2J\u009b\r\né", '?')).To(Equal("a b?[2J???é"))
}
