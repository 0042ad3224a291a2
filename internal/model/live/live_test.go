package live_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const pod = `
apiVersion: v1
kind: Pod
metadata:
  name: app
  resourceVersion: "1"
  labels: {platformbundle.io/bundle: mesh}
  annotations: {}
  managedFields:
  - manager: platformbundle
    operation: Apply
    fieldsV1:
      f:spec:
        f:hostname: {}
        f:containers: {'k:{"name":"app"}': {.: {}, f:image: {}, f:resources: {}}}
  # other managers
spec:
  hostname: host
  containers: [{name: app, image: "app:1", resources: {}}]
`

const webhooks = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  managedFields:
  - {manager: platformbundle, operation: Apply, fieldsV1: {f:webhooks: {'k:{"name":"w"}': {f:name: {}, f:failurePolicy: {}}}}}
  # other managers
webhooks: [{name: w, failurePolicy: Ignore, clientConfig: {}}]
`

// summarize reads an object after replacing each old text, in pairs, with a new one.
func summarize(t *testing.T, object string, edits ...string) *live.Object {
	t.Helper()
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(object, edits[i]) {
			t.Fatalf("the object has no %q", edits[i])
		}
		object = strings.Replace(object, edits[i], edits[i+1], 1)
	}
	mappings, err := manifest.DecodeMappings([]byte(object))
	if err != nil {
		t.Fatal(err)
	}
	return live.Summarize(mappings[0])
}

const others = "# other managers"

func other(fields string) string {
	return "- {manager: other, operation: Update, fieldsV1: " + fields + "}"
}

func TestFingerprintSeesOnlyOurFields(t *testing.T) {
	before := summarize(t, pod).Fingerprints["platformbundle"]
	for _, c := range []struct {
		name    string
		edits   []string
		changes bool
	}{
		{"a value is changed under our name", []string{"hostname: host", "hostname: other"}, true},
		{"a value in a list item is changed", []string{"app:1", "app:2"}, true},
		{"a field is taken from us", []string{"f:image: {}, ", ""}, true},
		{"our list item is removed", []string{"{name: app,", "{name: other,"}, true},
		{"our empty map is filled under our name", []string{", resources: {}", ", resources: {limits: {cpu: 1}}"}, true},
		{"a field is added", []string{"hostname: host", "hostname: host\n  subdomain: d"}, false},
		{"a list item is put before ours", []string{"[{name: app,", "[{name: sidecar, image: s}, {name: app,"}, false},
		{"the status changes", []string{"kind: Pod", "kind: Pod\nstatus: {phase: Running}"}, false},
		{"a field is shared", []string{others, other("{f:spec: {f:hostname: {}}}")}, false},
		{"our empty map is dropped", []string{", resources: {}", ""}, false},
		{"another fills our empty map", []string{
			", resources: {}", ", resources: {limits: {cpu: 1}}",
			others, other(`{f:spec: {f:containers: {'k:{"name":"app"}': {f:resources: {f:limits: {}}}}}}`),
		}, false},
	} {
		if after := summarize(t, pod, c.edits...).Fingerprints["platformbundle"]; (after != before) != c.changes {
			t.Errorf("%s: %s became %s, want a change: %t", c.name, before, after, c.changes)
		}
	}
}

// Fingerprints are stored. With another method, a new operator would apply every object again.
func TestFingerprintIsPinned(t *testing.T) {
	NewWithT(t).Expect(summarize(t, pod).Fingerprints).To(Equal(map[string]string{"platformbundle": "aa5d15eb6f83d291bc737df1331c909e"}))
}

func TestTrustFieldsAreKeptApart(t *testing.T) {
	g := NewWithT(t)
	before := summarize(t, webhooks)
	after := summarize(t, webhooks, ", f:failurePolicy: {}", "", "Ignore, clientConfig: {}", "Fail, clientConfig: {caBundle: abc}",
		others, other(`{f:webhooks: {'k:{"name":"w"}': {f:failurePolicy: {}, f:clientConfig: {f:caBundle: {}}}}}`))
	g.Expect(after.Fingerprints).To(Equal(before.Fingerprints))
	g.Expect(before.Trust).To(Equal(map[string]live.TrustValue{
		"w/failurePolicy": {Value: "Ignore", Managers: []string{"platformbundle"}}, "w/caBundle": {},
	}))
	g.Expect(after.Trust).To(Equal(map[string]live.TrustValue{
		"w/failurePolicy": {Value: "Fail", Managers: []string{"other"}},
		"w/caBundle":      {Value: "ba7816bf8f01cfea414140de5dae2223", Managers: []string{"other"}},
	}))
}

func TestOwnership(t *testing.T) {
	const helm = "annotations: {meta.helm.sh/release-name: r, meta.helm.sh/release-namespace: ns}"
	for _, c := range []struct {
		edits []string
		// installer is empty for an object that is ours.
		installer string
	}{
		{nil, ""},
		{[]string{"annotations: {}", helm}, ""},
		{[]string{"platformbundle.io/bundle: mesh", ""}, "field manager platformbundle"},
		{[]string{"operation: Apply", "operation: Update"}, "field manager platformbundle"},
		{[]string{"manager: platformbundle", "manager: platformbundle:guest"}, "field manager platformbundle:guest"},
		{[]string{"operation: Apply", "operation: Apply\n    subresource: status"}, "someone else"},
		{[]string{"manager: platformbundle", "manager: helm", "annotations: {}", helm}, "Helm release ns/r"},
	} {
		if o := summarize(t, pod, c.edits...); o.Installer != c.installer || o.Ours() != (c.installer == "") {
			t.Errorf("%q: got ours=%t and installer %q, want installer %q", c.edits, o.Ours(), o.Installer, c.installer)
		}
	}
}

func TestKeep(t *testing.T) {
	for annotation, want := range map[string]bool{
		`platformbundle.io/keep: "true"`: true, `platformbundle.io/keep: "false"`: false,
		`helm.sh/resource-policy: " Keep"`: true, "helm.sh/resource-policy: delete": false,
	} {
		NewWithT(t).Expect(summarize(t, pod, "annotations: {}", "annotations: {"+annotation+"}").Keep).To(Equal(want), annotation)
	}
}

func TestSameIgnoresOnlyTheResourceVersion(t *testing.T) {
	g := NewWithT(t)
	object := summarize(t, pod)
	g.Expect(live.Same(object, summarize(t, pod, `resourceVersion: "1"`, `resourceVersion: "2"`))).To(BeTrue())
	g.Expect(live.Same(object, summarize(t, pod, "app:1", "app:2"))).To(BeFalse())
	g.Expect(live.Same(object, nil)).To(BeFalse())
}

// The versions of a CRD are an atomic list, so the whole schema is one leaf of the fingerprint.
func BenchmarkSummarizeLargeCRD(b *testing.B) {
	properties := make([]string, 4000)
	for i := range properties {
		properties[i] = fmt.Sprintf(`"p%d": {"type": "string", "description": %q}`, i, strings.Repeat("word ", 40))
	}
	data := []byte(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"metadata": {"managedFields": [{"manager": "platformbundle", "operation": "Apply", "fieldsV1": {"f:spec": {"f:versions": {}}}}]},
		"spec": {"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"properties": {` + strings.Join(properties, ",") + `}}}}]}}`)
	crd, err := manifest.Parse(data)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		live.Summarize(crd)
	}
}

func TestWithStatusAgreesWithSummarizeOrDeclines(t *testing.T) {
	const crd = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
  uid: a
  generation: 1
  resourceVersion: "1"
  labels: {platformbundle.io/bundle: mesh}
  managedFields:
  - {manager: platformbundle, operation: Apply, fieldsV1: {f:spec: {f:versions: {}}}}
  # other managers
spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1, served: true}]}
status: {storedVersions: [v1], conditions: []}
`
	const managers = "# other managers"
	for edit, c := range map[string]struct {
		old, new   string
		statusOnly bool
	}{
		"established":     {"conditions: []", `conditions: [{type: Established, status: "True"}]`, true},
		"stored versions": {"storedVersions: [v1]", "storedVersions: [v1, v2]", true},
		"a status writer": {managers, "- {manager: server, subresource: status, fieldsV1: {f:status: {}}}", true},
		"another writer":  {managers, "- {manager: kubectl, fieldsV1: {f:spec: {f:versions: {}}}}", false},
		"the spec":        {"generation: 1", "generation: 2", false},
		"made anew":       {"uid: a", "uid: b", false},
		"a label":         {"bundle: mesh", "bundle: other", false},
		"deleted":         {"uid: a", "uid: a\n  deletionTimestamp: '2026-01-01T00:00:00Z'", false},
	} {
		t.Run(edit, func(t *testing.T) {
			g, before := NewWithT(t), summarize(t, crd)
			text := strings.NewReplacer(c.old, c.new, `resourceVersion: "1"`, `resourceVersion: "2"`).Replace(crd)
			documents, err := manifest.Decode("crd.yaml", []byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			var want *live.Object
			if c.statusOnly {
				want = live.Summarize(documents[0].Fields)
			}
			delete(documents[0].Fields, "spec")
			g.Expect(before.WithStatus(documents[0].Fields)).To(Equal(want))
			g.Expect(before).To(Equal(summarize(t, crd)), "a summary never changes")
		})
	}
}
