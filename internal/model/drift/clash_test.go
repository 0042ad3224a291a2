package drift

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestResolve(t *testing.T) {
	// a excludes b, c needs d, and nothing is valid beside broken.
	validate := func(object manifest.Fields) (bool, []string) {
		has := func(key string) bool { return manifest.Map(object, "spec")[key] != nil }
		refused := has("a") && has("b") || has("c") && !has("d") || has("broken")
		return !refused, []string{"spec.b"}
	}
	fields := func(parts []Part) (names string) {
		for _, part := range parts {
			names += part.Field
		}
		return names
	}
	for name, c := range map[string]struct {
		desired, remove, omit string
		ignored               []string
		refused               bool
	}{
		"nothing clashes":         {desired: `spec: {e: 1}`},
		"only what clashes goes":  {desired: `spec: {a: 1, e: 1}`, remove: ".spec.b"},
		"what clashes is ignored": {desired: `spec: {a: 1, e: 1}`, ignored: []string{"/spec/b"}, omit: ".spec.a"},
		"the manifest is invalid": {desired: `spec: {a: 1, broken: 1}`, refused: true},
		"invalid beside ignored":  {desired: `spec: {broken: 1}`, ignored: []string{"/spec/b"}, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			theirs := parse(t, `f:spec: {f:b: {}, f:c: {}, f:d: {}}`)
			actual := managedBy(parse(t, `spec: {b: 1, c: 1, d: 1}`), nil, theirs)
			found := Comparison{Manager: us, Ignored: c.ignored}.Merge(parse(t, c.desired), actual).Resolve(validate)
			g := NewWithT(t)
			g.Expect(found.Accepted).To(Equal(!c.refused))
			g.Expect(fields(found.Remove)).To(Equal(c.remove))
			g.Expect(fields(found.Omit)).To(Equal(c.omit))
		})
	}
}
