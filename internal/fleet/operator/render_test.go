package operator

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/corpus"
)

var renderer *render.Renderer

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	renderer = render.NewRenderer()
	defer renderer.Close()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func valuesOf(text string) *runtime.RawExtension {
	return &runtime.RawExtension{Raw: must(yaml.YAMLToJSON([]byte(text)))}
}

func TestMembersGetTheHubsImage(t *testing.T) {
	pin := "sha256:" + strings.Repeat("a", 64)
	pinned := "example.com:5000/operator:v2@" + pin
	for _, c := range []struct{ hub, values, image, version string }{
		{"", "", "platformbundle-operator:v2.0.0_1", "v2.0.0+1"},
		{pinned, "{}", pinned, "v2.0.0+1"},
		{pinned, "image: {repository: mirror.example.com/operator}", "mirror.example.com/operator:v2@" + pin, "v2.0.0+1"},
		{pinned, "image: {tag: v3}", "example.com:5000/operator:v3", "v3"},
		{"example.com:5000/operator", "image: {pullPolicy: Never}", "example.com:5000/operator:v2.0.0_1", "v2.0.0+1"},
	} {
		g := NewWithT(t)
		install := must(Render(t.Context(), renderer, Hub{Version: "v2.0.0+1", Image: c.hub}, valuesOf(c.values)))
		deployment := must(manifest.Parse(install.Objects[len(install.Objects)-1]))
		g.Expect(manifest.Maps(manifest.PodTemplate(deployment), "spec", "containers")).
			To(ConsistOf(HaveKeyWithValue("image", c.image)), "%+v", c)
		g.Expect(install.Version).To(Equal(c.version))
	}
}

func TestRenderIsDeterministicAndGuardsBundlesFirst(t *testing.T) {
	g, hub := NewWithT(t), Hub{Version: "v1"}
	install := must(Render(t.Context(), renderer, hub, nil))
	g.Expect(Render(t.Context(), renderer, hub, valuesOf("{}"))).To(Equal(install))
	g.Expect(manifest.IDOf(must(manifest.Parse(install.Objects[0]))).Group).To(Equal(manifest.AdmissionGroup))
	g.Expect(install.Objects).NotTo(ContainElement(ContainSubstring(`managed-by":"Helm`)))
}

func TestBadValuesAreBadInputWithTheirPath(t *testing.T) {
	for values, want := range map[string]string{
		"[a]":                                "write them as a map",
		"image: example.com/operator":        "image: write it as",
		"replicas: 2":                        "'replicas'",
		"log: {level: hunter2}":              "values.log.level",
		"rbac: {impersonateNamespaces: [a]}": "set rbac.clusterAdmin to false",
		"tolerations: [{operatr: Exists}]":   "tolerations[0].operatr",
		"extraEnv: [{name: A, value: 1}]":    `env[name="A"].value`,
	} {
		g := NewWithT(t)
		_, err := Render(t.Context(), renderer, Hub{Version: "v1"}, valuesOf(values))
		g.Expect(err).To(MatchError(And(HavePrefix("spec.operator.values: "), ContainSubstring(want))), values)
		g.Expect(err.Error()).NotTo(ContainSubstring("hunter2"))
		g.Expect(fault.From(err).Class).To(Equal(fault.Invalid))
	}
}

func TestRightsNameEveryObjectOfTheChart(t *testing.T) {
	file := filepath.Join(corpus.RepoRoot(), "hack", "dist", "testdata", "every-value.yaml")
	all := must(manifest.Parse(valuesOf(string(must(os.ReadFile(file)))).Raw))
	for _, turnsOff := range []string{"podDisruptionBudget", "crds", "admissionPolicy", "affinity"} {
		delete(all, turnsOff)
	}
	delete(manifest.Map(all, "metrics"), "enabled")
	delete(manifest.Map(all, "sourceMirrors"), "existingSecret")

	refs := []ref{recordRef}
	for _, data := range must(Render(t.Context(), renderer, Hub{}, valuesOf(string(must(yaml.Marshal(all)))))).Objects {
		refs = append(refs, refOf(must(manifest.Parse(data))))
	}
	for _, r := range refs {
		resource, _ := meta.UnsafeGuessKindToResource(r.blank().GroupVersionKind())
		NewWithT(t).Expect(Rights()).To(ContainElement(SatisfyAll(
			HaveField("APIGroups", ContainElement(resource.Group)),
			HaveField("Resources", ContainElement(resource.Resource)), HaveField("ResourceNames", ContainElement(r.Name)),
		)), "%s", r.id())
	}
}
