package drift

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestPlaceholders(t *testing.T) {
	const a = `f:data: {f:a: {}}`
	check(t, map[string]scenario{
		"filled by another":  {desired: `data: {a: ""}`, actual: `data: {a: x}`, theirs: a, applies: `data: {}`},
		"filled by nobody":   {desired: `data: {a: ""}`, actual: `data: {a: x}`, applies: `data: {}`},
		"emptied by upgrade": {desired: `data: {a: ""}`, actual: `data: {a: x}`, ours: a, upgrade: true},
		"removed": {
			desired: `data: {a: ""}`, actual: `data: {}`,
			want: []Change{{Field: ".data.a", Pointer: "/data/a", Removed: true}},
		},
	})
}

func TestReplacedItems(t *testing.T) {
	const (
		last    = `mounts: [{path: /a, name: v}]`
		element = `k:{"path":"/b"}`
		theirs  = `f:mounts: {'` + element + `': {".": {}, f:path: {}, f:name: {}}}`
	)
	for name, c := range map[string]struct {
		last, desired, actual string
		replaced              bool
	}{
		"its key was edited":          {last, last, `mounts: [{path: /b, name: v}]`, true},
		"and an upgrade changes it":   {last, `mounts: [{path: /c, name: v}]`, `mounts: [{path: /b, name: v}]`, true},
		"and an upgrade follows suit": {last, `mounts: [{path: /b, name: v}]`, `mounts: [{path: /b, name: v}]`, false},
		"ours was never applied":      {`{}`, last, `mounts: [{path: /b, name: v}]`, false},
		"theirs is another item":      {last, last, `mounts: [{path: /b, name: w}]`, false},
		"theirs has more to it":       {last, last, `mounts: [{path: /b, name: v, subPath: x}]`, false},
	} {
		t.Run(name, func(t *testing.T) {
			comparison := Comparison{Manager: us, Last: parse(t, c.last)}
			changes := comparison.Compare(parse(t, c.desired), managedBy(parse(t, c.actual), nil, parse(t, theirs)))
			var want []Trail
			if c.replaced {
				want = []Trail{{"f:mounts", element}}
			}
			NewWithT(t).Expect(Replacements(changes)).To(Equal(want))
		})
	}
}
