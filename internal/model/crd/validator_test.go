package crd_test

import (
	"encoding/json"
	"os"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
)

// gadgets are laid over a valid Gadget. Whatever stands for a secret is "hunter2".
var gadgets = []struct {
	name, fields string
	want         []string
}{
	{"a required field with a default", `spec: {}`, nil},
	{"a number for int-or-string", `spec: {port: 80}`, nil},
	{"a string for int-or-string", `spec: {port: http}`, nil},
	{"a nullable null", `spec: {note: null}`, nil},
	{"a transition rule", `spec: {fixed: a}`, nil},
	{"an incomplete status", `status: {}`, nil},
	{"a defaulted list key", `spec: {ports: [{name: a}, {name: a, protocol: UDP}]}`, nil},
	{"fields that apply prunes in silence", `spec: {blank: {a: 1}, free: {b: 2, inner: {c: 3}}}`, nil},
	{"an embedded resource", `spec: {template: {apiVersion: v1, kind: ConfigMap, metadata: {labels: {a: b}}, data: {a: b}}}`, nil},

	{"unknown fields", `{sepc: {}, spec: {ports: [{name: a, title: hunter2}]}}`, []string{"sepc: unknown field", "spec.ports[0].title: unknown field"}},
	{"unknown metadata", `metadata: {name: one, label: {a: b}}`, []string{"metadata.label: unknown field"}},
	{"a bad name", `metadata: {name: hunter2_}`, []string{"metadata.name: a lowercase RFC 1123 subdomain"}},
	{"a wrong type", `spec: {high: hunter2}`, []string{"spec.high: must be of type integer"}},
	{"a wrong type in a map", `spec: {limits: {cpu: hunter2}}`, []string{"spec.limits.cpu: must be of type integer"}},
	{"a boolean for int-or-string", `spec: {port: true}`, []string{"spec.port: must be of type integer,string"}},
	{"a wrong format", `spec: {since: hunter2}`, []string{"spec.since: must be of type date-time"}},
	{"an enum", `spec: {mode: hunter2}`, []string{`spec.mode: supported values: "Fast", "Safe"`}},
	{"a pattern and a bound", `spec: {code: hunter2, low: -1, high: 0}`, []string{"spec.code: should match '^[0-9]+$'", "spec.low: should be greater than or equal to 0"}},
	{"a missing field", `spec: {ports: [{}]}`, []string{"spec.ports[0].name: is required"}},
	{"a repeat in a set", `spec: {tags: [hunter2, hunter2]}`, []string{"spec.tags[1]: repeats an earlier entry"}},
	{"a repeat by default", `spec: {ports: [{name: hunter2}, {name: hunter2, protocol: TCP}]}`, []string{"spec.ports[1]: repeats an earlier entry"}},
	{"two of oneOf", `spec: {source: {git: a, http: b}}`, []string{"spec.source: must validate one and only one schema"}},
	{"a rule", `spec: {low: 2, high: 1}`, []string{"spec: low may not exceed high"}},
	{"a rule that reads a missing field", `spec: {low: 2}`, []string{"spec: lacks a field that this rule reads: low may not exceed high"}},
	{"a rule that would quote", `spec: {token: hunter2}`, []string{"spec.token: failed rule: self.startsWith('t-')"}},
	{"an embedded resource with no kind", `spec: {template: {apiVersion: v1}}`, []string{"spec.template.kind: is required"}},
	{"an embedded version", `spec: {template: {apiVersion: a/b/hunter2, kind: A}}`, []string{"spec.template.apiVersion: unexpected GroupVersion"}},
	{"embedded metadata", `spec: {template: {apiVersion: v1, kind: A, metadata: {labels: hunter2}}}`, []string{"spec.template.metadata: is, or holds, a value of the wrong type"}},
}

func TestValidateAgreesWithTheServer(t *testing.T) {
	source, err := os.ReadFile("testdata/gadgets.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	definition := parse(t, "%s", source)
	dryRun := serve(t, definition)
	validator := crd.NewValidator(definition)
	for _, test := range gadgets {
		t.Run(test.name, func(t *testing.T) {
			g := NewWithT(t)
			object := gadget(t, "{}")
			for key, value := range parse(t, "%s", test.fields) {
				object[key] = value
			}
			untouched := runtime.DeepCopyJSON(object)
			found := validator.Validate(object)
			g.Expect(object).To(Equal(untouched))
			g.Expect(found).To(HaveLen(len(test.want)))
			for i, want := range test.want {
				g.Expect(found[i]).To(And(HavePrefix(want), Not(ContainSubstring("hunter2"))))
			}
			err := dryRun(object)
			g.Expect(err != nil).To(Equal(len(test.want) > 0), "the server says: %v", err)
		})
	}
}

// serve installs a CRD of Gadgets on a new control plane, and returns a dry run of applying one.
func serve(t *testing.T, definition manifest.Fields) func(manifest.Fields) error {
	g := NewWithT(t)
	plane, err := controlplane.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	client := dynamic.NewForConfigOrDie(plane.Config)
	apply := func(resource schema.GroupVersionResource, object manifest.Fields, dryRun ...string) error {
		_, err := client.Resource(resource).Apply(t.Context(), manifest.IDOf(object).Name, &unstructured.Unstructured{Object: object},
			metav1.ApplyOptions{FieldManager: "test", DryRun: dryRun})
		return err
	}
	g.Expect(apply(manifest.KindOf(definition).GroupVersion().WithResource("customresourcedefinitions"), definition)).
		To(Succeed())
	dryRun := func(object manifest.Fields) error {
		return apply(manifest.KindOf(object).GroupVersion().WithResource("gadgets"), object, metav1.DryRunAll)
	}
	g.Eventually(dryRun, time.Minute).WithArguments(gadget(t, "{}")).Should(Succeed())
	return dryRun
}

func TestValidateLeavesTheUncertainToTheServer(t *testing.T) {
	for name, spec := range map[string]string{
		"a schema that is not structural": `{properties: {a: {type: string}}}`,
		"a schema that does not decode":   `{type: [object]}`,
		"a pattern that does not compile": `{type: object, properties: {a: {type: string, pattern: "("}}}`,
		"a function of a later release":   `{type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: "fromTheFuture(self.a)"}]}`,
		"a rule only for new objects":     `{type: object, properties: {a: {type: integer}}, x-kubernetes-validations: [{rule: "oldSelf.hasValue()", optionalOldSelf: true}]}`,
		"a number's format":               `{type: object, properties: {a: {type: integer, format: int32}}}`,
	} {
		if found := crd.NewValidator(withSpec(t, spec)).Validate(gadget(t, "{a: 5000000000}")); found != nil {
			t.Errorf("%s: %q", name, found)
		}
	}
}

func TestValidatorIsSharedAndLeavesItsCRDAlone(t *testing.T) {
	definition := withSpec(t, `{type: object, description: d, properties: {a: {type: integer, default: 1}}, x-kubernetes-validations: [{rule: self.a > 1}]}`)
	before, _ := json.Marshal(definition)
	validator, object := crd.NewValidator(definition), gadget(t, "{}")
	found := make([][]string, 8)
	var group sync.WaitGroup
	for i := range found {
		group.Go(func() { found[i] = validator.Validate(object) })
	}
	group.Wait()
	g := NewWithT(t)
	g.Expect(found).To(HaveEach(ConsistOf("spec: failed rule: self.a > 1")))
	g.Expect(json.Marshal(definition)).To(Equal(before))
}
