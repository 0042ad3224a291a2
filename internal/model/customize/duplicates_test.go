package customize

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestDedupeEnv(t *testing.T) {
	const a1, a2, readsA = "{name: A, value: " + secret + "}", "{name: A, value: b}", "{name: B, value: $(A)}"
	env := func(entries ...string) string { return "env: [" + strings.Join(entries, ", ") + "]" }
	for name, c := range map[string]struct {
		before, after  string
		warns, refuses bool
	}{
		"the last wins":        {before: env(a1, a2, readsA), after: env(a2, readsA), warns: true},
		"identical entries":    {before: env(a1, a1), after: env(a1)},
		"identical, and read":  {before: env(a1, readsA, a1), after: env(a1, readsA)},
		"the earlier is read":  {before: env(a1, readsA, a2), after: env(a1, readsA, a2), refuses: true},
		"it extends itself":    {before: env(a1, "{name: A, value: $(A)x}"), after: env(a1, "{name: A, value: $(A)x}"), refuses: true},
		"an escaped reference": {before: env(a1, "{name: A, value: $$(A)}"), after: env("{name: A, value: $$(A)}"), warns: true},
		"ports": {
			before: "ports: [{containerPort: 53}, {containerPort: 53, protocol: TCP, name: null}, {containerPort: 53, protocol: UDP}, {containerPort: 53, name: b}]",
			after:  "ports: [{containerPort: 53}, {containerPort: 53, protocol: UDP}, {containerPort: 53, name: b}]"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			object := decode(t, deployment(c.before))[0].Fields
			warnings, err := DedupeEnv(object)
			g.Expect(object).To(Equal(decode(t, deployment(c.after))[0].Fields))
			warned := len(warnings) > 0
			g.Expect(warned).To(Equal(c.warns))
			g.Expect(err != nil).To(Equal(c.refuses))
			if err != nil {
				warnings = append(warnings, err.Error())
			}
			for _, text := range warnings {
				g.Expect(text).To(And(HavePrefix("sets the variable A more than once in container main"),
					Not(ContainSubstring(secret))))
			}
		})
	}
}

func TestDedupeEnvFindsEveryWorkloadsContainers(t *testing.T) {
	const pod = "spec: {initContainers: [{name: a, env: [{name: A}, {name: A, value: b}]}]}"
	for object, want := range map[string]int{
		"apiVersion: v1, kind: Pod, " + pod: 1,
		"apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template: {" + pod + "}}}}": 1,
		"apiVersion: example.com/v1, kind: Deployment, spec: {template: {" + pod + "}}":               0,
	} {
		NewWithT(t).Expect(DedupeEnv(decode(t, "{metadata: {name: a}, "+object+"}")[0].Fields)).
			To(HaveLen(want), object)
	}
}

func TestDedupeEnvKeepsTheEnvironment(t *testing.T) {
	g := NewWithT(t)
	entries := rapid.SliceOfN(rapid.StringMatching(`\{name: [ABC], value: (x|y|\$\([ABC]\))\}`), 1, 6)
	for seed := range 500 {
		written := strings.Join(entries.Example(seed), ", ")
		object := decode(t, deployment("env: ["+written+"]"))[0].Fields
		container := manifest.Maps(manifest.PodTemplate(object), "spec", "containers")[0]
		before := environmentOf(container)
		if _, err := DedupeEnv(object); err == nil {
			g.Expect(container["env"]).To(HaveLen(len(before)), written)
		}
		g.Expect(environmentOf(container)).To(Equal(before), written)
	}
}

// environmentOf expands values as a kubelet does, for those that are at most one reference.
func environmentOf(container manifest.Fields) map[string]string {
	environment := map[string]string{}
	for _, entry := range manifest.Maps(container, "env") {
		value := manifest.Text(entry, "value")
		if earlier, found := environment[strings.Trim(value, "$()")]; found {
			value = earlier
		}
		environment[manifest.Text(entry, "name")] = value
	}
	return environment
}
