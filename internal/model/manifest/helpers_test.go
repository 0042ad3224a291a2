package manifest_test

import (
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// The beginnings of test objects, in flow-style YAML.
const (
	aConfigMap  = "apiVersion: v1, kind: ConfigMap, "
	aSecret     = "apiVersion: v1, kind: Secret, "
	aPod        = "apiVersion: v1, kind: Pod, "
	aWidget     = "apiVersion: example.com/v1, kind: Widget, "
	aRole       = "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, "
	aCRD        = "apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "
	anAPI       = "apiVersion: apiregistration.k8s.io/v1, kind: APIService, "
	aValidation = "apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, "
	named       = "metadata: {name: x}, "
)

// flow reads the entries of a flow-style YAML mapping.
func flow(t *testing.T, entries string) manifest.Fields {
	t.Helper()
	mappings, err := manifest.DecodeMappings([]byte("{" + entries + "}"))
	if err != nil {
		t.Fatalf("%s: %v", entries, err)
	}
	return mappings[0]
}

func frozen(t *testing.T, entries string) *manifest.Object {
	t.Helper()
	object, err := manifest.NewObject(manifest.Origin{}, flow(t, entries))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func normalized(fields manifest.Fields, context manifest.Context) (*manifest.Object, error) {
	return manifest.Normalize(manifest.Document{Fields: fields}, context)
}
