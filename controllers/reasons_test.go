package controllers

import (
	"os"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTroubleshootingHasOneEntryForEachReason(t *testing.T) {
	g := NewWithT(t)
	find := func(path, pattern string) (names []string) {
		text, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
		return names
	}
	const reason = `Reason\s+= "(\w+)"`
	reasons := append(find("../api/v1alpha1/names.go", reason), find("../api/v1alpha1/fleet_names.go", reason)...)
	g.Expect(reasons).NotTo(BeEmpty())
	g.Expect(find("../docs/troubleshooting.md", "(?m)^\\| `(\\w+)` \\|")).To(ConsistOf(reasons))
}
