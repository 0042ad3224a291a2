package apiconvert

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/corpus"
)

func TestOnACurrentServer(t *testing.T) {
	g := NewWithT(t)
	plane, err := controlplane.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	c, err := client.New(plane.Config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	s := server{c}

	t.Run("accepts every fixture", func(t *testing.T) {
		all := fixtures(t)
		NewWithT(t).Expect(s.convertAndTry(t, all)).To(Equal(len(all)))
	})
	for file, removed := range map[string]int{
		"istio-1.14.6.yaml":                           2,
		"istio-1.4.10.yaml":                           35,
		"istio-operator-crd-v1beta1-1.4.10.yaml":      1,
		"selkies-pod-broker-crd-v1beta1-3a5c0bf.yaml": 2,
		"kapp-controller-v0.20.0-rc.1.yaml":           5,
		"capsule-tenant-crd-v0.0.5.yaml":              1,
	} {
		t.Run("accepts "+file, func(t *testing.T) {
			NewWithT(t).Expect(s.convertAndTry(t, read(t, corpus.Dir(t), "manifests", file))).To(Equal(removed))
		})
	}
	t.Run("keeps all that an old CRD kept", s.keepsUnknownFields)
}

type server struct{ client.Client }

func (s server) serves(kind schema.GroupVersionKind) bool {
	_, err := s.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err == nil
}

// convertAndTry sends each object that needs converting as a dry run, and returns their number.
func (s server) convertAndTry(t *testing.T, objects []manifest.Fields) (converted int) {
	for _, object := range objects {
		result, err := Convert(object, s.serves)
		if result.Converted {
			converted++
			err = s.apply(t, object, client.DryRunAll)
		}
		if err != nil {
			t.Errorf("%s: %v", manifest.IDOf(object), err)
		}
	}
	return converted
}

// apply normalises an object as the operator does, into the namespace default, and applies it.
func (s server) apply(t *testing.T, object manifest.Fields, options ...client.ApplyOption) error {
	u := &unstructured.Unstructured{Object: object}
	namespaced, err := s.IsObjectNamespaced(u)
	if err != nil {
		return err
	}
	u.SetNamespace("")
	if _, err := manifest.Normalize(manifest.Document{Fields: object}, manifest.Context{Namespace: "default", Namespaced: namespaced}); err != nil {
		return err
	}
	return s.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(u), append(options, client.FieldOwner("test"))...)
}

func (s server) keepsUnknownFields(t *testing.T) {
	g := NewWithT(t)
	crd := read(t, "testdata", "old", "schemas.yaml")[0]
	mustConvert(t, crd)
	g.Expect(s.apply(t, crd)).To(Succeed())

	const content = `
extra: {deep: [{er: 1}]}
spec:
  colour: [red]
  anything: null
  untyped: {size: 1, extra: {a: null}}
  list: [{a: {b: 1}}, [{c: 1}], 3]
  objects: [{name: a, extra: {b: 1}}]
  open: {a: {b: {c: 1}}}
  byName: {a: {extra: {b: 1}}}
  port: http
  textOrList: [{a: 1}]
  source: {path: /a, extra: 1}`
	try := func(content string) (manifest.Fields, error) {
		u := &unstructured.Unstructured{Object: object(t, "example.com/v1", "Loose", content)}
		u.SetNamespace("default")
		err := s.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("test"), client.DryRunAll)
		return manifest.Fields{"extra": u.Object["extra"], "spec": u.Object["spec"]}, err
	}
	g.Eventually(try, "1m", "100ms").WithArguments(content).Should(Equal(parse(t, content)))

	for _, refusedBefore := range []string{"{untyped: {size: big}}", "{source: {url: a, path: /a}}", "{port: true}"} {
		_, err := try("spec: " + refusedBefore)
		g.Expect(err).To(MatchError(ContainSubstring("spec.")), refusedBefore)
	}
}
