package keep

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

var renderer *render.Renderer

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	renderer = render.NewRenderer()
	code := m.Run()
	renderer.Close()
	os.Exit(code)
}

var dbSecret = manifest.NewID(manifest.Secret, "demo", "db")

// installation is a chart, and the objects that its last render has left.
type installation struct {
	t       *testing.T
	files   []source.File
	objects map[manifest.ID]manifest.Fields
	// renders counts those of the last step.
	renders int
	result  Result
}

func install(t *testing.T, files []source.File, values string) *installation {
	t.Helper()
	i := &installation{t: t, files: files}
	i.step(values, Request{Continues: true})
	return i
}

func chartOf(templates map[string]string) []source.File {
	files := []source.File{{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n")}}
	for name, text := range templates {
		files = append(files, source.File{Name: "templates/" + name, Data: []byte(text)})
	}
	return files
}

// secretWith returns the template of the Secret db, whose keys follow.
func secretWith(prelude, keys string) string {
	return prelude + "\napiVersion: v1\nkind: Secret\nmetadata: {name: db}\n" + keys + "\n"
}

// podsWith returns the template of a Deployment, whose pods' annotations follow.
func podsWith(name, annotations string) string {
	return "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: " + name + "}\n" +
		"spec: {template: {metadata: {annotations: {" + annotations + "}}}}\n"
}

func identify(document manifest.Document) manifest.ID {
	id := manifest.IDOf(document.Fields)
	id.Namespace = "demo"
	return id
}

func (i *installation) live(_ string, id manifest.ID) (manifest.Fields, error) {
	return i.objects[id], nil
}

func (i *installation) lookup(_ context.Context, q render.Query) ([]byte, error) {
	object := i.objects[manifest.ID{Kind: q.Kind, Namespace: q.Namespace, Name: q.Name}]
	if object == nil {
		return nil, nil
	}
	return json.Marshal(object)
}

// try renders with what a request does not say filled in.
func (i *installation) try(values string, request Request) (Result, error) {
	i.renders = 0
	request.Input = render.Input{
		Files: i.files, Values: []byte(values), Lookup: i.lookup,
		Release:      render.Release{Name: "app", Namespace: "demo", Revision: 1},
		Capabilities: render.Capabilities{KubeVersion: "v1.34.3", APIVersions: []string{"v1", "apps/v1", "policy/v1"}},
	}
	if !request.Continues {
		request.Input.Release.Revision, request.Input.Release.IsUpgrade = 2, true
	}
	request.Render = func(in render.Input) (*render.Output, error) {
		i.renders++
		return renderer.Render(i.t.Context(), in)
	}
	if request.Identify = identify; request.Live == nil {
		request.Live = i.live
	}
	if request.Now.IsZero() {
		request.Now = time.Now()
	}
	return Render(request)
}

// step renders, takes the result for the cluster's objects, and returns the fields that have changed, as name/path.
func (i *installation) step(values string, request Request) (changed []string) {
	i.t.Helper()
	var err error
	if i.result, err = i.try(values, request); err != nil {
		i.t.Fatal(err)
	}
	before := i.texts()
	i.objects = map[manifest.ID]manifest.Fields{}
	for _, document := range i.result.Documents {
		i.objects[identify(document)] = document.Fields
	}
	after := i.texts()
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if after[name] != before[name] {
			changed = append(changed, name[:strings.LastIndex(name, " of ")])
		}
	}
	return changed
}

func (i *installation) upgrade(values string) []string {
	i.t.Helper()
	return i.step(values, Request{})
}

func (i *installation) texts() map[string]string {
	all := map[string]string{}
	for id, object := range i.objects {
		for _, f := range fieldsOf(id, object) {
			all[id.Name+f.path+" of "+id.Kind] = f.text
		}
	}
	return all
}

func (i *installation) key(name string) string { return KeysOf(i.objects[dbSecret])[name] }

func annotation(workload, name string) string {
	return workload + "/spec/template/metadata/annotations/" + name
}

func expectChanged(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("these fields changed: %q, want %q", got, want)
	}
}
