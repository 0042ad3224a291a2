package render

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const webDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}
`

// overlayFiles is a tree whose overlay, in envs/prod, uses a path in most ways that kustomize has.
func overlayFiles() files {
	return files{
		"README.md":              "Read: [",
		"unused/Kustomization":   "resources: [https://example.test/a.yaml]\n",
		"base/kustomization.yml": "resources:\n- all of it.yaml\nconfigMapGenerator:\n- {name: settings, envs: [web.env]}\n",
		"base/all of it.yaml":    object("a") + object("ab") + "---\n" + webDeployment,
		"base/web.env":           "MODE=plain\nLEVEL=2\n",
		"common/replicas.yaml":   "- {op: replace, path: /spec/replicas, value: 3}\n",
		"extra/Kustomization":    "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nimages: [{name: web, newTag: v2}]\n",
		"envs/prod/sidecar.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n" +
			"spec: {template: {spec: {containers: [{name: side, image: side}]}}}\n",
		"envs/prod/suffix.yaml": "apiVersion: builtin\nkind: SuffixTransformer\nmetadata: {name: s}\nsuffix: -x\n" +
			"fieldSpecs: [{path: metadata/name}]\n",
		"envs/prod/kustomization.yaml": `namePrefix: prod-
resources: [../../base]
components: [../../extra]
transformers: [suffix.yaml]
patches:
- path: sidecar.yaml
- {path: ../../common/replicas.yaml, target: {kind: Deployment}}
`,
	}
}

func (f files) in(dir string) Input {
	in := f.input()
	in.Dir = dir
	return in
}

func TestAnOverlay(t *testing.T) {
	out := mustRender(t, shared, overlayFiles().in("envs/prod"))
	var got []string
	for _, d := range out.Documents {
		got = append(got, fmt.Sprint(manifest.Text(d.Fields, "metadata", "name"), " ", d.Origin))
		if annotations := manifest.Map(d.Fields, "metadata", "annotations"); annotations != nil {
			t.Errorf("%s has gained %v", d.Origin, annotations)
		}
	}
	settings := manifest.Text(out.Documents[3].Fields, "metadata", "name")
	want := []string{
		"prod-a-x base/all of it.yaml line 2", "prod-ab-x base/all of it.yaml line 6", "prod-web-x base/all of it.yaml line 10",
		settings + " base/kustomization.yml line 1",
	}
	if !reflect.DeepEqual(got, want) || out.IsChart || len(out.Warnings) > 0 {
		t.Errorf("got %q and %q", got, out.Warnings)
	}
	expectParts(t, settings, "prod-settings-x-")
	expectParts(t, fmt.Sprint(out.Documents[2].Fields), "replicas:3", "image:web:v2", "image:side", "name:"+settings)
	expectParts(t, fmt.Sprint(out.Documents[3].Fields), "LEVEL:2 MODE:plain")
}

func TestAKustomizationAtTheRoot(t *testing.T) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization", "Kustomization.YAML"} {
		f := files{
			name:     "resources: [a.yaml]\nbuildMetadata: [originAnnotations]",
			"a.yaml": object("a") + hookObject("name: cleanup", "pre-delete"), "b.yaml": object("b"),
		}
		out := mustRender(t, shared, f.input())
		expectObjects(t, out, "a")
		expectParts(t, fmt.Sprint(out.Documents[0].Fields, out.Warnings), "origin:path: a.yaml", "Job cleanup (a.yaml)")
	}
	expectObjects(t, mustRender(t, shared, files{"kustomization.yaml": "resources: []"}.input()), "")
}

func TestAFolderWithNoKustomization(t *testing.T) {
	f := files{"a/a.yaml": object("a"), "ab/b.yaml": object("b"), "kustomization.yaml": "resources: [ab/b.yaml]"}
	expectObjects(t, mustRender(t, shared, f.in("a")), "a")
}

func builtin(kind, fields string) string {
	return fmt.Sprintf("transformers: [%q]", "apiVersion: builtin\nkind: "+kind+"\nmetadata: {name: p}\n"+fields)
}

// pathFields holds a kustomization for each field that takes a path, with PATH in the path's place.
var pathFields = []string{
	"resources: ['PATH']", "bases: ['PATH']", "components: ['PATH']", "crds: ['PATH']", "configurations: ['PATH']",
	"generators: ['PATH']", "transformers: ['PATH']", "validators: ['PATH']", "openapi: {path: 'PATH'}",
	"patches: [{path: 'PATH'}]", "patchesJson6902: [{path: 'PATH', target: {name: a}}]", "patchesStrategicMerge: ['PATH']",
	"replacements: [{path: 'PATH'}]", "RESOURCES: ['PATH']",
	"configMapGenerator: [{name: a, files: ['key=PATH']}]", "configMapGenerator: [{name: a, envs: ['PATH']}]",
	"secretGenerator: [{name: a, env: 'PATH'}]",
	builtin("PatchTransformer", "path: 'PATH'"), builtin("PatchJson6902Transformer", "Path: 'PATH'"),
	builtin("PatchStrategicMergeTransformer", "paths: ['PATH']"), builtin("ValueAddTransformer", "targetFilePath: 'PATH'"),
	builtin("ReplacementTransformer", "replacements: [{path: 'PATH'}]"), builtin("SecretGenerator", "files: ['key=PATH']"),
}

// untouchedServer returns the host and port of a server that must not be called.
func untouchedServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was called") }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestPathsOutOfTheSourceAreRefused(t *testing.T) {
	host := untouchedServer(t)
	for path, want := range map[string]string{
		"http://me:" + secret + "@" + host + "/a.yaml?token=" + secret: `"http://` + host + `/a.yaml", which is remote`,
		"../../a.yaml": `"../../a.yaml", which is outside`, "../../source/a.yaml": "outside", "/source/a.yaml": "outside",
		"missing.yaml": "not in the source",
	} {
		for _, field := range pathFields {
			f := files{
				"kustomization.yaml": "resources: [base]", "a.yaml": object("a"),
				"base/kustomization.yaml": strings.ReplaceAll(field, "PATH", path),
			}
			_, err := shared.Render(t.Context(), f.input())
			expectInvalid(t, err, v1alpha1.ReasonSourceInvalid, "base/kustomization.yaml", want)
		}
	}
}

func TestWhichPathsAreRemote(t *testing.T) {
	for path, want := range map[string]bool{
		"https://example.test/a": true, "HTTP://example.test": true, "http:a": true, "ssh://example.test/a/b": true,
		"file:///a": true, "oci://example.test/a": true, "git::example.test/a": true, "git@example.test:a/b": true,
		"me@example.test/a/b": true, "GitHub.com/a/b?ref=v1": true, "github.com:a/b": true,
		"a.yaml": false, "../base": false, "admin@example.yaml": false, "vendor/github.com/a": false, "system:a.yaml": false,
	} {
		if remotePath.MatchString(path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestProgramsAreRefused(t *testing.T) {
	function := func(how string) string {
		return "apiVersion: example.test/v1\nkind: Stamp\nmetadata: {name: a, annotations: {config.kubernetes.io/function: '" + how + "'}}\n"
	}
	others := files{
		"exec.yaml": function("exec: {path: ./stamp}"), "fn/image.yaml": function("container: {image: stamp}"),
		"fn/kustomization.yaml": "resources: [image.yaml]",
	}
	for text, want := range map[string]string{
		"generators: [exec.yaml]":                            `exec.yaml configures the plugin "Stamp"`,
		"validators: [fn]":                                   `fn/image.yaml configures the plugin "Stamp"`,
		fmt.Sprintf("transformers: [%q]", function("")):      `in its transformers configures the plugin "Stamp"`,
		"helmCharts: [{name: a}]":                            "kustomization.yaml has helmCharts",
		"helmChartInflationGenerator: [{chartName: a}]":      "has helmCharts",
		builtin("HelmChartInflationGenerator", "name: demo"): "configures HelmChartInflationGenerator",
	} {
		f := maps.Clone(others)
		f["kustomization.yaml"] = text
		_, err := shared.Render(t.Context(), f.input())
		expectInvalid(t, err, v1alpha1.ReasonSourceInvalid, want, "refused")
	}
}

// A plugin's configuration can itself be patched, so its path is not known before kustomize runs.
func TestAPathThatOnlyTheBuildRevealsIsNotFetched(t *testing.T) {
	_, err := shared.Render(t.Context(), files{
		"kustomization.yaml": "transformers: [plugins]", "patch.yaml": object("a"),
		"plugins/p.yaml": "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: patch.yaml",
		"plugins/kustomization.yaml": "resources: [p.yaml]\npatches:\n- target: {name: p}\n" +
			"  patch: '[{\"op\": \"replace\", \"path\": \"/path\", \"value\": \"http://" + untouchedServer(t) + "/a\"}]'",
	}.input())
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "remote files are refused")
}

func TestKustomizeFailures(t *testing.T) {
	const password = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {password: " + secret + "}\n"
	others := files{
		"kustomization.yaml": "resources: [base]", "base/a.yaml": object("a"), "base/secret.yaml": password,
		"base/bad.yaml": object("a") + "b: c: " + secret, "base/page.yaml": "<!DOCTYPE html>\n<html>",
		"base/big.bin": "version https://git-lfs.github.com/spec/v1\n", "base/empty/notes": "",
		"base/nameless.yaml": "apiVersion: v1\nkind: Secret\nstringData: {password: " + secret + "}",
		"base/untyped.yaml":  "\nkind: A\nmetadata: {name: a}", "base/twice.yaml": password + "stringData: {}\n",
		"base/bad.env": secret + "\xff=1",
	}
	const failed, invalid, malformed = v1alpha1.ReasonRenderFailed, v1alpha1.ReasonSourceInvalid, v1alpha1.ReasonManifestInvalid
	for text, c := range map[string]struct {
		reason v1alpha1.Reason
		want   string
	}{
		"resources: [bad.yaml]":       {malformed, "base/bad.yaml line 5: malformed YAML"},
		"resources: [page.yaml]":      {malformed, "base/page.yaml line 1: this is an HTML page"},
		"resources: [untyped.yaml]":   {malformed, "base/untyped.yaml line 2: the object has no apiVersion"},
		"resources: [empty]":          {invalid, "a folder with no kustomization.yaml"},
		"resource: [a.yaml]":          {invalid, `base/kustomization.yaml: invalid Kustomization: unknown field "resource"`},
		"# nothing":                   {invalid, "base/kustomization.yaml has 0 documents"},
		"resources: [..]":             {failed, "cycle detected"},
		"resources: [a.yaml, a.yaml]": {failed, "base/kustomization.yaml: merging resources from 'a.yaml': may not add"},
		"resources: [nameless.yaml]":  {failed, "missing metadata.name"},
		"resources: [twice.yaml]":     {failed, "twice"},

		"configMapGenerator: [{name: a, files: [big.bin]}]":        {invalid, "base/big.bin is a Git LFS pointer"},
		"secretGenerator: [{name: a, literals: [" + secret + "]}]": {failed, "invalid literal source"},
		"secretGenerator: [{name: a, envs: [bad.env]}]":            {failed, "invalid utf8"},
		"patches: [{patch: 'password: [" + secret + "'}]":          {failed, "unable to parse"},
		"patches: [{path: secret.yaml}]":                           {failed, "no resource matches strategic merge patch"},
	} {
		t.Run(text, func(t *testing.T) {
			f := maps.Clone(others)
			f["base/kustomization.yaml"] = text
			_, err := shared.Render(t.Context(), f.input())
			t.Log(err)
			expectInvalid(t, err, c.reason, c.want)
		})
	}
}

func TestASchemaDoesNotOutliveItsKustomization(t *testing.T) {
	const widget = "apiVersion: example.test/v1\nkind: Widget\nmetadata: {name: a}\nparts: "
	plain := files{
		"kustomization.yaml": "resources: [a.yaml]\npatches: [{path: patch.yaml}]\n",
		"a.yaml":             widget + "[{name: old}]", "patch.yaml": widget + "[{name: new}]",
	}
	merging := maps.Clone(plain)
	merging["kustomization.yaml"] += "openapi: {path: schema.json}"
	merging["schema.json"] = `{"definitions": {"Widget": {
		"x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Widget"}],
		"properties": {"parts": {"type": "array", "items": {"type": "object"},
			"x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}}}}}`
	r := ownRenderer(t) // One render after another uses the same worker.
	for i, f := range []files{plain, merging, plain} {
		if parts := manifest.Maps(mustRender(t, r, f.input()).Documents[0].Fields, "parts"); len(parts) != 1+i%2 {
			t.Errorf("render %d has the parts %v", i+1, parts)
		}
	}
}
