package crdmigrate

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/apiproxy"
	"github.com/platformbundle/operator/test/controlplane"
)

const (
	ours     = v1alpha1.FieldManager
	patience = time.Minute
)

var shared *controlplane.ControlPlane

func TestMain(m *testing.M) {
	ctrllog.SetLogger(logr.Discard())
	controlplane.Share(m, &shared)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// rig plays the engine, and the users of a CRD.
type rig struct {
	*WithT
	t       *testing.T
	config  *rest.Config
	cluster *kube.Cluster
	client  *dynamic.DynamicClient
	// group is the test's own API group.
	group string
}

func newRig(t *testing.T) *rig { return rigOn(t, shared.Config) }

func rigOn(t *testing.T, config *rest.Config) *rig {
	config = rest.CopyConfig(config)
	config.WarningHandler = rest.NoWarnings{}
	return &rig{
		WithT: NewWithT(t), t: t, config: config, client: dynamic.NewForConfigOrDie(config),
		cluster: must(kube.New(t.Context(), config, func(string) {})),
		group:   fmt.Sprintf("g%x.example.com", digest.Short([]byte(t.Name()))[:8]),
	}
}

// throughProxy has the requests of the code under test, and no others, go through a proxy.
func (r *rig) throughProxy() *apiproxy.Proxy {
	proxy := must(apiproxy.Start(r.config))
	r.t.Cleanup(proxy.Close)
	r.cluster = must(kube.New(r.t.Context(), must(clientcmd.RESTConfigFromKubeConfig(proxy.Kubeconfig())), func(string) {}))
	return proxy
}

// intercept has the code under test call hook before each request. A response from hook replaces the server's.
func (r *rig) intercept(hook func(*http.Request) *http.Response) {
	config := rest.CopyConfig(r.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return interceptor{hook, next} })
	r.cluster = must(kube.New(r.t.Context(), config, func(string) {}))
}

type interceptor struct {
	hook func(*http.Request) *http.Response
	next http.RoundTripper
}

func (i interceptor) RoundTrip(request *http.Request) (*http.Response, error) {
	if response := i.hook(request); response != nil {
		return response, nil
	}
	return i.next.RoundTrip(request)
}

func answer(code int, contentType, body string) *http.Response {
	return &http.Response{StatusCode: code, Header: http.Header{"Content-Type": {contentType}}, Body: io.NopCloser(strings.NewReader(body))}
}

func parse(format string, args ...any) manifest.Fields {
	return must(manifest.Parse(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...)))))
}

func load(file string) []manifest.Fields {
	var objects []manifest.Fields
	for _, document := range must(manifest.Decode(file, must(os.ReadFile(file)))) {
		objects = append(objects, document.Fields)
	}
	return objects
}

const sized = `size: {type: integer}`

// version describes a served version by the properties of its spec.
func version(name, properties string) manifest.Fields {
	return parse(`{name: %s, served: true, storage: false, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}`, name, properties)
}

// widgets returns a CRD in the test's group. Its first version is the storage version.
func (r *rig) widgets(versions ...manifest.Fields) manifest.Fields {
	definition := parse(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.%[1]s},
		spec: {group: %[1]s, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: %s}}`, r.group, must(json.Marshal(versions)))
	manifest.Maps(definition, "spec", "versions")[0]["storage"] = true
	return definition
}

func (r *rig) widget(version, name, spec string) manifest.Fields {
	return parse(`{apiVersion: %s/%s, kind: Widget, metadata: {name: %s, namespace: default}, spec: {%s}}`, r.group,
		version, name, spec)
}

func refOf(object manifest.Fields) kube.Ref {
	kind, id := manifest.KindOf(object), manifest.IDOf(object)
	plural := strings.ToLower(kind.Kind) + "s"
	if irregular, ok := map[string]string{"GatewayClass": "gatewayclasses", "ValidatingAdmissionPolicy": "validatingadmissionpolicies"}[kind.Kind]; ok {
		plural = irregular
	}
	return kube.Ref{Resource: kind.GroupVersion().WithResource(plural), Namespace: id.Namespace, Name: id.Name}
}

func (r *rig) resource(object manifest.Fields) dynamic.ResourceInterface {
	ref := refOf(object)
	return r.client.Resource(ref.Resource).Namespace(ref.Namespace)
}

func (r *rig) tryApply(manager string, object manifest.Fields, subresources ...string) error {
	_, err := r.resource(object).Apply(r.t.Context(), refOf(object).Name, &unstructured.Unstructured{Object: object},
		metav1.ApplyOptions{FieldManager: manager, Force: true}, subresources...)
	return err
}

func (r *rig) apply(manager string, objects ...manifest.Fields) {
	r.t.Helper()
	for _, object := range objects {
		if manifest.IDOf(object).Is(manifest.CRD) {
			r.install(manager, object)
		} else {
			r.Expect(r.tryApply(manager, object)).To(Succeed())
		}
	}
}

// install applies a CRD and waits until the server has taken it up, which it shows by a deprecation warning.
func (r *rig) install(manager string, definition manifest.Fields) {
	r.t.Helper()
	definition = runtime.DeepCopyJSON(definition)
	delete(definition, "status")
	delete(manifest.Map(definition, "metadata"), "creationTimestamp")
	mark := digest.Short(must(json.Marshal(definition)))
	for _, version := range manifest.Maps(definition, "spec", "versions") {
		version["deprecated"], version["deprecationWarning"] = true, mark
	}
	r.Expect(r.tryApply(manager, definition)).To(Succeed())

	d, client := definitionOf(definition), must(rest.HTTPClientFor(r.config))
	probe := strings.TrimSuffix(r.config.Host, "/") + path.Join("/apis", d.Kind.Group, d.Served[0], d.Plural) +
		"?limit=1"
	r.Eventually(func(g Gomega) {
		g.Expect(r.live(definition).established()).To(BeTrue())
		response, err := client.Get(probe)
		g.Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		g.Expect(response.Header.Get("Warning")).To(ContainSubstring(mark))
	}, patience).Should(Succeed())
}

func (r *rig) get(object manifest.Fields) manifest.Fields {
	return must(r.resource(object).Get(r.t.Context(), refOf(object).Name, metav1.GetOptions{})).Object
}

// getAt reads an object at another version.
func (r *rig) getAt(version string, object manifest.Fields) manifest.Fields {
	return r.get(manifest.Fields{
		"apiVersion": schema.GroupVersion{Group: manifest.KindOf(object).Group, Version: version}.String(),
		"kind":       object["kind"], "metadata": object["metadata"],
	})
}

func (r *rig) live(definition manifest.Fields) *definition { return definitionOf(r.get(definition)) }

func (r *rig) assess(desired manifest.Fields) Assessment {
	return must(Assess(r.t.Context(), r.cluster, desired, nil))
}

// begin applies the interim CRD, or the desired one if there is none.
func (r *rig) begin(desired manifest.Fields) {
	r.t.Helper()
	if interim := crd.Interim(r.get(desired), desired); interim != nil {
		desired = interim
	}
	r.install(ours, desired)
}

// advance makes one call, with progress stored as the engine stores it, and skips the time of settling.
func (r *rig) advance(desired manifest.Fields, progress *Progress, acceptLoss bool, budget time.Duration) Outcome {
	r.t.Helper()
	next, outcome, err := Advance(r.t.Context(), r.cluster, desired, *progress, acceptLoss, budget)
	r.Expect(err).NotTo(HaveOccurred())
	*progress = Progress{}
	r.Expect(json.Unmarshal(must(json.Marshal(next)), progress)).To(Succeed())
	if progress.Stage == StageSettling && progress.Since > 0 {
		progress.Since -= settleTime.Milliseconds()
		return r.advance(desired, progress, acceptLoss, budget)
	}
	return outcome
}

// finish retries until the migration is over, and applies desired.
func (r *rig) finish(desired manifest.Fields, progress Progress) {
	r.t.Helper()
	r.Eventually(func() Outcome { return r.advance(desired, &progress, false, patience) }, patience).Should(Equal(Outcome{Finished: true}))
	r.Expect(r.live(desired).Stored).To(ConsistOf(crd.StorageVersion(desired)))
	r.install(ours, desired)
}

// upgrade takes a change that loses nothing to its end.
func (r *rig) upgrade(desired manifest.Fields) Assessment {
	r.t.Helper()
	assessment := r.assess(desired)
	r.Expect(assessment.Losses).To(BeEmpty())
	r.begin(desired)
	if assessment.Migrate {
		r.finish(desired, Progress{})
	}
	r.Expect(r.assess(desired)).To(BeZero())
	return assessment
}

// owners lists an object's managedFields as "manager version fields".
func owners(object manifest.Fields) []string {
	var found []string
	for _, entry := range managedFields(object) {
		found = append(found, fmt.Sprintf("%s %s %s", entry["manager"], manifest.KindOf(entry).Version,
			must(json.Marshal(entry["fieldsV1"]))))
	}
	return found
}
