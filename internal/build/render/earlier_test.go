package render

import (
	"reflect"
	"testing"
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
