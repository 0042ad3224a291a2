package helmrelease

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
)

var shared *controlplane.ControlPlane

func TestMain(m *testing.M) {
	controlplane.Share(m, &shared)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const namespace = "default"

// rig plays the engine and other writers.
type rig struct {
	*WithT
	t       *testing.T
	cluster *kube.Cluster
	client  *dynamic.DynamicClient
	// name is the test's own, and takes the place of NAME in its objects.
	name string
}

func newRig(t *testing.T) *rig {
	config := rest.CopyConfig(shared.Config)
	config.WarningHandler = rest.NoWarnings{}
	return &rig{
		WithT: NewWithT(t), t: t, name: "t" + digest.Short([]byte(t.Name()))[:10],
		cluster: must(kube.New(t.Context(), config, func(string) {})), client: dynamic.NewForConfigOrDie(config),
	}
}

// object reads the inside of a YAML flow mapping, and names it if it has no name.
func (r *rig) object(text string) manifest.Fields {
	object := &unstructured.Unstructured{Object: must(manifest.Parse(r.toJSON(text)))}
	if object.GetName() == "" {
		object.SetName(r.name)
	}
	return object.Object
}

func (r *rig) toJSON(text string) []byte {
	return must(yaml.YAMLToJSON([]byte("{" + strings.ReplaceAll(text, "NAME", r.name) + "}")))
}

func refOf(object manifest.Fields) kube.Ref {
	id := manifest.IDOf(object)
	ref := kube.Ref{Name: id.Name}
	ref.Resource, _ = meta.UnsafeGuessKindToResource(manifest.KindOf(object))
	if !slices.Contains([]string{manifest.CRD.Kind, manifest.ValidatingWebhooks.Kind, manifest.ClusterRole.Kind, manifest.Volume.Kind}, id.Kind) {
		ref.Namespace = namespace
	}
	return ref
}

func (r *rig) resource(object manifest.Fields) dynamic.ResourceInterface {
	ref := refOf(object)
	return r.client.Resource(ref.Resource).Namespace(ref.Namespace)
}

func (r *rig) get(object manifest.Fields) manifest.Fields {
	return must(r.cluster.Get(r.t.Context(), refOf(object)))
}

func (r *rig) create(manager string, object manifest.Fields) {
	must(r.resource(object).Create(r.t.Context(), &unstructured.Unstructured{Object: object},
		metav1.CreateOptions{FieldManager: manager}))
}

func (r *rig) apply(manager string, object manifest.Fields) {
	r.t.Helper()
	_, _, err := r.cluster.Apply(r.t.Context(), refOf(object),
		kube.Applied{Body: must(json.Marshal(object)), Manager: manager})
	r.Expect(err).NotTo(HaveOccurred())
}

func (r *rig) patch(manager string, object manifest.Fields, patch string, subresource ...string) {
	must(r.resource(object).Patch(r.t.Context(), refOf(object).Name, types.StrategicMergePatchType, r.toJSON(patch),
		metav1.PatchOptions{FieldManager: manager}, subresource...))
}

// adopt inherits and applies, and returns the live object.
func (r *rig) adopt(object manifest.Fields) manifest.Fields {
	r.t.Helper()
	r.Eventually(func() error { // The server's own controllers write to a new CRD.
		_, err := r.cluster.Patch(r.t.Context(), refOf(object), types.JSONPatchType, Inherit(r.get(object), object))
		return err
	}, "1m").Should(Succeed())
	r.Expect(Inherit(r.get(object), object)).To(BeNil())
	r.apply(v1alpha1.FieldManager, object)
	return r.get(object)
}
