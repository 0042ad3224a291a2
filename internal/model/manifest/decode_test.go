package manifest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/corpus"
)

// yamlObject returns three lines of YAML.
func yamlObject(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func jsonObject(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

// namesAndLines returns "name@line" for each document.
func namesAndLines(documents []manifest.Document) string {
	var found []string
	for _, d := range documents {
		found = append(found, fmt.Sprintf("%s@%d", d.Fields["metadata"].(manifest.Fields)["name"], d.Origin.Line))
	}
	return strings.Join(found, " ")
}

func TestDecodeFindsEveryObject(t *testing.T) {
	a, b := yamlObject("a"), yamlObject("b")
	for name, c := range map[string]struct{ text, want string }{
		"nothing":            {"", ""},
		"empty documents":    {"---\n# note\n---\n\n---\nnull\n---\n{}\n---\n" + a + "---", "a@10"},
		"marker comments":    {a + "--- # note\n" + b + "---#note\n" + a, "a@1 b@5 a@9"},
		"end markers":        {a + "...\n" + b + "...\n---\n" + a + "...", "a@1 b@5 a@10"},
		"directive":          {"%YAML 1.2\n---\n" + a, "a@3"},
		"content on marker":  {a + "--- " + jsonObject("b"), "a@1 b@4"},
		"indented document":  {"  apiVersion: v1\n  kind: A\n  metadata: {name: a}\n", "a@1"},
		"concatenated files": {"\uFEFF" + a + "\uFEFF---\n\uFEFF" + b, "a@1 b@5"},
		"JSON stream":        {jsonObject("a") + jsonObject("b") + "\n\n" + jsonObject("c"), "a@1 b@1 c@3"},
		"JSON with comment":  {jsonObject("a") + " # note", "a@1"},
		"JSON surrogates":    {jsonObject(`\ud83d\ude00`), "😀@1"},
		"nested Lists": {
			"kind: List\nitems:\n- " + jsonObject("a") + "\n- {kind: List, items: [" + jsonObject("b") + "]}", "a@1 b@1"},
		"empty List":           {"apiVersion: v1\nkind: List\nitems:\n", ""},
		"typed List":           {"apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}}]", "a@1"},
		"kind that ends alike": {"apiVersion: x/v1\nkind: AllowList\nmetadata: {name: a}\nitems: [1]", "a@1"},
	} {
		t.Run(name, func(t *testing.T) {
			documents, err := manifest.Decode("f.yaml", []byte(c.text))
			if got := namesAndLines(documents); err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestDecodeHasKubernetesMeaning(t *testing.T) {
	documents, err := manifest.Decode("f.yaml", []byte(yamlObject("a")+`base: &base {tier: first, tier: second}
merged: {<<: *base}
data:
  8080: port
  day: 2030-01-02
  sign: =
  enabled: on
  numbers: [1, 1.10, 2.0, 0755, 9007199254740993]
  nested: |
    a: 1
    ---
    b: 2`))
	if err != nil || len(documents) != 1 {
		t.Fatalf("got %v, %v", documents, err)
	}
	for key, want := range map[string]manifest.Fields{
		"merged": {"tier": "second"},
		"data": {
			"8080": "port", "day": "2030-01-02", "sign": "=", "enabled": true, "nested": "a: 1\n---\nb: 2\n",
			"numbers": []any{int64(1), 1.1, int64(2), int64(0o755), int64(9007199254740993)},
		},
	} {
		if got := documents[0].Fields[key]; !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %#v, want %#v", key, got, want)
		}
	}
}

func TestDecodeErrors(t *testing.T) {
	first := yamlObject("a") + "---\n" // what follows starts on line 5
	longAliases := "a: &a " + strings.Repeat("x", 10_000) + "\nb: [" + strings.Repeat("*a,", 500) + "]"
	nestedAliases := "a0: &a0 [x]\n"
	for i := 1; i < 10; i++ {
		nestedAliases += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for name, c := range map[string]struct {
		text string
		line int
		want string
	}{
		"tab":                {first + "a:\n\tb: hunter2", 6, "a tab in the indentation"},
		"code fence":         {"```yaml\n" + first, 1, "Markdown"},
		"no-break space":     {first + "a:\u00a0hunter2\nb: 1", 5, "no-break space"},
		"comment in JSON":    {"// hunter2\n{\n\"a\": 1}", 1, "a // comment"},
		"first line":         {first + "a: b: hunter2", 5, "mapping values are not allowed"},
		"indentation":        {first + "a:\n    b: 1\n  c: hunter2\nd: 1", 7, "did not find expected key"},
		"open quote":         {first + "a: 1\nb: 'hunter2", 6, "unexpected end"},
		"text after a node":  {first + "  a: 1\nb: hunter2\nc: 1", 6, "malformed YAML"},
		"first of two":       {first + "a: [\n---\nb: [", 5, "malformed YAML"},
		"unknown alias":      {first + "a: 1\nb: *hunter2", 6, "names no anchor"},
		"wrong tag":          {first + "a: !!int hunter2", 5, "tags"},
		"placeholder":        {first + "a: {{ hunter2 }}", 5, "placeholder"},
		"null key":           {first + "~: hunter2", 5, "not text"},
		"colliding keys":     {first + "1: a\n'1': hunter2", 5, "same key"},
		"infinity":           {first + "a: .inf", 5, "not finite"},
		"long aliases":       {first + longAliases, 5, "aliases expand"},
		"nested aliases":     {first + nestedAliases, 5, "aliases expand"},
		"control character":  {first + "a: 1\nb: \x01", 6, "control character"},
		"Latin-1":            {first + "a: 1\nb: \xe9", 6, "UTF-8"},
		"second JSON object": {jsonObject("a") + "\n{\n\"a\": 1\n\"b\": \"hunter2\"\n}", 4, "malformed JSON"},
		"scalar":             {first + "hunter2", 5, "found text"},
		"array":              {"[" + jsonObject("a") + "]", 1, "found a list"},
		"no apiVersion":      {first + "# note\nkind: A", 6, "no apiVersion"},
		"numeric kind":       {"apiVersion: v1\nkind: 1", 1, "kind is a number"},
		"no name":            {"apiVersion: v1\nkind: A", 1, "no metadata.name"},
		"boolean name":       {yamlObject("no"), 1, "metadata.name is a boolean"},
		"generateName":       {"apiVersion: v1\nkind: A\nmetadata: {generateName: a-}", 1, "generateName"},
		"bad List item":      {"kind: List\nitems: [" + jsonObject("a") + ", {kind: A}]", 1, "item 2"},
		"bad List":           {"kind: List\nitems: {a: 1}", 1, "items are a mapping"},
		"HTML":               {"\n<!DOCTYPE html>\n<html lang=en>", 1, "HTML page"},
		"Git LFS":            {"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", 1, "Git LFS"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := manifest.Decode("f.yaml", []byte(c.text))
			f, ok := errors.AsType[*fault.Fault](err)
			if !ok || f.Class != fault.Invalid || f.Reason != v1alpha1.ReasonManifestInvalid {
				t.Fatalf("got %#v", err)
			}
			place := fmt.Sprintf("f.yaml line %d: ", c.line)
			if !strings.HasPrefix(f.Message, place) || !strings.Contains(f.Message, c.want) || strings.Contains(f.Message, "hunter2") {
				t.Errorf("got %q, want %q and %q and no value", f.Message, place, c.want)
			}
		})
	}
}

func TestDecodeTemplateOutputSplitsAsHelmDoes(t *testing.T) {
	text := "\n  ---\n  " + yamlObject("a") + "---" + yamlObject("b") + "text: |+\n  kept\n\n  \n"
	documents, err := manifest.Decoder{TemplateOutput: true}.Decode("t.yaml", []byte(text))
	if err != nil || namesAndLines(documents) != "a@3 b@6" || documents[1].Fields["text"] != "kept\n" {
		t.Errorf("got %v, %v", documents, err)
	}
}

func TestDecodeLeavesItsInputAlone(t *testing.T) {
	buffer := []byte(strings.TrimSpace(yamlObject("a")) + "  tail")
	before := slices.Clone(buffer)
	if _, err := (manifest.Decoder{TemplateOutput: true}).Decode("f", buffer[:len(buffer)-4]); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(buffer, before) {
		t.Errorf("the buffer became %q", buffer)
	}
}

func BenchmarkDecodePrometheusCRDs(b *testing.B) {
	data, err := os.ReadFile(filepath.Join(corpus.Dir(b), "manifests", "prometheus-operator-crds-full-v0.93.0.yaml"))
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := manifest.Decode("crds.yaml", data); err != nil {
			b.Fatal(err)
		}
	}
}
