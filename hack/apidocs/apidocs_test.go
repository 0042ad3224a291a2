package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"
)

const root = "../.."

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func currentAPIs() (apis []api) {
	for _, plural := range []string{"platformbundles", "platformfleets", "platformfleetmembers"} {
		apis = append(apis, must(readAPI(root+"/config/crd/bases/platformbundle.io_"+plural+".yaml")))
	}
	return apis
}

// newValidator checks a YAML document against the schema of its kind, as it would be generated now.
func newValidator(t *testing.T) func(document string) error {
	t.Helper()
	compiler, schemas := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	for _, a := range currentAPIs() {
		if err := compiler.AddResource(a.kind, must(jsonschema.UnmarshalJSON(bytes.NewReader(must(a.jsonSchema()))))); err != nil {
			t.Fatal(err)
		}
		schemas[a.kind] = must(compiler.Compile(a.kind))
	}
	return func(document string) error {
		data, err := yaml.YAMLToJSONStrict([]byte(document))
		if err != nil {
			return err
		}
		object := must(jsonschema.UnmarshalJSON(bytes.NewReader(data)))
		return schemas[object.(map[string]any)["kind"].(string)].Validate(object)
	}
}

func TestFleetSchemaTakesNumbersAndPercentages(t *testing.T) {
	const fleet = `{apiVersion: platformbundle.io/v1alpha1, kind: PlatformFleet, metadata: {name: a},
spec: {clusters: {namespace: a}, stages: [{name: a, maxConcurrent: %s}],
  bundle: {phases: [{name: a, components: [{name: a, source: {inline: x}}]}]}}}`
	validate := newValidator(t)
	for budget, valid := range map[string]bool{"3": true, `"10%"`: true, "many": false, "true": false} {
		if err := validate(fmt.Sprintf(fleet, budget)); (err == nil) != valid {
			t.Errorf("maxConcurrent: %s: got %v", budget, err)
		}
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	const good = `{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle, metadata: {name: a, labels: {any: x}},
spec: {vars: {any: text}, historyLimit: 5, driftPolicy: Report, acceptDataLoss: [a.b],
  phases: [{name: main, components: [{name: app, source: {inline: x}, values: {any: {thing: [1]}}}]}]}}`
	validate := newValidator(t)
	if err := validate(good); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ right, wrong, mention string }{
		{"values:", "value:", "'value'"}, {"inline:", "inlined:", "'inlined'"}, {"labels:", "label:", "'label'"},
		{"spec:", "extra: 1, spec:", "'extra'"}, {"v1alpha1", "v1", "/apiVersion"}, {"name: app, ", "", "'name'"},
		{"any: text", "any: 1", "/vars/any"}, {"Limit: 5", "Limit: 51", "/historyLimit"}, {"Report", "Ignore", "/driftPolicy"},
		{"name: main", "name: Main", "/phases/0/name"}, {"[a.b]", "[a.b, a.b]", "/acceptDataLoss"},
	} {
		if err := validate(strings.Replace(good, c.right, c.wrong, 1)); err == nil || !strings.Contains(err.Error(), c.mention) {
			t.Errorf("with %q for %q: got %v, want an error about %s", c.wrong, c.right, err, c.mention)
		}
	}
}

var (
	// exampleBlock matches fenced YAML, and a shell's here-document.
	exampleBlock = regexp.MustCompile("(?ms)^( *)```ya?ml\n(.*?)^ *```|^( *)[^\n]*<<-? ?'?EOF'?[^\n]*\n(.*?)^ *EOF$")
	bundleKind   = regexp.MustCompile(`(?m)^kind: Platform(Bundle|Fleet)\b`)
	hasPhases    = regexp.MustCompile(`(?m)^ +phases:`)
)

// bundlesIn returns the whole bundles and fleets in a YAML file, or in the examples of a Markdown file.
func bundlesIn(file string) []string {
	text := string(must(os.ReadFile(file)))
	blocks := []string{text}
	if filepath.Ext(file) == ".md" {
		blocks = nil
		for _, match := range exampleBlock.FindAllStringSubmatch(text, -1) {
			blocks = append(blocks, strings.ReplaceAll("\n"+match[2]+match[4], "\n"+match[1]+match[3], "\n"))
		}
	}
	var bundles []string
	for _, block := range blocks {
		for document := range strings.SplitSeq(block, "\n---\n") {
			if bundleKind.MatchString(document) && hasPhases.MatchString(document) {
				bundles = append(bundles, document)
			}
		}
	}
	return bundles
}

func TestSamplesAndExamplesPassTheSchema(t *testing.T) {
	validate := newValidator(t)
	check := func(file string, needsOne bool) {
		bundles := bundlesIn(file)
		if needsOne && len(bundles) == 0 {
			t.Errorf("%s has no bundle", file)
		}
		for i, bundle := range bundles {
			if err := validate(bundle); err != nil {
				t.Errorf("bundle %d of %s: %v", i+1, file, err)
			}
		}
	}
	for _, file := range must(filepath.Glob(root + "/config/samples/*.yaml")) {
		check(file, filepath.Base(file) != "kustomization.yaml")
	}
	check(root+"/README.md", false)
	err := filepath.WalkDir(root+"/docs", func(file string, _ fs.DirEntry, err error) error {
		if filepath.Ext(file) == ".md" {
			check(file, filepath.Base(file) == "variables.md")
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestReference(t *testing.T) {
	text := referenceOf(currentAPIs())
	for _, want := range []string{
		"| `phases` | list of [object](#specphases), keyed by `name`, **required** | Phases are rolled out in order.",
		"| `historyLimit` | integer, default `10` |", "| 1 to 50 |", "| `Correct`, `Report` |", `^(https?\|oci)`,
		"- set exactly one of helm", "## `status.history[]`",
		"## `PlatformFleet.spec.stages[]`", "| `maxConcurrent` | integer or string |", "## `PlatformFleetMember.status`",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the reference lacks %q", want)
		}
	}
	headings := map[string]int{}
	for _, match := range regexp.MustCompile("(?m)^## `(.*)`$").FindAllStringSubmatch(text, -1) {
		headings[anchor(match[1])]++
	}
	for _, match := range regexp.MustCompile(`\]\(#(.*?)\)`).FindAllStringSubmatch(text, -1) {
		if headings[match[1]] != 1 {
			t.Errorf("%d headings answer to #%s", headings[match[1]], match[1])
		}
	}
}
