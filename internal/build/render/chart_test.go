package render

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func TestWhatTemplatesSee(t *testing.T) {
	f := printing(`{{ with .Release }}{{ .Name }} {{ .Namespace }} {{ .Service }} {{ .Revision }} {{ .IsInstall }} {{ .IsUpgrade }}{{ end }}` +
		` {{ with .Capabilities }}{{ .KubeVersion.Version }} {{ .KubeVersion.Minor }} {{ .APIVersions.Has "apps/v1" }} {{ .APIVersions.Has "batch/v1" }}{{ end }}` +
		` {{ toJson .Values }} {{ kindOf .Values.count }} [{{ getHostByName "localhost" }}]`)
	f["Chart.yaml"] = chartYAML("app") + "kubeVersion: '>=1.30.0'"
	f["values.yaml"] = "{kept: 1, dropped: 2, count: 0}"
	in := f.chart(`{"dropped": null, "count": 3}`)
	out := mustRender(t, shared, in)
	const rest = ` v1.34.3-eks-1 34 true false {"count":3,"kept":1} float64 []`
	expectText(t, out, "web demo Helm 1 true false"+rest)
	if !out.IsChart || out.ChartName != "app" || out.ChartVersion != "1.2.3" || out.UsedLookup || out.Documents[0].Origin.File != "app/templates/a.yaml" {
		t.Errorf("got %+v", out)
	}
	in.Release.Revision, in.Release.IsUpgrade = 2, true
	expectText(t, mustRender(t, shared, in), "web demo Helm 2 false true"+rest)
}

func TestChartContentsAndOrder(t *testing.T) {
	in := files{
		"Chart.yaml": chartYAML("app") + `dependencies:
- {name: sub, version: 1.x, alias: one}
- {name: sub, version: 1.x, alias: two}
- {name: extra, version: 1.x, condition: extra.enabled}`,
		"templates/b.yaml":              "\uFEFF" + object("b2") + object("b1"),
		"templates/a.yaml":              "---\n{{- if true -}}\napiVersion: v1\nkind: A\nmetadata: {name: a}\n{{- end }}",
		"templates/empty.yaml":          "# nothing",
		"templates/NOTES.txt":           "Thanks: [",
		"templates/test.yaml":           hookObject("generateName: test-", "test"),
		"templates/old.yaml":            hookObject("name: old", "crd-install"),
		"crds/a.YML":                    hookObject("name: crd", "pre-install"),
		"crds/README.md":                "Read: [",
		"charts/sub/Chart.yaml":         chartYAML("sub"),
		"charts/sub/crds/a.yaml":        object("sub-crd"),
		"charts/sub/templates/a.yaml":   object("{{ .Chart.Name }}"),
		"charts/extra/Chart.yaml":       chartYAML("extra"),
		"charts/extra/crds/a.yaml":      object("extra-crd"),
		"charts/extra/templates/a.yaml": object("extra"),
	}.chart(`{"extra": {"enabled": false}}`)
	for range 5 {
		out := mustRender(t, shared, in)
		expectObjects(t, out, "crd sub-crd one two a b2 b1")
		if len(out.Warnings) != 1 || !strings.Contains(out.Warnings[0], "Job old") {
			t.Errorf("got the warnings %q", out.Warnings)
		}
	}
}

func TestChartFailures(t *testing.T) {
	helper := printing(`{{ include "h" . }}`)
	helper["templates/_h.tpl"] = "{{ define \"h\" }}\n{{ .Values.no.such }}{{ end }}"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"syntax":      {printing(`{{ if }}`), "app/templates/a.yaml line 6: missing value for if"},
		"required":    {printing(`{{ required "set the host" .Values.host }}`), "app/templates/a.yaml line 6: set the host"},
		"helper":      {helper, "a.yaml line 6, in app/templates/_h.tpl line 2: at <.Values.no.such>: nil pointer"},
		"environment": {printing(`{{ env "HOME" }}`), `function "env" not defined`},
		"value":       {printing(`{{ fail (cat "bad" .Values.password (b64enc .Values.password)) }}`), "bad [value] [value]"},
		"tpl":         {printing(`{{ tpl (cat (upper .Values.password) "{{ .a.b.c }}") . }}`), "a.yaml line 6: at <.a.b.c>"},
		"include":     {printing(`{{ define "r" }}{{ include "r" . }}{{ end }}{{ include "r" . }}`), "nested reference"},
		"metadata":    {files{"Chart.yaml": "name: app"}, "version is required"},
		"library":     {files{"Chart.yaml": chartYAML("app") + "type: library"}, "is a library"},
		"kubeVersion": {files{"Chart.yaml": chartYAML("app") + "kubeVersion: <1.30.0-0"}, "needs Kubernetes <1.30.0-0"},
		"dependency":  {files{"Chart.yaml": chartYAML("app") + "dependencies: [{name: db}]"}, "dependencies db"},
		"bad schema":  {files{"values.schema.json": `{"type": 1}`}, "not a valid JSON Schema"},
		"schema": {
			files{"values.schema.json": `{"required": ["host"], "properties": {"password": {"pattern": "^x", "format": "ipv4"}}}`},
			"values.password: must match ^x; values: missing property 'host'"},
		"sub-chart schema": {
			files{
				"charts/db/Chart.yaml": chartYAML("db"), "charts/db/values.yaml": "port: x",
				"charts/db/values.schema.json": `{"properties": {"port": {"type": "integer"}}}`,
			},
			"values.db.port: got string, want integer"},
	} {
		t.Run(name, func(t *testing.T) {
			out, err := shared.Render(t.Context(), c.files.chart(`{"password": "`+secret+`"}`))
			expectInvalid(t, err, v1alpha1.ReasonRenderFailed, c.want)
			if out == nil || !out.IsChart || len(err.Error()) > 600 || strings.Contains(err.Error(), strings.ToUpper(secret)) {
				t.Errorf("got %+v, %v", out, err)
			}
		})
	}
}

func TestMalformedTemplateOutput(t *testing.T) {
	_, err := shared.Render(t.Context(), files{"templates/a.yaml": object("a") + "b: c: d"}.chart(""))
	expectInvalid(t, err, v1alpha1.ReasonManifestInvalid, "app/templates/a.yaml line 5 of the template's output")
}

func TestSchemaReferencesStayInTheSchema(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the URL was fetched") }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(file, []byte("false"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, schema := range []string{`{"$ref": "` + server.URL + `"}`, `{"$schema": "` + server.URL + `"}`, `{"$ref": "file://` + file + `"}`} {
		mustRender(t, shared, files{"values.schema.json": schema}.chart(""))
	}
	const inner = `{"$schema": "http://json-schema.org/schema#", "$ref": "#/$defs/a", "$defs": {"a": {"required": ["a"]}}}`
	_, err := shared.Render(t.Context(), files{"values.schema.json": inner}.chart(""))
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "missing property 'a'")
}

func TestLookup(t *testing.T) {
	in := printing(`{{ (lookup "v1" "Service" "demo" "a").port | kindOf }} {{ lookup "v1" "Service" "demo" "gone" | len }}` +
		` {{ range (lookup "v1" "Node" "" "").items }}{{ .name }}{{ end }}`).chart("")
	var asked []Query
	in.Lookup = func(_ context.Context, q Query) ([]byte, error) {
		asked = append(asked, q)
		return map[string][]byte{"a": []byte(`{"port": 80}`), "": []byte(`{"items": [{"name": "n1"}]}`)}[q.Name], nil
	}
	out := mustRender(t, shared, in)
	expectText(t, out, "int64 0 n1")
	want := []Query{{"v1", "Service", "demo", "a"}, {"v1", "Service", "demo", "gone"}, {"v1", "Node", "", ""}}
	if !out.UsedLookup || !slices.Equal(asked, want) {
		t.Errorf("asked %v; got %+v", asked, out)
	}
	expectText(t, mustRender(t, shared, printing(`{{ lookup "v1" "Node" "" "" | len }}`).chart("")), "0")
}

func TestALookupErrorKeepsItsClass(t *testing.T) {
	in := printing(`{{ lookup "v1" "Secret" "demo" "a" }}`).chart("")
	in.Lookup = func(context.Context, Query) ([]byte, error) {
		return nil, fault.Blockedf(v1alpha1.ReasonReferenceMissing, "forbidden")
	}
	out, err := shared.Render(t.Context(), in)
	if err == nil || !out.UsedLookup {
		t.Fatalf("got %+v, %v", out, err)
	}
	if f := fault.From(err); f.Class != fault.Blocked || f.Reason != v1alpha1.ReasonReferenceMissing {
		t.Errorf("got %#v", f)
	}
}

func TestAnEscapedValueStaysOutOfErrors(t *testing.T) {
	in := printing(`{{ fail (cat "bad" (toJson .Values.password) (urlquery .Values.password)) }}`).chart(`{"password": "a&b<c d"}`)
	_, err := shared.Render(t.Context(), in)
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, `bad "[value]" [value]`)
}

func TestALookedUpSecretStaysOutOfErrors(t *testing.T) {
	in := printing(`{{ $key := (lookup "v1" "Secret" "demo" "a").data.key }}{{ fail (cat $key (b64dec $key)) }}`).chart("")
	in.Lookup = func(context.Context, Query) ([]byte, error) {
		return fmt.Appendf(nil, `{"data": {"key": %q}}`, base64.StdEncoding.EncodeToString([]byte(secret))), nil
	}
	out, err := shared.Render(t.Context(), in)
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "[value] [value]")
	if !out.UsedLookup {
		t.Error("UsedLookup is not set")
	}
}
