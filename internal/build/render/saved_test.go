package render

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func inUTF16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

// waysToSave change any text. Those of YAML change only files that end in .yaml or .yml.
var waysToSave = map[string]func(string) string{
	"BOM":              func(text string) string { return "\uFEFF" + text },
	"UTF-16LE":         inUTF16(unicode.LittleEndian),
	"UTF-16BE":         inUTF16(unicode.BigEndian),
	"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
	"no final newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
	"YAML: empty documents": func(text string) string {
		return "---\n---\n# note\n--- # note\n" + text + "---\n# note\n---\n"
	},
	"YAML: end markers": func(text string) string { return strings.ReplaceAll(text, "\n---\n", "\n...\n") + "...\n" },
	"YAML: directive":   func(text string) string { return "%YAML 1.1\n---\n" + text },
}

func fieldsOf(out *Output) (all []manifest.Fields) {
	for _, document := range out.Documents {
		all = append(all, document.Fields)
	}
	return all
}

func TestFilesGiveTheSameObjectsHoweverSaved(t *testing.T) {
	chart := files{
		"Chart.yaml": chartYAML("app"), "values.yaml": "size: &s 2\ncopy: *s\ntext: |\n  é\n  b\n",
		"values.schema.json": `{"required": ["size"]}` + "\n", "crds/a.YAML": object("crd"),
		"templates/_h.tpl":     "{{ define \"h\" }}a\nb{{ end }}\n",
		"templates/a.yml":      object("a") + "values: {{ toJson .Values }}\nsum: {{ include \"h\" . | sha256sum }}\n" + object("b"),
		"charts/db/Chart.yaml": chartYAML("db"), "charts/db/values.yaml": "port: 1\n",
		"charts/db/templates/a.yaml": object("db") + "port: {{ .Values.port }}\ntext: |\n  last\n",
	}
	for dir, clean := range map[string]files{"": chart, "envs/prod": overlayFiles()} {
		want := fieldsOf(mustRender(t, shared, clean.in(dir)))
		for way, save := range waysToSave {
			t.Run(dir+" "+way, func(t *testing.T) {
				saved := maps.Clone(clean)
				for name, text := range clean {
					if !strings.HasPrefix(way, "YAML") || strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml") {
						saved[name] = save(text)
					}
				}
				if got := fieldsOf(mustRender(t, shared, saved.in(dir))); !reflect.DeepEqual(got, want) {
					t.Errorf("got %v\nwant %v", got, want)
				}
			})
		}
	}
}

func TestAKustomizationOfJSONListsAndAnchors(t *testing.T) {
	asJSON := func(name string) string {
		return "{\n\t\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"" + name + `"}, "text": "\ud83d\ude00\/"}`
	}
	out := mustRender(t, shared, files{
		"kustomization.yaml": `{"resources": ["stream.JSON", "list.yaml", "anchors.YML"],
			"patches": [{"path": "patch.json", "target": {"name": "c"}}],
			"configMapGenerator": [{"name": "raw", "files": ["raw.txt"], "options": {"disableNameSuffixHash": true}}]}`,
		"stream.JSON": asJSON("a") + asJSON("b"),
		"list.yaml":   "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}]",
		"anchors.YML": object("d") + "a: &a {k: v}\nb: {<<: *a}",
		"patch.json":  "[\n\t{\"op\": \"replace\", \"path\": \"/metadata/name\", \"value\": \"patched\"}\n]",
		"raw.txt":     "a\r\nb",
	}.input())
	expectObjects(t, out, "a b patched d raw")
	expectText(t, out, "😀/")
	if d := out.Documents; manifest.Text(d[3].Fields, "b", "k") != "v" || manifest.Text(d[4].Fields, "data", "raw.txt") != "a\r\nb" {
		t.Errorf("got %v", d[3:])
	}
}

func TestImpostorsInAChartAreNamed(t *testing.T) {
	const pointer, page = "version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "<html>\n<body>Not found"
	for _, name := range []string{"Chart.yaml", "values.yaml", "values.schema.json", "charts/db-1.0.0.tgz", "crds/a.yaml", "templates/a.yaml"} {
		for text, want := range map[string]string{pointer: "a Git LFS pointer", page: "an HTML page"} {
			reason := v1alpha1.ReasonRenderFailed
			if strings.HasSuffix(name, "/a.yaml") {
				reason = v1alpha1.ReasonManifestInvalid
			}
			_, err := shared.Render(t.Context(), files{name: text}.chart(""))
			expectInvalid(t, err, reason, name, want)
		}
	}
	out := mustRender(t, shared, files{"files/logo.png": pointer, "files/404.html": page}.chart(""))
	if want := []string{"the chart has Git LFS pointers in place of files: files/logo.png"}; !reflect.DeepEqual(out.Warnings, want) {
		t.Errorf("got %q", out.Warnings)
	}
}

func TestAPointerIsNotDeployed(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22e\nsize 12\n"
	using := func(data string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: rules}\ndata:\n  " + data + "\n"
	}
	for _, data := range []string{
		`a: {{ .Files.Get "rules.bin" | quote }}`,
		`a: {{ .Files.Get "rules.bin" | b64enc }}`,
		`a: {{ print "x" (.Files.Get "rules.bin") | b64enc }}`,
		`{{ (.Files.Glob "*.bin").AsSecrets }}`,
	} {
		for _, dir := range []string{"", "charts/db/"} {
			chart := files{dir + "rules.bin": pointer, dir + "templates/a.yaml": using(data)}
			chart["charts/db/Chart.yaml"] = "apiVersion: v2\nname: db\nversion: 1.0.0\n"
			_, err := shared.Render(t.Context(), chart.chart(""))
			expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "rules.bin", "Git LFS pointer", "ConfigMap")
		}
	}
	mustRender(t, shared, files{"rules.bin": pointer, "templates/a.yaml": using("a: size 12")}.chart(""))
}
