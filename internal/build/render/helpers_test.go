package render

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// secret stands for a value that no error may quote.
const secret = "hunter2"

// shared is the Renderer of the tests that leave its workers alone.
var shared *Renderer

func TestMain(m *testing.M) {
	ServeIfWorker()
	shared = NewRenderer()
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

type files map[string]string

func (f files) input() Input {
	in := Input{
		Release:      Release{Name: "web", Namespace: "demo", Revision: 1},
		Capabilities: Capabilities{KubeVersion: "v1.34.3-eks-1", APIVersions: []string{"v1", "apps/v1", "policy/v1"}},
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		in.Files = append(in.Files, source.File{Name: name, Data: []byte(f[name])})
	}
	return in
}

// chart returns the input of a chart, which is named app unless it has its own Chart.yaml.
func (f files) chart(values string) Input {
	all := files{"Chart.yaml": chartYAML("app")}
	maps.Copy(all, f)
	in := all.input()
	in.Values = []byte(values)
	return in
}

func chartYAML(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.2.3\n" }

func object(name string) string {
	return "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

func hookObject(identity, events string) string {
	return fmt.Sprintf("---\napiVersion: batch/v1\nkind: Job\nmetadata: {%s, annotations: {helm.sh/hook: %q}}\n", identity, events)
}

// printing returns the files of a chart whose one object holds the output of a template.
func printing(template string) files {
	return files{"templates/a.yaml": object("a") + "text: |-\n  " + template + "\n"}
}

func mustRender(t *testing.T, r *Renderer, in Input) *Output {
	t.Helper()
	out, err := r.Render(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func expectText(t *testing.T, out *Output, want string) {
	t.Helper()
	if got := out.Documents[0].Fields["text"]; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func expectObjects(t *testing.T, out *Output, want string) {
	t.Helper()
	var names []string
	for _, document := range out.Documents {
		names = append(names, document.Fields["metadata"].(manifest.Fields)["name"].(string))
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("got the objects %q, want %q", got, want)
	}
}

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func expectInvalid(t *testing.T, err error, reason v1alpha1.Reason, parts ...string) {
	t.Helper()
	f, ok := errors.AsType[*fault.Fault](err)
	if !ok || f.Class != fault.Invalid || f.Reason != reason || strings.Contains(f.Message, secret) {
		t.Fatalf("got %#v, want an Invalid %s without the secret", err, reason)
	}
	expectParts(t, f.Message, parts...)
}
