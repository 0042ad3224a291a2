package cli

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

const twoComponents = `# A comment.
apiVersion: v1
kind: ConfigMap
metadata: {name: values}
---
apiVersion: platformbundle.io/v1alpha1
kind: PlatformBundle
metadata: {name: mesh}
spec:
  phases:
  - name: main
    timeout: 5m
    components:
    - name: first
      source:
        helm: {repo: "https://example.com", chart: a, version: "1.20"}
    - name: second
      adopt: true
      source:
        helm: {repo: "https://example.com", chart: b, version: "1.30"}
`

func inputFrom(t *testing.T, text string) (*input, error) {
	in, err := NewEnv(genericiooptions.IOStreams{In: strings.NewReader(text)}, "test").readInput(t.Context(), &inputFlags{files: []string{"-"}})
	if err == nil {
		err = in.refusal()
	}
	if err != nil {
		return nil, err
	}
	return in, nil
}

func TestInputSeparatesBundlesFromOtherObjects(t *testing.T) {
	g := NewWithT(t)
	in, err := inputFrom(t, "\uFEFF"+strings.ReplaceAll(twoComponents, "\n", "\r\n"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(in.Others).To(HaveLen(1))
	g.Expect(in.Bundles).To(ConsistOf(HaveField("Origin.Line", 6)))
	g.Expect(in.Bundles[0].bundle.Spec.Phases).To(ConsistOf(HaveField("Components", HaveLen(2))))
}

func TestInputErrorsNameTheLine(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"adopt:", "adoptt:", "line 18: spec.phases[0].components[1].adoptt: unknown field: remove it"},
		{"adopt:", "Adopt:", "line 18: spec.phases[0].components[1].Adopt: unknown field"},
		{"adopt: true", `adopt: "true"`, "line 18: spec.phases[0].components[1].adopt: must be true or false"},
		{`"1.30"`, "1.30",
			"line 20: spec.phases[0].components[1].source.helm.version: must be text: put its value in quotes"},
		{"chart: b, ", "", "line 20: spec.phases[0].components[1].source.helm.chart: is required"},
		{"5m", "5 min", `line 12: spec.phases[0].timeout: is not a duration`},
		{"- name: main", "  name: main", "line 10: spec.phases: must be a list"},
		{"  phases:", "  historyLimit: many\n  phases:", "line 10: spec.historyLimit: must be a whole number"},
		{"  phases:", "  phases:\n  -", "line 11: spec.phases[0]: must be a mapping"},
		{"name: mesh", "name: Mesh", "(e.g. 'example.com')"},
		{"v1alpha1", "v1", "line 6: apiVersion: write `apiVersion: platformbundle.io/v1alpha1`"},
		{"kind: PlatformBundle", "kind: Platformbundle", "line 6: apiVersion: write"},
		{twoComponents, twoComponents + "---\n" + twoComponents,
			"line 27: bundle mesh is also at standard input line 6"},
		{twoComponents, "", "there is no PlatformBundle in standard input"},
	} {
		text := strings.Replace(twoComponents, c.from, c.to, 1)
		for _, saved := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			NewWithT(t).Expect(inputFrom(t, saved)).Error().To(MatchError(ContainSubstring(c.want)))
		}
	}
}

func TestASubfolderGivesWhatABundleNames(t *testing.T) {
	const ref = "{kind: ConfigMap, namespace: app, name: wanted}"
	for field, component := range map[string]string{
		"valuesFrom":     "{valuesFrom: [" + ref + "]}",
		"configMap":      "{source: {configMap: " + ref + "}}",
		"secretRef":      "{source: {secretRef: " + ref + "}}",
		"trustedRootRef": "{source: {verify: {trustedRootRef: " + ref + "}}}",
	} {
		g, folder := NewWithT(t), t.TempDir()
		g.Expect(os.CopyFS(folder, fstest.MapFS{
			"bundle.yaml": {Data: []byte("apiVersion: platformbundle.io/v1alpha1\nkind: PlatformBundle\n" +
				"metadata: {name: mesh}\nspec: {phases: [{components: [" + component + "]}]}")},
			"more/wanted.yaml": {Data: []byte(configMapNamed("wanted"))},
			"more/stray.yaml":  {Data: []byte(configMapNamed("stray"))},
		})).To(Succeed())
		in, err := NewEnv(genericiooptions.IOStreams{}, "test").readInput(t.Context(), &inputFlags{files: []string{folder}})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(in.Others).To(ConsistOf(HaveField("Origin.File", HaveSuffix("wanted.yaml"))), field)
	}
}

func configMapNamed(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {namespace: app, name: " + name + "}"
}
