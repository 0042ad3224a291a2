package cli

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestWhatAFileEmpties(t *testing.T) {
	g := NewWithT(t)
	parse := func(text string) (fields manifest.Fields) {
		g.Expect(yaml.Unmarshal([]byte(text), &fields)).To(Succeed())
		return fields
	}
	live := parse(`{vars: {a: b}, dependsOn: [{name: a}],
  phases: [{name: p, values: {a: {b: 1}, list: [{name: x, m: {k: v}}]}}]}`)
	for declared, want := range map[string]string{
		`{vars: {}, dependsOn: [], suspend: true}`:                   `{suspend: true}`,
		`{phases: [{name: p, values: {}}]}`:                          `{phases: [{name: p}]}`,
		`{phases: [{name: p, values: {a: {}}}]}`:                     `{phases: [{name: p}]}`,
		`{phases: [{name: p, values: {a: {}, c: {}, d: null}}]}`:     `{phases: [{name: p, values: {c: {}, d: null}}]}`,
		`{phases: [{name: p, values: {list: [{name: x, m: {}}]}}]}`:  "",
		`{phases: [{name: p, values: {list: []}}]}`:                  "",
		`{phases: [{name: other, values: {}}], acceptDataLoss: [] }`: "",
	} {
		rest, found := withoutEmptied(parse(declared), live, false)
		if g.Expect(found).To(Equal(want != ""), declared); found {
			g.Expect(rest).To(Equal(parse(want)), declared)
		}
		restoreEmptied(rest, parse(declared), false)
		g.Expect(rest).To(Equal(parse(declared)))
	}
}
