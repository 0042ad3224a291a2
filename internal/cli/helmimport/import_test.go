package helmimport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func releaseOf(name string, objects ...string) *release {
	r := &release{namespace: "ns", name: name, Release: &helmrelease.Release{
		Chart: name, Version: "1.0.0", Values: []byte("{}"), Manifest: []byte(strings.Join(objects, "\n---\n")),
	}}
	r.readObjects(&Result{})
	return r
}

func defines(kind string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: crd},
  spec: {group: %[1]s.io, names: {kind: %[1]s}}}`, kind)
}

func uses(kind string) string {
	return fmt.Sprintf(`{apiVersion: %[1]s.io/v1, kind: %[1]s, metadata: {name: x}}`, kind)
}

func mayWrite(kind, resource string) string {
	return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: x},
  rules: [{apiGroups: [%s.io], resources: [%s]}]}`, kind, resource)
}

func TestPhases(t *testing.T) {
	for want, releases := range map[string][]*release{
		"[[ns/c] [ns/b] [ns/a]]": {releaseOf("a", uses("B")), releaseOf("b", defines("B"), uses("C")),
			releaseOf("c", defines("C"))},
		"[[ns/base] [ns/one ns/other] [ns/last]]": {
			releaseOf("base", defines("C")), releaseOf("last", uses("B")),
			releaseOf("one", defines("A"), uses("B"), uses("C")), releaseOf("other", defines("B"), uses("A")),
		},
		"[[ns/watcher] [ns/user]]": {releaseOf("user", defines("A"), uses("B")),
			releaseOf("watcher", defines("B"), mayWrite("A", "as"))},
		"[[ns/crds] [ns/controller]]": {releaseOf("controller", mayWrite("A", "as")),
			releaseOf("crds", defines("A"))},
		"[[ns/subcharted] [ns/app]]": {releaseOf("app", uses("A")),
			releaseOf("subcharted", mayWrite("A", "as/status"))},
		"[[ns/ownership] [ns/a-guest]]": {releaseOf("a-guest", uses("A")),
			releaseOf("ownership", "{apiVersion: v1, kind: Namespace, metadata: {name: ns}}")},
	} {
		if got := fmt.Sprint(arrange(releases, nil, &Result{})); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestALongChainFitsTheAPI(t *testing.T) {
	var chain []*release
	for i := range 30 {
		chain = append(chain, releaseOf(fmt.Sprint(i), defines(fmt.Sprint("K", i)), uses(fmt.Sprint("K", i-1))))
	}
	result := &Result{}
	phases := arrange(chain, nil, result)
	g := NewWithT(t)
	g.Expect(phases).To(HaveLen(maxPhases))
	g.Expect(phases[maxPhases-1]).To(Equal(chain[maxPhases-1:]))
	g.Expect(result.Warnings).To(ConsistOf(ContainSubstring("ns/0 uses K-1.K-1.io")))
}

func TestComponentNamesAreUnique(t *testing.T) {
	releases := []*release{{namespace: "a", name: "db"}, {namespace: "b", name: "db"}, {namespace: "c", name: "a.db"}, {namespace: "c", name: "web"}}
	nameComponents(releases)
	for i, want := range []string{"a-db", "b-db", "a-db-2", "web"} {
		NewWithT(t).Expect(releases[i].component).To(Equal(want))
	}
}

func TestRepositories(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(dir, "repositories.yaml"))
	t.Setenv("HELM_REPOSITORY_CACHE", dir)
	for name, text := range map[string]string{
		"repositories.yaml": `repositories: [{name: a, url: "https://me:hunter2@a.example.com"}, {name: b, url: "https://b.example.com"}, {name: stale}]`,
		"a-index.yaml": `entries: {private: [{version: 1.0.0}], mirrored: [{version: 1.0.0, digest: x}], twice: [{version: 1.0.0, digest: x}],
  namesake: [{version: 1.0.0, description: Another chart}], old: [{version: 2.0.0}]}`,
		"b-index.yaml": `entries: {mirrored: [{version: 1.0.0, digest: x}], twice: [{version: 1.0.0, digest: z}], namesake: [{version: 1.0.0, description: Ours}]}`,
	} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	for _, c := range []struct{ chart, flag, repo, says string }{
		{"private", "", "https://a.example.com", "source.secretRef"},
		{"mirrored", "", "https://a.example.com", "stale was not searched"},
		{"namesake", "", "https://b.example.com", ""},
		{"twice", "", "", "a and b each have"},
		{"old", "", "", "helm repo update` brings it"},
		{"absent", "typo=oci://c.example.com", "", "names the chart typo"},
		{"absent", "https://c.example.com/?a=b", "https://c.example.com/?a=b", ""},
		{"namesake", "https://c.example.com", "https://b.example.com", ""},
		{"namesake", "namesake=oci://c.example.com", "oci://c.example.com", ""},
	} {
		g, r, result := NewWithT(t), releaseOf(c.chart), &Result{}
		r.traits.Description = "Ours"
		known, err := loadRepositories(Options{Repos: strings.Fields(c.flag)})
		g.Expect(err).NotTo(HaveOccurred())
		known.resolve([]*release{r}, result)
		g.Expect(r.repo).To(Equal(c.repo), c.chart)
		reported := len(result.Gaps) == 1
		g.Expect(reported).To(Equal(c.repo == ""), c.chart)
		g.Expect(fmt.Sprint(result)).To(And(ContainSubstring(c.says), Not(ContainSubstring("hunter2"))))
	}
	for _, flag := range []string{"a=s3://bucket", "a=", "https://me:hunter2@example.com"} {
		NewWithT(t).Expect(loadRepositories(Options{Repos: []string{flag}})).Error().To(
			MatchError(HavePrefix("--repo takes")))
	}
}

func TestSecretValuesAreSplitOff(t *testing.T) {
	objects := []string{
		`{apiVersion: v1, kind: Secret, metadata: {name: own-secret}, data: {a: czNjcjN0},
  stringData: {config: "hook: https://example.com/T0P, level: info, host: db.example.com, name: own-secret"}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {host: db.example.com}}`,
	}
	for _, c := range []struct{ values, secret string }{
		{`{"auth": {"adminPassword": "x", "existingSecret": "name", "token": ""}}`, `{"auth": {"adminPassword": "x"}}`},
		{`{"a": {"b": {"password": 1234}}, "gone": null, "empty": {}}`, `{"a": {"b": {"password": 1234}}}`},
		{`{"urls": ["https://example.com", "redis://:x@db"]}`, `{"urls": ["https://example.com", "redis://:x@db"]}`},
		{`{"env": [{"name": "DB_PASS", "value": "x"}]}`, `{"env": [{"name": "DB_PASS", "value": "x"}]}`},
		{`{"one": {"name": "API_TOKEN", "value": "x"}}`, `{"one": {"name": "API_TOKEN", "value": "x"}}`},
		{`{"salt": "pepper"}`, `{"salt": "pepper"}`},
		{`{"ini": "password = x", "other": "password = ${X}"}`, `{"ini": "password = x"}`},
		{`{"a": "s3cr3t", "b": "czNjcjN0", "c": "https://example.com/T0P", "level": "info"}`,
			`{"a": "s3cr3t", "b": "czNjcjN0", "c": "https://example.com/T0P"}`},
		{`{"host": "db.example.com", "name": "own-secret", "tolerations": [{"key": "a"}], "bypass": "a"}`, `{}`},
		{`{"env": [{"name": "TOKEN", "valueFrom": {}}], "createSecret": true, "existingSecretKey": "a"}`, `{}`},
	} {
		g, r := NewWithT(t), releaseOf("a", objects...)
		r.Values = []byte(c.values)
		r.Extras = [][]byte{[]byte(`{apiVersion: v1, kind: Secret, metadata: {name: hook}, stringData: {a: pepper}}`)}
		plain, secret, _ := r.splitValues()
		g.Expect(json.Marshal(secret)).To(MatchJSON(c.secret))
		g.Expect(suspects("", plain, r.onlyInSecrets())).To(BeEmpty())
		file, _ := exactYAML(secret, secret)
		inline, _ := json.Marshal(plain)
		g.Expect(render.MergeValues([]render.ValuesFile{{Data: file}, {Data: inline}})).To(MatchJSON(c.values))
	}
}

func TestRefreshNamesTheSecretOnceAndWithinTheLimit(t *testing.T) {
	g, r := NewWithT(t), releaseOf("a")
	r.component, r.Values = "a", []byte(`{"password":"x"}`)
	spec := &v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{{Components: []v1alpha1.Component{r.asComponent()}}}}
	c, own := &spec.Phases[0].Components[0], v1alpha1.ValuesReference{Kind: "ConfigMap"}
	c.ValuesFrom = append(c.ValuesFrom, own)
	refresh(spec, []*release{r}, &Result{})
	g.Expect(c.ValuesFrom).To(HaveExactElements(own, r.valuesSecret()))

	result := &Result{}
	c.ValuesFrom = slices.Repeat([]v1alpha1.ValuesReference{own}, maxValuesFrom)
	_, refreshed := refresh(spec, []*release{r}, result)
	g.Expect(refreshed).To(BeEmpty())
	g.Expect(c.ValuesFrom).To(HaveLen(maxValuesFrom))
	g.Expect(result.Gaps).To(ConsistOf(ContainSubstring("no room")))

	c.ValuesFrom = c.ValuesFrom[1:] // The message's remedy.
	_, refreshed = refresh(spec, []*release{r}, &Result{})
	g.Expect(refreshed).To(ConsistOf(r))
	g.Expect(c.ValuesFrom).To(And(HaveLen(maxValuesFrom), ContainElement(r.valuesSecret())))
}

func TestDifferences(t *testing.T) {
	pod := func(spec string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: " + spec + "}"
	}
	job := func(name string) string { return "{apiVersion: batch/v1, kind: Job, metadata: {name: " + name + "}}" }
	secret := func(data string) string { return "{apiVersion: v1, kind: Secret, metadata: {name: s}, " + data + "}" }
	sum := func(digit string) string { return pod("{sum: " + strings.Repeat(digit, 64) + "}") }
	for _, c := range []struct {
		want, running string
		renders       []string
	}{
		{"Pod ns/p spec.containers[proxy]", pod("{containers: [{name: proxy}, {name: a}]}"), []string{pod("{containers: [{name: a}]}")}},
		{"Pod ns/p spec.image", pod("{image: mirror/a, r: 1}"), []string{pod("{image: a, r: 2}"), pod("{image: a, r: 3}")}},
		{"Pod ns/p spec.args", pod("{args: [a, b]}"), []string{pod("{args: [a]}")}},
		{"Pod ns/p spec.limits", pod("{a: b}"), []string{pod("{a: b, limits: {cpu: 1}}")}},
		{"Job ns/added", job("added") + "\n---\n" + pod("{}"), []string{pod("{}")}},
		{"Job ns/removed", "", []string{job("removed")}},
		{"", job("a-1"), []string{job("a-2"), job("a-3")}},
		{"", job("only-at-install"), []string{"", job("only-at-install")}},
		{"", pod(`{text: "b=1,a=2\n", size: "1e+06", none: null, empty: {}}`), []string{pod(`{text: "a=2,b=1", size: "1000000"}`)}},
		{"", secret("data: {a: YiBh}"), []string{secret("stringData: {a: a b}")}},
		{"Secret ns/s data.a", secret("data: {a: YiBh}"), []string{secret("stringData: {a: c}")}},
		{"", sum("a"), []string{sum("b")}},
		{"", job("a, namespace: ns, labels: {helm.toolkit.fluxcd.io/name: a}"), []string{job("a")}},
	} {
		g := NewWithT(t)
		read := func(text string) outline {
			documents, err := manifest.Decode("", []byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			return outlineOf("ns", documents)
		}
		var renders []any
		for _, text := range c.renders {
			renders = append(renders, read(text))
		}
		g.Expect(strings.Join(differences(nil, read(c.running), renders), "; ")).To(Equal(c.want), c.running)
	}
}

func TestValuesSurviveTheFile(t *testing.T) {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"on", "no", "null", "~", "1.30", "0x1f", "1e3", "<<", "2001-01-01", "a\n---\nb\n", " a\n\n", "1:30"}))
	scalar := rapid.OneOf(text.AsAny(), rapid.Int64().AsAny(), rapid.Float64Range(-1e6, 1e6).AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil))
	values := rapid.MapOf(text, rapid.OneOf(scalar, rapid.SliceOf(scalar).AsAny(), rapid.MapOf(text, scalar).AsAny()))
	g := NewWithT(t)
	for seed := range 300 {
		r := releaseOf("a")
		r.Values, _ = json.Marshal(map[string]any{"top": values.Example(seed)})
		bundle := &v1alpha1.PlatformBundle{Spec: v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{{Components: []v1alpha1.Component{r.asComponent()}}}}}
		var file bytes.Buffer
		g.Expect(WriteYAML(&file, bundle)).To(Succeed())
		read, syntax := manifest.DecodeMappings(file.Bytes())
		g.Expect(syntax).To(BeNil(), "seed %d", seed)
		component := manifest.Maps(manifest.Maps(read[0], "spec", "phases")[0], "components")[0]
		g.Expect(json.Marshal(component["values"])).To(MatchJSON(r.Values), "seed %d", seed)
	}
}
