package apply

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func restored(t *testing.T, json string) *manifest.Object {
	t.Helper()
	object, err := manifest.Restore(manifest.Origin{}, []byte(json))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

// applied returns what an apply of desired leaves in the state and in the cluster.
func applied(desired *manifest.Object) (LastApplied, *live.Object) {
	return LastApplied{UID: "uid", Hash: desired.Hash, Fingerprint: "print"},
		&live.Object{UID: "uid", Fingerprints: map[string]string{"platformbundle": "print"}}
}

func holds(last LastApplied, desired *manifest.Object, actual *live.Object) bool {
	return last.Holds(Request{Object: desired, Live: actual})
}

// sent returns the body that the bundle "mesh" would send.
func sent(t *testing.T, request Request) manifest.Fields {
	t.Helper()
	request.Bundle = "mesh"
	body, err := request.body("")
	if err != nil {
		t.Fatal(err)
	}
	return restored(t, string(body)).Fields()
}

func TestLastAppliedHolds(t *testing.T) {
	desired := restored(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "x"}}`)
	for name, c := range map[string]struct {
		change func(*LastApplied, *live.Object)
		want   bool
	}{
		"written by another elsewhere": {func(_ *LastApplied, o *live.Object) { o.ResourceVersion, o.Generation = "9", 9 }, true},
		"rendered differently":         {func(r *LastApplied, _ *live.Object) { r.Hash = "older" }, false},
		"recreated":                    {func(_ *LastApplied, o *live.Object) { o.UID = "other" }, false},
		"edited":                       {func(_ *LastApplied, o *live.Object) { o.Fingerprints["platformbundle"] = "other" }, false},
		"applied only as a guest":      {func(_ *LastApplied, o *live.Object) { o.Fingerprints = map[string]string{"platformbundle:b": "print"} }, false},
	} {
		last, actual := applied(desired)
		c.change(&last, actual)
		NewWithT(t).Expect(holds(last, desired, actual)).To(Equal(c.want), name)
	}
	last, _ := applied(desired)
	NewWithT(t).Expect(holds(last, desired, nil)).To(BeFalse(), "deleted")
}

func TestCeding(t *testing.T) {
	const ca, open, closed = `"clientConfig": {"caBundle": "abc"}`, `"failurePolicy": "Ignore"`, `"failurePolicy": "Fail"`
	ours, other := []string{"platformbundle"}, []string{"istiod"}
	for _, c := range []struct {
		name, desired, key string
		actual             live.TrustValue
		holds, sent        bool
	}{
		{"an injected CA", ca, "w/caBundle", live.TrustValue{Value: "other", Managers: other}, true, false},
		{"an emptied CA", ca, "w/caBundle", live.TrustValue{Managers: other}, false, true},
		{"a CA changed under our name", ca, "w/caBundle", live.TrustValue{Value: "other", Managers: ours}, false, true},
		{"an untouched policy", open, "w/failurePolicy", live.TrustValue{Value: "Ignore", Managers: ours}, true, true},
		{"a raised policy", open, "w/failurePolicy", live.TrustValue{Value: "Fail", Managers: other}, true, false},
		{"a policy that we had raised", open, "w/failurePolicy", live.TrustValue{Value: "Fail", Managers: ours}, false, true},
		{"a lowered policy", closed, "w/failurePolicy", live.TrustValue{Value: "Ignore", Managers: other}, false, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := NewWithT(t)
			desired := restored(t, `{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
				"metadata": {"name": "x"}, "webhooks": [{"name": "w", `+c.desired+`}]}`)
			last, actual := applied(desired)
			actual.Trust = map[string]live.TrustValue{c.key: c.actual}
			g.Expect(holds(last, desired, actual)).To(Equal(c.holds))
			field := manifest.TrustFields(sent(t, Request{Object: desired, Live: actual}))[0]
			g.Expect(field.Key).To(Equal(c.key))
			if (field.Value() != "") != c.sent {
				t.Errorf("sent %q, want a value: %t", field.Value(), c.sent)
			}
		})
	}
}

func TestOnlyAnOwnerLabelsAnObject(t *testing.T) {
	const copied = `, "labels": {"a": "b", "platformbundle.io/bundle": "other"}`
	for _, c := range []struct {
		labels string
		guest  bool
		want   map[string]string
	}{
		{"", false, map[string]string{"platformbundle.io/bundle": "mesh"}},
		{copied, false, map[string]string{"a": "b", "platformbundle.io/bundle": "mesh"}},
		{copied, true, map[string]string{"a": "b"}},
	} {
		namespace := restored(t, `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "x"`+c.labels+`}}`)
		NewWithT(t).Expect(manifest.TextMap(sent(t, Request{Object: namespace, Guest: c.guest}), "metadata", "labels")).To(Equal(c.want))
	}
}
