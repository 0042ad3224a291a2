package manifest_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var pemBundle = base64.StdEncoding.EncodeToString([]byte("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"))

func TestNormalizeRules(t *testing.T) {
	for _, c := range []struct{ name, kind, in, want string }{
		{
			"status and server metadata go", aWidget,
			`status: {}, metadata: {name: x, uid: u, resourceVersion: "7", generation: 2, creationTimestamp: null, selfLink: /x,
			 managedFields: [{manager: m}], deletionTimestamp: t, deletionGracePeriodSeconds: 0, finalizers: [f]}`,
			"metadata: {name: x, finalizers: [f]}",
		},
		{
			"maps that end up empty go", aWidget,
			"metadata: {name: x, labels: {}, annotations: {kubectl.kubernetes.io/last-applied-configuration: old}}", named,
		},
		{
			"stringData wins over data", aSecret,
			named + "data: {a: b2xk, b: a2VwdA==}, stringData: {a: new}", named + "data: {a: bmV3, b: a2VwdA==}",
		},
		{"stringData alone", aSecret, named + `stringData: {a: new, empty: ""}`, named + `data: {a: bmV3, empty: ""}`},
		{"stringData of another kind stays", aWidget, named + "stringData: {a: new}", named + "stringData: {a: new}"},
		{"an APIService's placeholder CA goes", anAPI, named + "spec: {caBundle: Cg==, group: g}", named + "spec: {group: g}"},
		{
			"only a CA with PEM stays", aValidation,
			named + `webhooks: [{name: a, clientConfig: {caBundle: "${CA}"}}, {name: b, clientConfig: {caBundle: ` + pemBundle + "}}]",
			named + "webhooks: [{name: a, clientConfig: {}}, {name: b, clientConfig: {caBundle: " + pemBundle + "}}]",
		},
		{"aggregated rules go", aRole, named + "aggregationRule: {}, rules: []", named + "aggregationRule: {}"},
		{"plain rules stay", aRole, named + "rules: []", named + "rules: []"},
		{
			"nulls go at any depth", aPod,
			named + "spec: {volumes: null, containers: [{resources: {limits: {cpu: null}}}]}",
			named + "spec: {containers: [{resources: {limits: {}}}]}",
		},
		{
			"nulls in a CRD's versions stay", aCRD,
			named + "spec: {scope: null, versions: [{schema: {default: null}}]}", named + "spec: {versions: [{schema: {default: null}}]}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			object, err := normalized(flow(t, c.kind+c.in), manifest.Context{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(object.Fields()).To(Equal(flow(t, c.kind+c.want)))
		})
	}
}

func TestNormalizeSetsTheNamespaceByScope(t *testing.T) {
	for _, c := range []struct {
		written string
		context manifest.Context
		want    string
	}{
		{"", manifest.Context{Namespaced: true}, "component"},
		{"own", manifest.Context{Namespaced: true}, "own"},
		{"own", manifest.Context{}, ""},
		{"", manifest.Context{Unresolved: true}, "component"},
		{"own", manifest.Context{Unresolved: true}, "own"},
	} {
		c.context.Namespace = "component"
		object, err := normalized(flow(t, fmt.Sprintf("%smetadata: {name: x, namespace: %q}", aWidget, c.written)), c.context)
		if err != nil || object.ID.Namespace != c.want || object.Unresolved != c.context.Unresolved {
			t.Errorf("%q in %+v: got %+v, %v; want namespace %q", c.written, c.context, object, err, c.want)
		}
	}
}

func TestNormalizeRefuses(t *testing.T) {
	for in, want := range map[string]string{
		"metadata: {name: x, labels: {version: 1.10}}": ".metadata.labels.version is not a string: put its value in quotes",
		"metadata: {name: x, annotations: [a]}":        ".metadata.annotations is not a map: write it as key: value pairs",
		"metadata: {name: x, namespace: 2030}":         ".metadata.namespace is not a string: put its value in quotes",
		"metadata: {name: a/b}":                        `.metadata.name may not be "." or "..", nor contain "/" or "%": rename it`,
		"metadata: {name: x, namespace: ..}":           `.metadata.namespace may not be "." or "..", nor contain "/" or "%": rename it`,
		named + "stringData: {pin: 4711}":              ".stringData.pin is not a string: put its value in quotes",
		named + "data: text":                           ".data is not a map: write it as key: value pairs",
	} {
		_, err := normalized(flow(t, aSecret+in), manifest.Context{})
		NewWithT(t).Expect(err).To(MatchError(want), in)
	}
}

func TestNullsFollowTheSchema(t *testing.T) {
	const preserves = "x-kubernetes-preserve-unknown-fields: true"
	for _, c := range []struct{ name, schema, in, want string }{
		{"nullable", "properties: {a: {nullable: true}, b: {type: string}}", "{a: null, b: null, c: null}", "{a: null}"},
		{"free-form", preserves, "{a: {b: null}, c: null}", "{a: {b: null}, c: null}"},
		{"declared beside free-form", preserves + ", properties: {a: {type: string}}", "{a: null, b: null}", "{b: null}"},
		{"map values", "additionalProperties: {nullable: true}", "{a: null}", "{a: null}"},
		{"list items", "items: {properties: {a: {nullable: true}}}", "[{a: null, b: null}]", "[{a: null}]"},
		{"free-form list", preserves, "[{a: null}]", "[{a: null}]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			context := manifest.Context{Schema: flow(t, "properties: {spec: {"+c.schema+"}}")}
			object, err := normalized(flow(t, aWidget+named+"spec: "+c.in), context)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(object.Fields()).To(Equal(flow(t, aWidget+named+"spec: "+c.want)))
		})
	}
}

func TestHasNulls(t *testing.T) {
	for in, want := range map[string]bool{
		"spec: null": true, "spec: {a: [{b: null}]}": true, "spec: {a: [], b: {}}": false, "metadata: {a: null}, status: null": false,
	} {
		NewWithT(t).Expect(manifest.HasNulls(flow(t, in))).To(Equal(want), in)
	}
}

// A stored object is normalised again once its kind is known, and must end as if it had been known from the start.
func TestNormalizeIsIdempotent(t *testing.T) {
	objects := rapid.Custom(func(t *rapid.T) string {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
		texts := func() string { return pick("null", "{}", "{a: null}", "{a: eA==, b: null}", `{b: ""}`) }
		ca := func() string { return "{caBundle: " + pick("null", `""`, "Cg==", pemBundle) + "}" }
		return pick(aSecret, aWidget, aRole, aCRD, anAPI, aValidation) + fmt.Sprintf(
			"metadata: {name: x, namespace: %s, labels: %s, annotations: %s}, status: %s, data: %s, stringData: %s, "+
				"aggregationRule: %s, rules: [%s], spec: %s, webhooks: [{name: w, clientConfig: %s}]",
			pick("null", `""`, "own"), texts(), texts(), texts(), texts(), texts(), texts(), texts(), ca(), ca())
	})
	g := NewWithT(t)
	for i, text := range decodeExamples(objects) {
		known := manifest.Context{Namespace: "component", Namespaced: i%2 == 0}
		contexts := []manifest.Context{known}
		if fields := flow(t, text); !manifest.BuiltIn(manifest.KindOf(fields).Group) {
			known.Schema = flow(t, "properties: {data: {additionalProperties: {nullable: true}}}")
			contexts = []manifest.Context{known, {Namespace: "component", Unresolved: true}}
		}
		once, err := normalized(flow(t, text), known)
		g.Expect(err).NotTo(HaveOccurred(), text)
		for _, context := range contexts {
			first, err := normalized(flow(t, text), context)
			g.Expect(err).NotTo(HaveOccurred(), text)
			g.Expect(normalized(first.Fields(), known)).To(Equal(once), text)
		}
	}
}
