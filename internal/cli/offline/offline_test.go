package offline

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func decode(t *testing.T, text string) []manifest.Document {
	t.Helper()
	documents, err := manifest.Decode("in.yaml", []byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return documents
}

func TestAKubeVersionIsReadAsPeopleWriteIt(t *testing.T) {
	g := NewWithT(t)
	for given, want := range map[string]string{"": "v" + DefaultKubeVersion + ".0", "1.19": "v1.19.0", "v1.34.3-eks-1": "v1.34.3-eks-1", "1.99": "v1.99.0"} {
		s, err := New(Options{KubeVersion: given})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(s.version).To(Equal(want))
		g.Expect(s.knowsAllFields).To(Equal(given != "1.99"))
	}
	for _, given := range []string{"1.18", "2.30", "1", "latest"} {
		g.Expect(New(Options{KubeVersion: given})).Error().To(MatchError(ContainSubstring("give 1.19 or later")), given)
	}
}

func TestAnAPIIsServedFromItsFirstVersionUntilItsRemoval(t *testing.T) {
	cronJobs := ContainElement(metav1.APIResource{Name: "cronjobs", Kind: "CronJob", Namespaced: true})
	for minor, want := range map[uint][]string{20: {"v1beta1"}, 21: {"v1", "v1beta1"}, 24: {"v1", "v1beta1"}, 25: {"v1"}} {
		var versions []string
		for groupVersion, resources := range builtInAPIs(minor) {
			if found, _ := cronJobs.Match(resources); found {
				versions = append(versions, groupVersion.Version)
			}
		}
		NewWithT(t).Expect(versions).To(ConsistOf(want), "1.%d", minor)
	}
}

func TestADeclaredKindGetsALikelyScope(t *testing.T) {
	g := NewWithT(t)
	served := builtInAPIs(34)
	for kind, namespaced := range map[string]bool{"Widget": true, "ClusterIssuer": false, "GatewayClass": false, "CSIDriver": false} {
		g.Expect(served.declare("storage.k8s.io/v9/" + kind)).To(Succeed())
		g.Expect(served[schema.GroupVersion{Group: "storage.k8s.io", Version: "v9"}]).To(
			ContainElement(And(HaveField("Kind", kind), HaveField("Namespaced", namespaced))))
	}
	for _, api := range []string{"", "example.com", "example.com/", "/v1/Widget", "a/b/c/d"} {
		g.Expect(served.declare(api)).To(MatchError(ContainSubstring("group/version/Kind")), api)
	}
}

func TestASecretIsStoredAsAServerWould(t *testing.T) {
	for given, want := range map[string]manifest.Fields{
		"stringData: {a: one}":                           {"a": "b25l"},
		"stringData: {a: one}, data: {a: dHdv, b: dHdv}": {"a": "b25l", "b": "dHdv"},
	} {
		document := decode(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, "+given+"}")[0]
		NewWithT(t).Expect(stored(document)).To(And(
			HaveKeyWithValue("data", want), Not(HaveKey("stringData")), HaveKeyWithValue("metadata", HaveKeyWithValue("namespace", "default"))))
		NewWithT(t).Expect(document.Fields).To(HaveKey("stringData"))
	}
}

func TestBadDataIsRefusedByItsKeyAndNotQuoted(t *testing.T) {
	for given, want := range map[string]string{
		"kind: Secret, data: {key: hunter2}":          "data.key is not base64: encode it",
		"kind: ConfigMap, binaryData: {key: hunter2}": "binaryData.key is not base64: encode it",
		"kind: Secret, stringData: {key: [hunter2]}":  "stringData.key is not a string: put its value in quotes",
	} {
		_, err := New(Options{Objects: decode(t, "{apiVersion: v1, metadata: {name: s}, "+given+"}")})
		NewWithT(t).Expect(err).To(
			MatchError(And(HavePrefix("in.yaml"), HaveSuffix(want), Not(ContainSubstring("hunter2")))))
	}
}

func TestUnknownFieldsAreFoundOnlyInKindsThatAreBuiltIn(t *testing.T) {
	for given, want := range map[string][]string{
		"apiVersion: apps/v1, kind: Deployment, spec: {replicas: 1}":                           nil,
		"apiVersion: apps/v1, kind: Deployment, spec: {replica: 1}":                            {"spec.replica"},
		"apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {name: a}": {"spec.name"},
		"apiVersion: example.com/v1, kind: Deployment, spec: {replica: 1}":                     nil,
	} {
		object := decode(t, "{metadata: {name: a}, "+given+"}")[0].Fields
		NewWithT(t).Expect(manifest.UnknownFields(object)).To(Equal(want), given)
	}
}

func TestAnOverlayReplacesOnlyItsOwnObjects(t *testing.T) {
	g := NewWithT(t)
	configMap := func(namespace, name, from string) string {
		return "---\n{apiVersion: v1, kind: ConfigMap, metadata: {namespace: " + namespace + ", name: " + name + "}, data: {from: " + from + "}}\n"
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"from": "cluster"}}`)
	}))
	defer server.Close()
	config, err := Overlay(&rest.Config{Host: server.URL}, decode(t, configMap("web", "a", "file")))
	g.Expect(err).NotTo(HaveOccurred())
	configMaps := dynamic.NewForConfigOrDie(config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"})
	for key, want := range map[[2]string]string{{"web", "a"}: "file", {"web", "b"}: "cluster", {"db", "a"}: "cluster"} {
		object, err := configMaps.Namespace(key[0]).Get(t.Context(), key[1], metav1.GetOptions{})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(manifest.Text(object.Object, "data", "from")).To(Equal(want), "%s", key)
	}
}

func TestObjectsAreReadAsFromAServer(t *testing.T) {
	g := NewWithT(t)
	c, err := New(Options{APIVersions: []string{"bare.test/v1"}, Objects: decode(t, `kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: web, labels: {team: a}}}
- {apiVersion: a.test/v1, kind: Mouse, metadata: {namespace: web, name: b, labels: {team: a}}}
- {apiVersion: a.test/v1, kind: Mouse, metadata: {namespace: web, name: a}}
- {apiVersion: a.test/v1, kind: Mouse, metadata: {namespace: db, name: c}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: mice.a.test}
  spec: {group: a.test, names: {kind: Mouse, plural: mice}, versions: [{name: v1, served: true}]}`)})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.APIVersions()).To(ContainElements("bare.test/v1", "a.test/v1", "a.test/v1/Mouse"))
	g.Expect(c.Namespace("web").Labels).To(HaveKeyWithValue("team", "a"))
	mice := c.Kind(schema.GroupKind{Group: "a.test", Kind: "Mouse"})
	g.Expect(mice.CRD).To(BeIdenticalTo(c.CRD("mice.a.test")))

	ref := func(namespace, name string) kube.Ref {
		return mice.Ref("v1", manifest.ID{Namespace: namespace, Name: name})
	}
	named := func(name string) OmegaMatcher { return HaveKeyWithValue("metadata", HaveKeyWithValue("name", name)) }
	g.Expect(c.Get(t.Context(), ref("web", "a"))).To(named("a"))
	g.Expect(c.Get(t.Context(), ref("db", "a"))).To(BeNil())
	g.Expect(c.Get(t.Context(), ref("db", "a/b"))).Error().To(MatchError(ContainSubstring("invalid name")))
	g.Expect(c.List(t.Context(), ref("", ""))).To(HaveExactElements(named("c"), named("a"), named("b")))
	inWeb := ref("web", "")
	g.Expect(c.List(t.Context(), inWeb)).To(HaveExactElements(named("a"), named("b")))
	inWeb.Selector = "team=a"
	g.Expect(c.List(t.Context(), inWeb)).To(HaveExactElements(named("b")))
}
