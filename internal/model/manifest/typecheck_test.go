package manifest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestCheckTypes(t *testing.T) {
	certain := func(faults ...string) manifest.TypeFaults { return manifest.TypeFaults{Certain: faults} }
	for in, want := range map[string]manifest.TypeFaults{
		aConfigMap + "data: {a: b}":         {},
		aWidget + "data: 5":                 {},
		aConfigMap + "dta: {a: b}":          {UnknownFields: true},
		aConfigMap + "data: {pin: 4711}":    certain(".data.pin: is not a string: put its value in quotes"),
		aConfigMap + "immutable: hunter2":   certain(".immutable: must be of type boolean: correct its value"),
		aPod + "spec: {priority: hunter2}":  certain(".spec.priority: must be of type numeric (int or float): correct its value"),
		aPod + "spec: {volumes: {a: word}}": certain(".spec.volumes: must be of type list: correct its value"),
		aPod + "spec: {containers: [{name: c, env: [{name: LEVEL, value: a}, {name: LEVEL, value: b}]}]}": certain(
			`.spec.containers[name="c"].env: duplicate entries for key [name="LEVEL"]: keep one of them`),
	} {
		NewWithT(t).Expect(manifest.CheckTypes(flow(t, named+in))).To(Equal(want), in)
	}
}

func TestExplainTypeErrorLeaksNoValue(t *testing.T) {
	for in, want := range map[string]string{
		".data.pin: expected string, got &value.valueUnstructured{Value:4711}": ".data.pin: is not a string: put its value in quotes",
		".spec: expected map, got &{hunter2}":                                  ".spec: must be of type map: correct its value",
		".a: expected list, got &{first line\nhunter2}":                        ".a: must be of type list: correct its value",
		".b: field not declared in schema":                                     ".b: unknown field: remove it, or correct its spelling or indentation",
	} {
		NewWithT(t).Expect(manifest.ExplainTypeError(in)).To(Equal(want))
	}
}
