package crdmigrate

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestDowngradeThatErasesAFieldIsALoss(t *testing.T) {
	r := newRig(t)
	const dir = "testdata/crd-downgrade/"
	older := load(dir + "v2.yaml")[1]
	r.Expect(r.assess(older)).To(BeZero(), "there is no live CRD")
	r.apply(ours, load(dir+"v1.yaml")...)
	r.Expect(r.assess(older)).To(BeZero(), "nobody uses the field")

	r.apply("user", load(dir+"user-data.yaml")...)
	proxy := r.throughProxy()
	r.Expect(r.assess(older)).To(Equal(Assessment{Losses: []string{
		"spec.colour is not in the schema of v1, and would be erased from 1 object (Widget demo-47/first)",
	}}))
	r.Expect(proxy.Writes()).To(BeEmpty())
}

func TestAssess(t *testing.T) {
	r := newRig(t)
	const mode = `, mode: {type: string, default: auto}`
	v1 := version("v1", sized+mode)
	r.apply(ours, r.widgets(v1))
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		r.apply("user", r.widget("v1", name, "size: 3"))
	}
	const all = "5 objects (Widget default/a, Widget default/b, Widget default/c and 2 more)"
	rescoped := r.widgets(v1)
	manifest.Map(rescoped, "spec")["scope"] = "Cluster"
	proxy := r.throughProxy()

	for _, test := range []struct {
		name    string
		desired manifest.Fields
		lists   int
		want    Assessment
	}{
		{"no change", r.widgets(v1), 0, Assessment{}},
		{"a new field and version", r.widgets(version("v1", sized+mode+", more: {type: string}"), version("v2", counted)), 0, Assessment{}},
		{"a move to the same schema", r.widgets(version("v2", sized+mode)), 0, Assessment{Migrate: true}},
		{"a field that holds only its default", r.widgets(version("v1", sized)), 1, Assessment{}},
		{"a bound that all meet", r.widgets(version("v1", "size: {type: integer, maximum: 3}"+mode)), 1, Assessment{}},
		{"a bound that none meets", r.widgets(version("v1", "size: {type: integer, maximum: 2}"+mode)), 1, Assessment{
			Warnings: []string{"spec.size: should be less than or equal to 2: the schema of v1 is stricter, and is not met by " + all},
		}},
		{"another type", r.widgets(version("v1", "size: {type: string}"+mode)), 1, Assessment{
			Losses: []string{"spec.size has a type in v1 that does not fit its value in " + all},
		}},
		{"a move that prunes", r.widgets(version("v2", counted), v1), 1, Assessment{
			Migrate: true, Losses: []string{"spec.size is not in the schema of v2, and would be erased from " + all},
		}},
		{"another scope", rescoped, 1, Assessment{
			Rescoped: true, Losses: []string{"spec.scope changes from Namespaced to Cluster, which takes deleting the CRD with " + all},
		}},
	} {
		proxy.Reset()
		r.Expect(r.assess(test.desired)).To(Equal(test.want), test.name)
		r.Expect(proxy.Requests()).To(HaveLen(1+test.lists), test.name)
	}
}

func TestUnstoredVersionHurtsOnlyWhatIsWrittenThroughIt(t *testing.T) {
	r := newRig(t)
	r.apply(ours, r.widgets(version("v2", sized), version("v1", sized)))
	r.apply("user", r.widget("v2", "modern", "size: 1"), r.widget("v1", "dated", "size: 1"))
	r.Expect(r.assess(r.widgets(version("v2", sized), version("v1", counted))).Losses).
		To(ConsistOf(HaveSuffix("1 object (Widget default/dated)")))
}

func TestFieldsHiddenByAnEarlierMoveAreStillInUse(t *testing.T) {
	r := newRig(t)
	r.apply(ours, r.widgets(version("v1", sized)), r.widget("v1", "a", "size: 1"))
	r.apply(ours, r.widgets(version("v2", counted), version("v1", sized)))
	r.Expect(r.assess(r.widgets(version("v2", counted))).Losses).
		To(ConsistOf(HavePrefix("spec.size is not in the schema of v2")))
}

func TestAbsentConversionWebhook(t *testing.T) {
	r := newRig(t)
	const dir = "testdata/conversion-webhook-gone/"
	before, desired := load(dir+"v1.yaml"), load(dir + "v2.yaml")[1]
	r.apply(ours, before...)
	r.Expect(r.assess(desired)).To(Equal(Assessment{Migrate: true}))
	r.begin(desired)

	var progress Progress
	for range 2 {
		r.Expect(r.advance(desired, &progress, false, patience)).To(Equal(*waiting(retrySoon,
			"waits for the conversion webhook at Service demo-08/hooks to convert its objects (its Service does not exist)")))
	}

	fixed := r.newConverter(func(manifest.Fields, string) {}).attach(load(dir + "v2.yaml")[1])
	r.Expect(r.assess(fixed)).
		To(Equal(Assessment{Migrate: true}), "a change that only fixes the webhook needs no check")
	manifest.Map(manifest.Maps(fixed, "spec", "versions")[1], "schema", "openAPIV3Schema")["required"] = []any{"spec"}
	r.Expect(r.assess(fixed)).To(Equal(Assessment{Migrate: true, Losses: []string{
		"the schema narrows, and its objects cannot be checked at v1 while the conversion webhook at Service demo-08/hooks does not convert them",
	}}))

	delete(manifest.Map(desired, "spec"), "conversion")
	r.Expect(r.assess(desired).Losses).
		To(ConsistOf("spec.conversion drops the conversion webhook at Service demo-08/hooks, " +
			"but 1 object (Widget demo-08/first) may be stored as v1alpha1 and need it to be read as v1"))

	r.upgrade(before[1]) // Taking the upgrade back needs no webhook: nothing was converted.
	r.Expect(r.get(before[2])["spec"]).To(Equal(before[2]["spec"]))
}

func TestDroppingAWorkingWebhook(t *testing.T) {
	r := newRig(t)
	v1, v2 := version("v1", sized), version("v2", counted)
	both := r.newConverter(sizeToCount).attach(r.widgets(v2, v1))
	r.apply(ours, r.widgets(v1))
	r.begin(both)
	r.Expect(r.assess(r.widgets(v2))).To(Equal(Assessment{Migrate: true}), "there are no objects")

	r.apply("user", r.widget("v1", "a", "size: 1"))
	r.Expect(r.assess(r.widgets(v2)).Losses).To(ConsistOf(HavePrefix("spec.conversion drops")))
	r.Expect(r.assess(r.widgets(v1)).Losses).To(ConsistOf(HavePrefix("spec.conversion drops")))

	r.finish(both, Progress{})
	r.Expect(r.assess(r.widgets(v2, v1)).Losses).
		To(ConsistOf(HavePrefix("spec.size is not in the schema of v2")), "its user still writes v1")
	r.upgrade(r.widgets(v2))
	r.Expect(r.getAt("v2", r.widget("v1", "a", ""))["spec"]).To(Equal(parse("count: 1")))
}

func TestAnotherManagersWebhookStays(t *testing.T) {
	r := newRig(t)
	v1, v2 := version("v1", sized), version("v2", counted)
	r.apply(ours, r.widgets(v1, v2), r.widget("v1", "a", "size: 1"))
	r.apply("controller", r.newConverter(sizeToCount).attach(r.widgets(v1, v2)))
	r.upgrade(r.widgets(v2))
	r.Expect(r.getAt("v2", r.widget("v1", "a", ""))["spec"]).To(Equal(parse("count: 1")))
}

func TestFieldOfAnObjectThatIsReplaced(t *testing.T) {
	r := newRig(t)
	v1 := version("v1", sized)
	r.apply(ours, r.widgets(v1), r.widget("v1", "own", "size: 1"), r.widget("v1", "shared", "size: 1"))
	r.apply("user", r.widget("v1", "shared", "size: 1"))
	losses := func(versions ...manifest.Fields) []string {
		return must(Assess(t.Context(), r.cluster, r.widgets(versions...), func(manifest.ID) bool { return true })).Losses
	}
	onlyShared := ConsistOf(HaveSuffix("1 object (Widget default/shared)"))
	r.Expect(losses(version("v1", counted))).To(onlyShared)
	r.Expect(losses(version("v2", counted))).To(onlyShared)
	r.Expect(losses(version("v2", counted), version("v1", counted))).To(onlyShared)
	r.Expect(losses(version("v2", counted), v1)).
		To(ConsistOf(ContainSubstring("2 objects")), "v1 would still accept the field")
}
