package apiconvert

import (
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// current is a cluster that serves the successors and nothing else.
func current(kind schema.GroupVersionKind) bool {
	return kind.Version == "v1" || kind.Version == "v2"
}

// fixtureFiles returns the names of the files in testdata/old.
func fixtureFiles(t *testing.T) []string {
	t.Helper()
	files, err := os.ReadDir(filepath.Join("testdata", "old"))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func fixtures(t *testing.T) []manifest.Fields {
	t.Helper()
	var all []manifest.Fields
	for _, file := range fixtureFiles(t) {
		all = append(all, read(t, "testdata", "old", file)...)
	}
	return all
}

func read(t *testing.T, path ...string) []manifest.Fields {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	documents, err := manifest.Decode(filepath.Join(path...), data)
	if err != nil {
		t.Fatal(err)
	}
	var objects []manifest.Fields
	for _, document := range documents {
		objects = append(objects, document.Fields)
	}
	return objects
}

func parse(t *testing.T, text string) manifest.Fields {
	t.Helper()
	mappings, err := manifest.DecodeMappings([]byte(text))
	if err != nil {
		t.Fatal(err.Problem)
	}
	return mappings[0]
}

// object returns an object named widgets.example.com, which suits every kind, with the given further fields.
func object(t *testing.T, apiVersion, kind, rest string) manifest.Fields {
	t.Helper()
	return parse(t, "apiVersion: "+apiVersion+"\nkind: "+kind+"\nmetadata: {name: widgets.example.com}\n"+rest)
}

// widgetCRD returns a v1beta1 CRD with the given further entries in its spec.
func widgetCRD(t *testing.T, spec string) manifest.Fields {
	t.Helper()
	return object(t, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition",
		"spec: {group: example.com, names: {plural: widgets, kind: Widget}, "+spec+"}")
}

func mustConvert(t *testing.T, object manifest.Fields) []string {
	t.Helper()
	result, err := Convert(object, current)
	if err != nil || !result.Converted {
		t.Fatalf("%s was not converted: %v", manifest.IDOf(object), err)
	}
	return result.Differences
}
