package source

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAKustomizationIsToldFromAManifestOfThatName(t *testing.T) {
	const flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}\n"
	for text, want := range map[string]bool{
		"":                    true,
		"resources: [a.yaml]": true,
		"resources: [":        true,
		"apiVersion: 'kustomize.config.k8s.io/v1beta1'":      true,
		"apiVersion: v1beta1\nkind: Kustomization":           true,
		`{"vars": [{"objref": {"apiVersion": "apps/v1"}}]}`:  true,
		`{"apiVersion": "kustomize.config.k8s.io/v1alpha1"}`: true,

		flux:                            false,
		"\ufeff" + flux:                 false,
		flux + "spec: {a: &a 1, b: *a}": false,
		"apiVersion: v1\nkind: List\n#" + strings.Repeat("x", 100<<10):         false,
		`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}`: false,
	} {
		folder := []File{{Name: "Kustomization.yml", Data: []byte(text)}}
		NewWithT(t).Expect(HasKustomization(folder, "")).To(Equal(want), "%.80q", text)
	}
}

func TestOnlyAFoldersOwnKustomizationCounts(t *testing.T) {
	files := []File{{Name: "a/b/kustomization.yaml"}, {Name: "a/my-kustomization.yaml"}}
	for dir, want := range map[string]bool{"": false, ".": false, "a": false, "a/b": true} {
		NewWithT(t).Expect(HasKustomization(files, dir)).To(Equal(want), dir)
	}
}
