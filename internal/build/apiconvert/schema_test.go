package apiconvert

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestKeepsAJunctorOnlyWithItsMeaning(t *testing.T) {
	for name, c := range map[string]struct{ old, want, lost string }{
		"items": {
			old:  "{type: array, items: {type: string}, not: {items: {type: string, maxLength: 1}}}",
			want: "{type: array, items: {type: string}, not: {items: {maxLength: 1}}}",
		},
		"nested junctors": {
			old:  "{type: string, allOf: [{anyOf: [{type: string, title: A, enum: [a]}, {pattern: b}]}]}",
			want: "{type: string, allOf: [{anyOf: [{enum: [a]}, {pattern: b}]}]}",
		},
		"a type that narrows": {
			old:  "{type: number, not: {type: integer}, anyOf: [{minimum: 1}]}",
			want: "{type: number, anyOf: [{minimum: 1}]}", lost: "not",
		},
		"an unsupported keyword": {
			old: "{type: string, oneOf: [{pattern: '(?!a)'}, {pattern: a}]}", want: "{type: string}", lost: "oneOf",
		},
		"additionalProperties": {
			old:  "{type: object, anyOf: [{additionalProperties: false}]}",
			want: "{type: object, x-kubernetes-preserve-unknown-fields: true}", lost: "anyOf",
		},
		"a property of a map": {
			old:  "{type: object, additionalProperties: {type: string}, allOf: [{properties: {a: {enum: [b]}}}]}",
			want: "{type: object, additionalProperties: {type: string}}", lost: "allOf",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			crd := widgetCRD(t, "version: v1, validation: {openAPIV3Schema: {properties: {spec: "+c.old+"}}}")
			differences := mustConvert(t, crd)
			g.Expect(manifest.Map(manifest.SchemasOf(crd)["v1"], "properties", "spec")).To(Equal(parse(t, c.want)))
			if c.lost == "" {
				g.Expect(differences).To(BeEmpty())
			} else {
				g.Expect(differences).To(ConsistOf("the schema at .spec no longer checks " + c.lost))
			}
		})
	}
}
