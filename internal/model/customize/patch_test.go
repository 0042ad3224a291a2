package customize

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func containerPatch(container string) string {
	return "spec: {template: {spec: {containers: [{name: main, " + container + "}]}}}"
}

func TestPatch(t *testing.T) {
	for name, c := range map[string]struct{ before, patch, after string }{
		"a built-in list merges by key": {
			deployment("image: a, env: [{name: A, value: a}, {name: B}], ports: [{containerPort: 80}]"),
			containerPatch("image: b, env: [{name: B, $patch: delete}], ports: [{containerPort: 80, name: http}]"),
			deployment("image: b, env: [{name: A, value: a}], ports: [{containerPort: 80, name: http}]")},
		"nulls in the object": {
			deployment("env: null, resources: null, args: null"),
			containerPatch("env: [{name: A}], resources: {limits: {cpu: 1, memory: null}}"),
			deployment("env: [{name: A}], resources: {limits: {cpu: 1}}, args: null")},
		"a repeated variable": {
			deployment("env: [{name: A, value: a}, {name: A, value: b}]"),
			containerPatch("env: [{name: A, value: c}]"), deployment("env: [{name: A, value: c}]")},
		"a custom list is replaced": {
			widget("list: [{name: a}], gone: 1, kept: null, deep: null"),
			"spec: {list: [{name: b}], gone: null, deep: {big: 9007199254740993, none: null}}",
			widget("list: [{name: b}], kept: null, deep: {big: 9007199254740993}")},
		"identity is ignored": {
			deployment("image: a"),
			"apiVersion: v9\nkind: Any\nmetadata: {name: any, namespace: any}\n" + containerPatch("image: b"), deployment("image: b")},
		"a JSON patch": {
			widget("list: [a], big: 9007199254740993, kept: null"),
			"---\n- {op: add, path: /spec/list/-, value: 2}\n- {op: move, from: /spec/big, path: /spec/a~1b}\n---\n",
			widget("list: [a, 2], a/b: 9007199254740993, kept: null")},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			documents := decode(t, c.before)
			kept, _, faults := Patch(documents, []v1alpha1.Patch{{Patch: c.patch}}, "demo")
			g.Expect(faults).To(BeEmpty())
			g.Expect(kept).To(Equal(decode(t, c.after)))
			g.Expect(documents).To(Equal(decode(t, c.before)))
		})
	}
}

func TestPatchesRunInOrderOnTheirTargets(t *testing.T) {
	g := NewWithT(t)
	kept, warnings, faults := Patch(decode(t, widget("a: 1")+deployment("image: a")), []v1alpha1.Patch{
		{Target: v1alpha1.Target{Namespace: "demo"}, Patch: "metadata: {labels: {doomed: x}}"},
		{Target: v1alpha1.Target{LabelSelector: "doomed"}, Patch: "$patch: delete"},
		{Target: v1alpha1.Target{Kind: "Deployment"}, Patch: "spec: {replicas: 1}"},
		{Target: v1alpha1.Target{LabelSelector: "a in"}, Patch: "spec: {a: 2}"},
	}, "demo")
	g.Expect(kept).To(Equal(decode(t, widget("a: 1"))))
	g.Expect(warnings).To(ConsistOf(HavePrefix("patches[2] matches no object")))
	g.Expect(faults).To(ConsistOf(MatchError(HavePrefix("patches[3]: target.labelSelector"))))
}

func TestAStarStandsForTheHashOfAGeneratedName(t *testing.T) {
	for _, c := range []struct {
		kind, name, target string
		selected           bool
	}{
		{"ConfigMap", "web-g7k2m9t5hb", "web-*", true},
		{"Secret", "web-g7k2m9t5hb", "web-*", true},
		{"ConfigMap", "web-g7k2m9t5hb", "web", false},
		{"ConfigMap", "web-prod-g7k2m9t5hb", "web-*", false},
		{"ConfigMap", "web-production", "web-*", false},
		{"Service", "web-g7k2m9t5hb", "web-*", false},
	} {
		object := decode(t, fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}}", c.kind, c.name))
		kept, _, _ := Patch(object,
			[]v1alpha1.Patch{{Target: v1alpha1.Target{Name: c.target}, Patch: "$patch: delete"}}, "demo")
		removed := len(kept) == 0
		NewWithT(t).Expect(removed).To(Equal(c.selected), "%v", c)
	}
}

func TestPatchFaults(t *testing.T) {
	web := deployment("image: " + secret + ", env: [{value: " + secret + "}], ports: [null]")
	doubling := ""
	for i := range 40 {
		doubling += fmt.Sprintf("- {op: copy, from: /spec, path: /spec/copy%d}\n", i)
	}
	for _, c := range []struct{ object, patch, want string }{
		{web, "a: [", "not valid YAML"},
		{web, "a: 1\na: 2", "not valid YAML"},
		{web, "a: 1\n---\nb: 2", "more than one YAML document"},
		{web, "text", "neither a list nor a map"},
		{web, "[{op: put, path: /a}]", "not a JSON patch"},
		{web, "[{op: add, path: /a, value: 1}, {op: remove, path: /spec/no}]", "Deployment web: operation 2 (remove /spec/no) names a path"},
		{web, "[{op: test, path: /spec/template/spec/containers/0/image, value: a}]", "finds another value"},
		{web, "[{op: remove, path: /metadata}]", "no apiVersion, kind or name"},
		{widget("text: " + strings.Repeat("x", 1<<20)), doubling, "copy less"},
		{web, containerPatch("env: [{name: A}]"), "Deployment web: an item of a list has no name"},
		{web, containerPatch("ports: [{containerPort: 80}]"), "does not fit"},
		{widget("list: []"), "spec: {list: [{$patch: replace}]}", "Widget other/w: directives"},
	} {
		t.Run(c.want, func(t *testing.T) {
			g := NewWithT(t)
			kept, _, faults := Patch(decode(t, c.object), []v1alpha1.Patch{{Patch: c.patch}}, "demo")
			g.Expect(faults).
				To(ConsistOf(And(HaveField("Class", fault.Invalid), HaveField("Reason", v1alpha1.ReasonRuleInvalid))))
			g.Expect(faults[0].Message).
				To(And(HavePrefix("patches[0]"), ContainSubstring(c.want), Not(ContainSubstring(secret))))
			g.Expect(kept).To(Equal(decode(t, c.object)))
		})
	}
}

func TestAnyPatchLeavesAnObjectOrAFault(t *testing.T) {
	values := []string{"null", "1", "a", "[]", "{}", "[null]", "[[]]", "[{name: {}}]", "[{name: A}, 1]", "{$patch: replace}", "{$retainKeys: 1}", "["}
	keys := []string{"env", "image", "args", "resources", "$patch", "$setElementOrder/env", "metadata"}
	paths := []string{`""`, "/", "/spec", "/metadata/name", "/spec/template/spec/containers/0/args/0", "/spec/template/spec/containers/-1"}
	patches := rapid.Custom(func(t *rapid.T) string {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "part") }
		field := pick(keys...) + ": " + pick(values...)
		return pick(field, containerPatch(field), fmt.Sprintf("[{op: %s, path: %s, from: %s, value: %s}]",
			pick("add", "remove", "replace", "move", "copy", "test"), pick(paths...), pick(paths...), pick(values...)))
	})
	g := NewWithT(t)
	documents := decode(t,
		deployment("image: "+secret+", args: null, env: [{name: A, value: "+secret+"}]")+widget("a: "+secret))
	for seed := range 500 {
		patch := patches.Example(seed)
		kept, _, faults := Patch(documents, []v1alpha1.Patch{{Patch: patch}}, "demo")
		g.Expect(fmt.Sprint(faults)).NotTo(ContainSubstring(secret), patch)
		g.Expect(kept).To(HaveLen(2), patch)
		for _, document := range kept {
			g.Expect(manifest.IDOf(document.Fields).Name).NotTo(BeEmpty(), patch)
		}
	}
}
