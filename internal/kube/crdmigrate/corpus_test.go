package crdmigrate

import (
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/build/apiconvert"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
	"github.com/platformbundle/operator/test/corpus"
)

func fromCorpus(t *testing.T, name string) []manifest.Fields {
	return load(filepath.Join(corpus.Dir(t), "manifests", name+".yaml"))
}

func TestGatewayAPIFromV051ToV100(t *testing.T) {
	upgradeGatewayAPI(newRig(t), "v0.5.1", "v1.0.0")
}

func TestGatewayAPIFromV062ToV161(t *testing.T) {
	corpus.Dir(t)
	plane := must(controlplane.Start()) // v1.6.1 brings a policy that refuses older releases.
	t.Cleanup(func() { NewWithT(t).Expect(plane.Stop()).To(Succeed()) })
	upgradeGatewayAPI(rigOn(t, plane.Config), "v0.6.2", "v1.6.1")
}

func upgradeGatewayAPI(r *rig, from, to string) {
	old, next := fromCorpus(r.t, "gateway-api-standard-"+from), fromCorpus(r.t, "gateway-api-standard-"+to)
	r.apply(ours, old...)
	defines := func(object manifest.Fields) func(manifest.Fields) bool {
		return func(d manifest.Fields) bool { return manifest.IDOf(object).Is(manifest.DefinitionOf(d).Kind) }
	}
	var before []manifest.Fields
	for _, object := range load("testdata/gateway-objects.yaml") {
		if i := slices.IndexFunc(old, defines(object)); i >= 0 {
			r.Expect(crd.NewValidator(old[i]).Validate(object)).To(BeEmpty())
			r.applyWithStatus(object)
			before = append(before, r.get(object))
		}
	}

	var warnings []string
	for _, desired := range slices.Backward(next) { // The admission policy is last in its file.
		if slices.ContainsFunc(before, func(object manifest.Fields) bool { return defines(object)(desired) }) {
			warnings = append(warnings, r.upgrade(desired).Warnings...)
		} else if !manifest.IDOf(desired).Is(manifest.CRD) {
			r.apply(ours, desired)
		}
	}
	r.Expect(warnings).To(ConsistOf(And(HavePrefix("spec.rules[*].backendRefs[*]: Must have port"),
		HaveSuffix("(HTTPRoute default/portless)"))))
	for _, object := range before {
		after := r.getAt("v1beta1", object)
		r.Expect(after["spec"]).To(Equal(object["spec"]))
		r.Expect(manifest.Map(after, "status")).To(Equal(manifest.Map(object, "status")))
		r.apply("labeller", manifest.Fields{"apiVersion": after["apiVersion"], "kind": after["kind"], "metadata": manifest.Fields{
			"name": refOf(after).Name, "namespace": refOf(after).Namespace, "labels": manifest.Fields{"still": "writable"},
		}})
	}
}

func (r *rig) applyWithStatus(object manifest.Fields) {
	r.apply("user", object)
	if object["status"] != nil {
		r.Expect(r.tryApply("controller", object, "status")).To(Succeed())
	}
}

func TestCapsuleTenants(t *testing.T) {
	r := newRig(t)
	first := fromCorpus(t, "capsule-tenant-crd-v0.0.5")[0]
	must(apiconvert.Convert(first, func(kind schema.GroupVersionKind) bool { return kind.Version == "v1" }))
	r.apply(ours, first)
	tenant := parse(`{apiVersion: capsule.clastix.io/v1alpha1, kind: Tenant, metadata: {name: oil},
		spec: {owner: {name: alice, kind: User}, nodeSelector: {pool: oil}}, status: {size: 1, namespaces: [oil-dev]}}`)
	r.applyWithStatus(tenant)

	r.Expect(r.assess(fromCorpus(t, "capsule-tenant-crd-v0.1.0")[0]).Losses).To(ConsistOf(
		"spec.owner is not in the schema of v1beta1, and would be erased from 1 object (Tenant oil)"))

	desired := fromCorpus(t, "capsule-tenant-crd-v0.1.1")[0]
	r.Expect(r.assess(desired)).To(Equal(Assessment{Migrate: true}))
	webhook := r.newConverter(convertTenant)
	webhook.down.Store(true)
	r.begin(webhook.attach(desired))
	var progress Progress
	r.Expect(r.advance(desired, &progress, false, patience).Waiting).To(Equal(
		"waits for the conversion webhook at " + webhook.server.Listener.Addr().String() + " to convert its objects"))

	webhook.down.Store(false)
	r.finish(desired, progress)
	r.Expect(r.get(tenant)).
		To(And(HaveKeyWithValue("spec", tenant["spec"]), HaveKeyWithValue("status", tenant["status"])))
	webhook.down.Store(true) // Only what is stored as v1beta1 can now be read as v1beta1.
	r.Expect(r.getAt("v1beta1", tenant)["spec"]).
		To(Equal(parse(`{owners: [{name: alice, kind: User}], nodeSelector: {pool: oil}}`)))
}

func convertTenant(tenant manifest.Fields, to string) {
	spec := manifest.Map(tenant, "spec")
	if owner := spec["owner"]; to == "v1beta1" && owner != nil {
		spec["owners"] = []any{owner}
		delete(spec, "owner")
	} else if owners := manifest.Maps(spec, "owners"); to == "v1alpha1" && len(owners) > 0 {
		spec["owner"] = owners[0]
		delete(spec, "owners")
	}
}
