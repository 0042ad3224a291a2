package customize

import (
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// secret stands for a value of an object, which no message may quote.
const secret = "hunter2"

func decode(t *testing.T, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Decode("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return documents
}

func deployment(container string) string {
	return "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: main, " +
		container + "}]}}}}\n"
}

func widget(spec string) string {
	return "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: w, namespace: other}, spec: {" + spec +
		"}}\n"
}
