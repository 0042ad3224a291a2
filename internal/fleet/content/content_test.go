package content

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
	"github.com/platformbundle/operator/test/chartrepo"
)

const twoPhases = `
clusters: {namespace: fleet}
bundle:
  vars: {replicas: "3", cluster.labels.size: large}
  phases:
  - {name: base, components: [{name: mesh, source: {inline: a}, values: {pilot: {min: 2, max: 5}, ports: [1, 2]}}]}
  - {name: edge, components: [{name: ingress, source: {inline: "${b}"}}]}
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fleetOf(t *testing.T, spec string) *v1alpha1.PlatformFleet {
	t.Helper()
	fleet := &v1alpha1.PlatformFleet{}
	must(t, yaml.UnmarshalStrict([]byte(spec), &fleet.Spec))
	return fleet
}

func expectFault(t *testing.T, err error, reason v1alpha1.Reason, mention string) {
	t.Helper()
	if f, ok := errors.AsType[*fault.Fault](err); !ok || f.Reason != reason || !strings.Contains(f.Message, mention) {
		t.Errorf("got %v, want %s with %q", err, reason, mention)
	}
}

func TestValidateNamesTheFieldAtFault(t *testing.T) {
	canary := "{name: canary, selector: {matchLabels: {ring: a}}}"
	for more, want := range map[string]string{
		"stages: [" + canary + ", {name: rest, maxConcurrent: 10%, maxFailures: 0}]":       "",
		"stages: [{name: eu, selector: {matchLabels: {ring: a, in: eu}}}, " + canary + "]": "",
		"stages: [" + canary + ", {name: eu, selector: {matchLabels: {ring: a, in: eu}}}]": "stage eu can have no member",
		"stages: [{name: rest}, " + canary + "]":                                           "spec.stages[1]: stage canary can have no member, as stage rest",
		"stages: [{name: a, maxConcurrent: 0}]":                                            "spec.stages[0].maxConcurrent",
		"stages: [{name: a, maxUnreachable: all}]":                                         "spec.stages[0].maxUnreachable",
		"stages: [{name: a, selector: {matchExpressions: [{key: a, operator: Is}]}}]":      "must be In, NotIn",
		"overrides: [{selector: {matchLabels: {a: 'b c'}}}]":                               "spec.overrides[0].selector.matchLabels",
		"overrides: [{}, {omit: [ingres]}]":                                                `spec.overrides[1].omit: the bundle has no component "ingres"`,
		"overrides: [{values: {istiod: {}}}]":                                              "name one of mesh, ingress",
		"overrides: [{omit: [ingress, mesh]}]":                                             "it leaves no component",
		"overrides: [{vars: {cluster.name: a}}]":                                           "the hub sets cluster.name",
		"copy: [{kind: Secret, name: a}, {kind: ConfigMap, name: a}]":                      "",
		"copy: [{kind: Secret, name: a}, {kind: Secret, name: a, toNamespace: fleet}]":     "also writes Secret fleet/a",
		"copy: [{kind: Secret, name: platformbundle.mesh}]":                                "the operator's state",
	} {
		err := Validate(fleetOf(t, twoPhases+more))
		if want != "" {
			expectFault(t, err, v1alpha1.ReasonFleetInvalid, want)
		} else if err != nil {
			t.Errorf("%s: %v", more, err)
		}
	}
	varied := strings.Replace(twoPhases, "inline: a", `git: {url: "https://example.com/a", branch: "${env}"}`, 1)
	expectFault(t, Validate(fleetOf(t, varied)), v1alpha1.ReasonFleetInvalid, "component mesh: source has a ${")
}

func TestForAppliesTheOverridesThatMatchInOrder(t *testing.T) {
	c := Unpinned(fleetOf(t, twoPhases+`
overrides:
- {vars: {replicas: "2"}, values: {mesh: {pilot: {min: 3}}}}
- {selector: {matchLabels: {size: small}}, vars: {replicas: "1"}, omit: [ingress],
   values: {mesh: {pilot: {min: 1, max: null}, ports: [3]}}}
- {selector: {matchLabels: {bare: "yes"}}, omit: [mesh]}
`))
	before := c.Digest()
	spec, err := c.For("edge-1", map[string]string{"size": "small", "example.com/zone": "a"})
	must(t, err)
	vars := map[string]string{
		"replicas": "1", "cluster.name": "edge-1", "cluster.labels.size": "small", "cluster.labels.example.com/zone": "a",
	}
	values := string(spec.Phases[0].Components[0].Values.Raw)
	if !reflect.DeepEqual(spec.Vars, vars) || len(spec.Phases) != 1 || values != `{"pilot":{"max":null,"min":1},"ports":[3]}` {
		t.Errorf("got the vars %v, %d phases and the values %s", spec.Vars, len(spec.Phases), values)
	}
	spec, err = c.For("core", nil)
	must(t, err)
	if spec.Vars["replicas"] != "2" || spec.Vars["cluster.labels.size"] != "large" || len(spec.Phases) != 2 {
		t.Errorf("got the vars %v and %d phases", spec.Vars, len(spec.Phases))
	}
	_, err = c.For("none", map[string]string{"size": "small", "bare": "yes"})
	expectFault(t, err, v1alpha1.ReasonFleetInvalid, "omit every component")
	if c.Digest() != before {
		t.Error("For changed the content")
	}
}

func TestStageOf(t *testing.T) {
	stages := fleetOf(t, `stages: [{name: a, selector: {matchLabels: {ring: a}}}, {name: rest}]`).Spec.Stages
	got := []int{StageOf(stages, map[string]string{"ring": "a"}), StageOf(stages, nil), StageOf(stages[:1], nil)}
	if want := []int{0, 1, -1}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNullsThatClientSideApplyDroppedReachMembers(t *testing.T) {
	fleet := fleetOf(t, twoPhases+"overrides: [{values: {ingress: {a: 1}}}]")
	without := SpecDigest(fleet)
	applied, err := yaml.YAMLToJSON([]byte(`spec: {overrides: [{values: {ingress: {a: 1, b: null}}}],
  bundle: {phases: [{components: [{name: mesh, values: {pilot: {cpu: null}}}]}]}}`))
	must(t, err)
	fleet.Annotations = map[string]string{corev1.LastAppliedConfigAnnotation: string(applied)}
	spec, err := Unpinned(fleet).For("a", nil)
	must(t, err)
	mesh, ingress := string(spec.Phases[0].Components[0].Values.Raw), string(spec.Phases[1].Components[0].Values.Raw)
	if !strings.Contains(mesh, `"cpu":null`) || ingress != `{"a":1,"b":null}` || SpecDigest(fleet) == without {
		t.Errorf("got the values %s and %s", mesh, ingress)
	}
}

func TestTheDataOfCopiesChangesTheSpecAndCannotBeGuessedFromIt(t *testing.T) {
	seen := map[string]bool{}
	for _, secret := range []Copy{
		{Data: map[string][]byte{"pin": []byte("1234")}, Salt: "a"},
		{Data: map[string][]byte{"pin": []byte("1235")}, Salt: "a"},
		{Data: map[string][]byte{"pin": []byte("1234")}, Salt: "b"},
	} {
		c := Unpinned(fleetOf(t, twoPhases))
		c.Copies = []Copy{secret}
		spec, err := c.For("a", nil)
		must(t, err)
		seen[spec.Vars[CopiesVar]], seen[c.Digest()] = true, true
	}
	if len(seen) != 6 {
		t.Errorf("got %d digests, want 6", len(seen))
	}
}

func TestBuildFollowsSourcesAndRefusesOneThatShrinks(t *testing.T) {
	repo, err := chartrepo.Serve("")
	must(t, err)
	t.Cleanup(repo.Close)
	publish := func(version string) {
		must(t, repo.AddArchive(chartrepo.Files{"Chart.yaml": "{apiVersion: v2, name: app, version: " + version + "}"}.
			In("app").TarGz()))
	}
	publish("1.0.0")
	url := repo.Put("more.yaml", []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"))
	in := Inputs{Fetcher: source.NewFetcher(source.Options{AllowLoopback: true}), Fleet: fleetOf(t, fmt.Sprintf(`
bundle: {phases: [{name: all, components: [{name: app, source: {helm: {repo: %q, chart: app, version: 1.x}}},
  {name: more, source: {http: {url: %q}}}]}]}`, repo.URL, url))}
	first, err := Build(t.Context(), in)
	must(t, err)
	stored, err := json.Marshal(first)
	must(t, err)
	must(t, json.Unmarshal(stored, &in.Previous))
	again, err := Build(t.Context(), in)
	must(t, err)
	if again.Digest() != in.Previous.Digest() || in.Fleet.Spec.Bundle.Phases[0].Components[0].Source.Helm.Version != "1.x" {
		t.Error("with no change, there is another digest, or the fleet was changed")
	}

	publish("1.1.0")
	second, err := Build(t.Context(), in)
	must(t, err)
	want := []v1alpha1.VersionChange{{Component: "app", From: "1.0.0", To: "1.1.0"}}
	if got := second.Versions(first); !reflect.DeepEqual(got, want) || second.Digest() == first.Digest() {
		t.Errorf("got %v, want %v and another digest", got, want)
	}
	if got := first.Versions(nil); len(got) != 1 || got[0].To != "1.0.0" {
		t.Errorf("the first revision has %v", got)
	}

	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n---\n"
	repo.Put("more.yaml", []byte(strings.Repeat(object, 3)))
	in.Previous, err = Build(t.Context(), in)
	must(t, err)
	repo.Put("more.yaml", []byte(object))
	_, err = Build(t.Context(), in)
	expectFault(t, err, v1alpha1.ReasonSourceInvalid, "from 3 manifests to 1")
	meant := in
	meant.Fleet = in.Fleet.DeepCopy()
	meant.Fleet.Spec.Bundle.Phases[0].Components[1].Source.HTTP.SHA256 = fmt.Sprintf("%x", sha256.Sum256([]byte(object)))
	_, err = Build(t.Context(), meant)
	must(t, err)

	repo.Put("more.yaml", []byte("# nothing\n"))
	_, err = Build(t.Context(), in)
	expectFault(t, err, v1alpha1.ReasonSourceEmpty, "component more")
}

func TestSizeOf(t *testing.T) {
	const object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
	for _, c := range []struct {
		files map[string]string
		want  int
	}{
		{map[string]string{"a.yaml": "# nothing", "b.yaml": "---"}, 0},
		{map[string]string{"a.yaml": "", "b.yaml": object}, 1},
		{map[string]string{"a.yaml": object + "\n---\n" + object, "b.yaml": object}, 3},
		{map[string]string{"a.yaml": "{"}, 1},
		{map[string]string{"Chart.yaml": "name: a", "templates/NOTES.txt": "a", "templates/_a.tpl": "a"}, 0},
		{map[string]string{"Chart.yaml": "name: a", "templates/a.yaml": "{{ . }}"}, 1},
		{map[string]string{"Chart.yaml": "name: a", "charts/b.tgz": "b"}, 1},
		{map[string]string{"kustomization.yaml": "{namespace: a, resources: []}", "a.yaml": object}, 0},
		{map[string]string{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": object}, 1},
		{map[string]string{"kustomization.yaml": "configMapGenerator: [{name: a}]"}, 1},
	} {
		artifact := &source.Artifact{}
		for _, name := range slices.Sorted(maps.Keys(c.files)) {
			artifact.Files = append(artifact.Files, source.File{Name: name, Data: []byte(c.files[name])})
		}
		if got := sizeOf(artifact); got != c.want {
			t.Errorf("%v: got %d", c.files, got)
		}
	}
}
