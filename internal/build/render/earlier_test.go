package render

import (
	"maps"
	"reflect"
	"strings"
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestARepeatedRenderTakesItsCRDsFromTheEarlierOne(t *testing.T) {
	f := printing(`{{ .Capabilities.APIVersions.Has "own.io/v1/W" }} {{ .Release.Revision }}`)
	f["crds/a.yaml"] = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: " +
		"{name: ws.own.io}, spec: {group: own.io, names: {kind: W}, versions: [{name: v1, served: true}]}}"
	f["crds/b.yaml"] = object("other")
	in := f.chart("")
	earlier := mustRender(t, shared, in)
	in.Release.Revision = 7
	alone := mustRender(t, shared, in)
	for range 2 {
		in.Earlier = earlier
		again := mustRender(t, shared, in)
		if !reflect.DeepEqual(again, alone) {
			t.Errorf("got %+v, want %+v", again, alone)
		}
		if reflect.ValueOf(again.Documents[0].Fields).Pointer() != reflect.ValueOf(earlier.Documents[0].Fields).Pointer() {
			t.Error("the CRD was read again")
		}
		earlier = again
	}
}

func TestKnownCRDsAreLeftOutOnlyWhileTheirFilesAreTheSame(t *testing.T) {
	const crd = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: " +
		"{name: ws.own.io}, spec: {group: own.io, names: {kind: W}, versions: [{name: v1, served: true}]}}"
	f := printing(`{{ .Capabilities.APIVersions.Has "own.io/v1/W" }}`)
	f["charts/sub/Chart.yaml"], f["charts/sub/crds/a.yaml"] = chartYAML("sub"), crd
	f["Chart.yaml"] = chartYAML("app") + "\ndependencies: [{name: sub, version: '*', condition: sub.enabled}]"
	first := mustRender(t, shared, f.chart(""))
	known, err := manifest.NewObject(first.Documents[0].Origin, first.Documents[0].Fields)
	if err != nil || first.CRDsDigest == "" {
		t.Fatalf("got %+v, %v", first, err)
	}
	with := func(name, text string) Input {
		edited := maps.Clone(f)
		edited[name] = text
		return edited.chart("")
	}
	foreign := f.chart("")
	foreign.Capabilities.ForeignCRDs = []string{"ws.own.io"}
	for name, c := range map[string]struct {
		in      Input
		leftOut bool
	}{
		"other values":         {f.chart(`{"a": 1}`), true},
		"another template":     {with("templates/more.yaml", object("more")), true},
		"a CRD of another's":   {foreign, true},
		"an edited CRD":        {with("charts/sub/crds/a.yaml", strings.Replace(crd, "name: v1", "name: v2", 1)), false},
		"one more file":        {with("crds/b.yaml", object("other")), false},
		"its sub-chart is off": {f.chart(`{"sub": {"enabled": false}}`), false},
	} {
		want := mustRender(t, shared, c.in).Documents
		if c.leftOut {
			want = want[1:]
		}
		c.in.Known = KnownCRDs{Digest: first.CRDsDigest, Objects: []*manifest.Object{known}}
		got := mustRender(t, shared, c.in)
		c.in.Earlier = got
		for _, output := range []*Output{got, mustRender(t, shared, c.in)} {
			if !reflect.DeepEqual(output.Documents, want) || (output.CRDsDigest == first.CRDsDigest) != c.leftOut {
				t.Errorf("%s: got %+v, want %+v", name, output, want)
			}
		}
	}
	if got := mustRender(t, shared, with("crds/b.yaml", object("other"))); got.CRDsDigest != "" {
		t.Error("a crds/ with another kind may be taken as known")
	}
}
