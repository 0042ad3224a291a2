package render

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func annotated(annotations manifest.Fields) manifest.Fields {
	return manifest.Fields{"metadata": manifest.Fields{"annotations": annotations}}
}

func TestHookOf(t *testing.T) {
	byDefault := []string{"before-hook-creation"}
	for name, c := range map[string]struct {
		annotations manifest.Fields
		want        *Hook
	}{
		"an ordinary object": {manifest.Fields{hookWeightAnnotation: "1"}, nil},
		"defaults":           {manifest.Fields{hookAnnotation: "pre-install"}, &Hook{[]string{"pre-install"}, 0, byDefault}},
		"an odd weight": {
			manifest.Fields{hookAnnotation: "pre-delete", hookWeightAnnotation: "1.5"}, &Hook{[]string{"pre-delete"}, 0, byDefault}},
		"everything": {
			manifest.Fields{hookAnnotation: "Pre-Install, post-upgrade", hookWeightAnnotation: "-5", hookPolicyAnnotation: "hook-failed, hook-succeeded"},
			&Hook{[]string{"pre-install", "post-upgrade"}, -5, []string{"hook-failed", "hook-succeeded"}}},
	} {
		if got := HookOf(annotated(c.annotations)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestHookEventsIgnoreCaseAndSpace(t *testing.T) {
	for seed := range 100 {
		events := rapid.SliceOfN(rapid.SampledFrom(knownEvents), 1, 5).Example(seed)
		written := strings.ToUpper(strings.Join(events, rapid.StringMatching(`[ \n]*,[ \t]*`).Example(seed)))
		if got := HookOf(annotated(manifest.Fields{hookAnnotation: written})).Events; !slices.Equal(got, events) {
			t.Fatalf("got %q from %q", got, written)
		}
	}
}

func TestAChartKeepsTheHooksThatRun(t *testing.T) {
	out := mustRender(t, shared, files{"templates/a.yaml": hookObject("name: install", "pre-install") +
		hookObject("name: upgrade", "test, Post-Upgrade") + hookObject("name: rollback", "pre-rollback") +
		hookObject("name: delete", "post-delete") + hookObject("name: test", "test-success") +
		hookObject("name: mixed", "pre-install,crd-install")}.chart(""))
	expectObjects(t, out, "install upgrade rollback delete")
	expectParts(t, strings.Join(out.Warnings, "\n"), "Job mixed")
}

func TestGeneratedHookNames(t *testing.T) {
	hook := hookObject("generateName: migrate-", "pre-upgrade")
	long := hookObject("generateName: migrate-"+strings.Repeat("x", 80), "pre-upgrade")
	in := files{"templates/a.yaml": hook + hook + long, "templates/b.yaml": hook}.chart("")
	names := func() (names []string) {
		for _, document := range mustRender(t, shared, in).Documents {
			names = append(names, manifest.IDOf(document.Fields).Name)
		}
		return names
	}
	first := names()
	in.Release.Revision++
	if again := names(); !slices.Equal(first, again) {
		t.Errorf("got %q, and then %q", first, again)
	}
	in.Release.Name = "other"
	all := slices.Compact(slices.Sorted(slices.Values(append(first, names()...))))
	if len(all) != 8 || slices.ContainsFunc(all, func(name string) bool { return len(name) > 63 || !strings.HasPrefix(name, "migrate-") }) {
		t.Errorf("got %q from two releases", all)
	}
}

func TestInstallOrder(t *testing.T) {
	kinds := []string{"Namespace", "ServiceAccount", "ConfigMap", "RoleBinding", "Job", "Widget"}
	for i := range len(kinds) - 1 {
		if InstallOrder(kinds[i]) >= InstallOrder(kinds[i+1]) {
			t.Errorf("%s does not come before %s", kinds[i], kinds[i+1])
		}
	}
}

func TestFromCRDsDir(t *testing.T) {
	out := mustRender(t, shared, files{
		"crds/deep/a.yaml": object("own"), "templates/crds/a.yaml": object("template"),
		"charts/crds/Chart.yaml": chartYAML("crds"), "charts/crds/crds/a.yaml": object("sub"),
		"charts/crds/templates/a.yaml": object("sub-template"),
	}.chart(""))
	out.Documents = slices.DeleteFunc(out.Documents, func(d manifest.Document) bool { return !d.Origin.InCRDsDir() })
	expectObjects(t, out, "own sub")
}
