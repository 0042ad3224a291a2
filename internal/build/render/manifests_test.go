package render

import (
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestManifestFiles(t *testing.T) {
	in := files{"README.md": "Read: [", "LICENSE": "Text", "a.YML": object("a"), "b": object("b"), "c.v2": object("c")}.input()
	in.Values = []byte(`{"a": 1}`)
	out := mustRender(t, shared, in)
	expectObjects(t, out, "a b c")
	expectParts(t, strings.Join(out.Warnings, "\n"), "LICENSE, README.md", "values have no effect")

	in = files{"install.txt": object("lone")}.input()
	in.Values = []byte("{}")
	out = mustRender(t, shared, in)
	expectObjects(t, out, "lone")
	if out.IsChart || len(out.Warnings) > 0 {
		t.Errorf("got %+v", out)
	}
}

func TestHooksOutsideCharts(t *testing.T) {
	out := mustRender(t, shared, files{"all.yaml": hookObject("name: install", "pre-install") +
		hookObject("name: both", "post-upgrade,pre-delete") + hookObject("name: crd", "crd-install") +
		hookObject("name: cleanup", "pre-delete") + hookObject("generateName: test-", "test-success")}.input())
	expectObjects(t, out, "install both crd")
	expectParts(t, strings.Join(out.Warnings, "\n"), "Job cleanup (all.yaml), Job test- (all.yaml)")
}

func TestEveryMalformedFileIsReported(t *testing.T) {
	out, err := shared.Render(t.Context(), files{"a.yaml": "[", "b.yaml": object("b"), "c.yaml": "\nkind: C"}.input())
	expectInvalid(t, err, v1alpha1.ReasonManifestInvalid, "a.yaml line 1", "c.yaml line 2")
	if len(out.Documents) > 0 {
		t.Errorf("a failure has the documents %v", out.Documents)
	}
}

func TestAKustomizationAmongManifestsIsRefused(t *testing.T) {
	for _, f := range []files{
		{"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": object("a")},
		{"inline": "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization"},
	} {
		_, err := shared.Render(t.Context(), f.input())
		expectInvalid(t, err, v1alpha1.ReasonSourceInvalid, "is a kustomization among manifests")
	}
	const resource = "apiVersion: example.test/v1\nkind: Kustomization\nmetadata: {name: a}"
	expectObjects(t, mustRender(t, shared, files{"kustomization.yaml": resource}.input()), "a")
}
