package crd_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestInterim(t *testing.T) {
	g := NewWithT(t)
	const open = `schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}`
	live := parse(t, `spec: {versions: [{name: v0, served: false}, {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}, {name: v2}]}`)
	desired := parse(t, `{metadata: {name: a}, spec: {versions: [{name: v2, served: true, storage: true}]}}`)
	liveBefore, desiredBefore := runtime.DeepCopyJSON(live), runtime.DeepCopyJSON(desired)

	interim := crd.Interim(live, desired)
	g.Expect(interim).
		To(Equal(parse(t, `{metadata: {name: a}, spec: {versions: [{name: v2, served: true, storage: true},
		{name: v0, served: false, storage: false, %s},
		{name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}]}}`, open)))
	g.Expect(crd.Interim(interim, desired)).To(Equal(interim))
	g.Expect(crd.Interim(desired, live)).To(BeNil())
	g.Expect(crd.Interim(nil, desired)).To(BeNil())
	g.Expect(live).To(Equal(liveBefore))
	g.Expect(desired).To(Equal(desiredBefore))
}

// Each wide schema covers its narrow one, and not the other way round.
func TestCovers(t *testing.T) {
	for _, pair := range [][2]string{
		{`{type: object, properties: {a: {type: string}, b: {type: string}}}`, `{type: object, properties: {a: {type: string}}}`},
		{`{type: object, properties: {a: {type: string}}}`, `{type: object, properties: {a: {type: string}}, required: [a]}`},
		{`{type: object, x-kubernetes-preserve-unknown-fields: true}`, `{type: object}`},
		{`{type: object, x-kubernetes-preserve-unknown-fields: true, description: a}`, `{type: object, x-kubernetes-preserve-unknown-fields: true, maxProperties: 1}`},
		{`{type: object, additionalProperties: {type: string}}`, `{type: object, additionalProperties: {type: string, pattern: a}}`},
		{`{type: string, enum: [a, b]}`, `{type: string, enum: [a]}`},
		{`{type: string}`, `{type: string, enum: [a]}`},
		{`{type: string, nullable: true}`, `{type: string}`},
		{`{type: string}`, `{type: string, format: date}`},
		{`{type: string}`, `{type: string, not: {enum: [a]}}`},
		{`{type: string}`, `{type: string, x-kubernetes-validations: [{rule: "self != ''"}]}`},
		{`{type: integer, maximum: 9}`, `{type: integer, maximum: 8}`},
		{`{type: integer, minimum: 1}`, `{type: integer, minimum: 1, exclusiveMinimum: true}`},
		{`{type: array, items: {type: string, minLength: 1}}`, `{type: array, items: {type: string, minLength: 2}}`},
		{`{type: array, items: {type: string}}`, `{type: array, items: {type: string}, x-kubernetes-list-type: set}`},
	} {
		wide, narrow := schemaOf(t, pair[0]), schemaOf(t, pair[1])
		if !wide.Covers(narrow) || narrow.Covers(wide) || !narrow.Covers(schemaOf(t, pair[1])) {
			t.Errorf("misjudged: %s against %s", pair[0], pair[1])
		}
	}
	free := schemaOf(t, `{type: object, x-kubernetes-preserve-unknown-fields: true}`)
	if schemaOf(t, `{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string}}}`).Covers(free) {
		t.Error("a field that was free may not fit its new type")
	}
}

func TestEffect(t *testing.T) {
	const applier = `[{operation: Apply, fieldsV1: {"f:spec": {"f:a": {'k:{"n":1}': {".": {}, "f:b": {}}}}}}]`
	const listWithDefault = `{type: array, items: {type: object, properties: {b: {type: integer, default: 7}}}}`
	const bareList = `{type: array, items: {type: object}}`
	for _, test := range []struct {
		name, from, to, value, managedFields string
		want                                 crd.Effect
	}{
		{name: "a pruned field", from: listWithDefault, to: bareList, value: `[{b: 1}, {b: 2}]`, want: crd.Effect{Pruned: []string{"spec.a[*].b"}}},
		{name: "a pruned default", from: listWithDefault, to: bareList, value: `[{b: 7}]`},
		{name: "a default that was asked for", from: listWithDefault, to: bareList, value: `[{b: 7}]`, managedFields: applier, want: crd.Effect{Pruned: []string{"spec.a[*].b"}}},
		{
			name: "nested defaults", to: `{type: object}`, value: `{b: {c: 1}}`,
			from: `{type: object, properties: {b: {type: object, default: {}, properties: {c: {type: integer, default: 1}}}}}`,
		},
		{
			name: "an empty object that selects something", to: `{type: object}`, value: `{selfSigned: {}, none: null}`,
			from: `{type: object, x-kubernetes-preserve-unknown-fields: true}`, want: crd.Effect{Pruned: []string{"spec.a.selfSigned"}},
		},
		{name: "another type", from: `{type: integer}`, to: `{type: string}`, value: `1`, want: crd.Effect{Misfits: []string{"spec.a"}}},
		{name: "a fraction", from: `{type: number}`, to: `{type: integer}`, value: `1.5`, want: crd.Effect{Misfits: []string{"spec.a"}}},
		{name: "a whole number", from: `{type: number}`, to: `{type: integer}`, value: `2`},
		{name: "a wider type", from: `{type: integer}`, to: `{x-kubernetes-int-or-string: true}`, value: `1`},
		{name: "a type that never fitted", from: `{type: integer}`, to: `{type: integer, maximum: 1}`, value: `text`},
		{name: "a new bound", from: `{type: integer}`, to: `{type: integer, maximum: 1}`, value: `2`, want: crd.Effect{Invalid: []string{"spec.a: should be less than or equal to 1"}}},
		{name: "a bound that was broken before", from: `{type: integer, maximum: 1}`, to: `{type: integer, maximum: 1, minimum: 0}`, value: `2`},
	} {
		t.Run(test.name, func(t *testing.T) {
			const holder = `{type: object, properties: {a: %s}}`
			object := gadget(t, "{a: "+test.value+"}")
			manifest.Map(object, "metadata")["managedFields"] = parse(t, "list: %s", test.managedFields)["list"]
			effect := schemaOf(t, fmt.Sprintf(holder, test.to)).Effect(object,
				schemaOf(t, fmt.Sprintf(holder, test.from)))
			NewWithT(t).Expect(effect).To(Equal(test.want))
		})
	}
}

func TestLostInConversion(t *testing.T) {
	object := gadget(t,
		`{returns: 1Gi, moves: {name: alice}, annotated: blue, zero: false, lost: [{key: kept}, {key: gone}]}`)
	converted := gadget(t, `{bytes: 1073741824, owners: [{name: alice}], keys: [kept]}`)
	manifest.Map(converted, "metadata")["annotations"] = manifest.Fields{"old": `{"annotated":"blue"}`}
	returned := gadget(t, `{returns: 1024Mi, lost: [{key: kept}]}`)
	NewWithT(t).Expect(schemaOf(t, `{type: object}`).LostInConversion(object, converted, returned)).
		To(ConsistOf("spec.lost[*]"))
}
