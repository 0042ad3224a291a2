package crd_test

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func parse(t *testing.T, format string, args ...any) manifest.Fields {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	if err != nil {
		t.Fatal(err)
	}
	fields, err := manifest.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return fields
}

// withSpec returns a CRD whose one version, v1, has the given schema for spec.
func withSpec(t *testing.T, spec string) manifest.Fields {
	t.Helper()
	return parse(t, `spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: %s}}}}]}`, spec)
}

func schemaOf(t *testing.T, spec string) *crd.Schema {
	t.Helper()
	schema := crd.SchemaOf(withSpec(t, spec), "v1")
	if schema == nil {
		t.Fatalf("not a structural schema: %s", spec)
	}
	return schema
}

func gadget(t *testing.T, spec string) manifest.Fields {
	t.Helper()
	return parse(t, `{apiVersion: example.com/v1, kind: Gadget, metadata: {name: one}, spec: %s}`, spec)
}
