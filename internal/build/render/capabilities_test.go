package render

import (
	"maps"
	"testing"

	"github.com/platformbundle/operator/internal/model/release"
)

func TestAChartSeesItsCRDsAndThoseOfEnabledSubcharts(t *testing.T) {
	crd := func(group, versions string) string {
		return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: ws." + group +
			"}, spec: {group: " + group + ", names: {kind: W}, " + versions + "}}"
	}
	const v1 = "versions: [{name: v1, served: true}, {name: v2}]"
	f := printing(`{{ range list "own.io/v1/W" "own.io/v2" "old.io/v1" "sub.io/v1" "off.io/v1" "foreign.io/v1" }}` +
		`{{ $.Capabilities.APIVersions.Has . }} {{ end }}{{ .Capabilities.KubeVersion.Minor }}`)
	maps.Copy(f, files{
		"Chart.yaml":  chartYAML("app") + "dependencies: [{name: 'off', version: 1.x, condition: wanted}]",
		"crds/a.yaml": crd("own.io", v1), "crds/b.yaml": crd("old.io", "version: v1"),
		"crds/c.yaml":           crd("foreign.io", v1),
		"charts/sub/Chart.yaml": chartYAML("sub"), "charts/sub/crds/a.yaml": crd("sub.io", v1),
		"charts/off/Chart.yaml": chartYAML("'off'"), "charts/off/crds/a.yaml": crd("off.io", v1),
	})
	in := f.chart(`{"wanted": false}`)
	in.Capabilities.ForeignCRDs = []string{"ws.foreign.io"}
	out := mustRender(t, shared, in)
	out.Documents = out.Documents[len(out.Documents)-1:]
	expectText(t, out, "true false true true false false 34")
}

func TestWhatAChartAsksIsNoted(t *testing.T) {
	for template, want := range map[string]release.Answers{
		`{{ "a.io/v1" }}`: {},
		`{{ .Capabilities.APIVersions.Has (print "apps" "/v1") }}`:                {"apps/v1": true},
		`{{ (deepCopy .).Capabilities.APIVersions.Has "a.io/v1" }}`:               {"a.io/v1": false},
		`{{ tpl "{{ .Capabilities.APIVersions.Has \"a.io/v1\" }}" . }}`:           {"a.io/v1": false},
		`{{ has "a.io/v1/W" .Capabilities.APIVersions }}`:                         {"a.io/v1/W": false},
		`{{ range .Capabilities.APIVersions }}{{ hasPrefix "a.io/" . }}{{ end }}`: {"a.io/": false},
	} {
		got := mustRender(t, shared, printing(template).chart("")).APIs
		if got == nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %#v, want %v", template, got, want)
		}
	}
}
