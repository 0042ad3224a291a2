package store

import (
	"bytes"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

var regenerations = []release.Regeneration{{Namespace: "ns", Name: "db", Key: "password", Token: "1"}}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/format1/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// format1 returns the Secrets of the bundle "mesh", laid out as format 1 has it. Clusters hold such Secrets, so the
// fixture only ever gains fields, and the names here are spelled out instead of taken from the code.
func format1(t *testing.T) map[string]*corev1.Secret {
	t.Helper()
	part := compressor.EncodeAll(fixture(t, "release.json"), nil)
	state := bytes.ReplaceAll(fixture(t, "ledger.json"), []byte("RELEASE-DIGEST"), []byte(digest.Short(part)))
	return byName([]corev1.Secret{
		{
			ObjectMeta: metav1.ObjectMeta{Namespace: "system", Name: "platformbundle.mesh.state"},
			Data:       map[string][]byte{"format": []byte("1"), "ledger": compressor.EncodeAll(state, nil)},
		},
		{ObjectMeta: metav1.ObjectMeta{Name: "platformbundle.mesh." + digest.Short(part) + "-0"}, Data: map[string][]byte{"part": part}},
	})
}

func TestFormat1KeepsOpening(t *testing.T) {
	g := NewWithT(t)
	r, err := open(t.Context(), "mesh", format1(t))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Found).To(BeTrue())

	began := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	install := release.Install{Input: "sha256:input", Release: "ns/app", Revision: 2}
	g.Expect(r.State).To(BeComparableTo(State{
		PendingSpec: "sha256:next", Account: "system:serviceaccount:ns:installer", Lacks: "a missing permission",
		BundleUID: "bundle-uid", Spec: "sha256:phases", Complete: true, Unproven: true, Settled: map[string]string{"base": "sha256:base"},
		Clock: Clock{Phase: "base", Since: began}, Installed: map[string]release.Install{"app": install},
		History: history.Ring{{
			Revision: 7, Digest: "sha256:output", Outcome: v1alpha1.OutcomeFailed, Cause: v1alpha1.CauseSpecChanged,
			Reason: v1alpha1.ReasonPhaseTimedOut, StartedAt: metav1.NewTime(began), FinishedAt: new(metav1.NewTime(began.Add(10 * time.Minute))),
			Created: 1, Updated: 2, Deleted: 3, Versions: []v1alpha1.VersionChange{{Component: "app", From: "1.0.0", To: "1.1.0"}},
		}},
		Runs: map[string]*hooks.Run{"app": {
			ID: "run-id", Event: hooks.Upgrade, Output: "sha256:app", Stage: hooks.Post, Next: 1, Started: "hook-uid", Failure: "a hook's failure", Attempt: 3,
			Unready: 2,
		}},
		Retired: []string{"ns/app"}, Orphans: []string{"app"}, RollbackToken: "once", HeedsNulls: true,
		Rollback: &Rollback{Spec: "sha256:given-up", Rejected: map[string]string{"app": "sha256:inputs"}, Message: "revision 6 failed"},
		Injected: []manifest.ID{manifest.NewID(manifest.APIService, "", "v1.example.com")}, Cautions: []string{"a preflight's warning"},
		Left: []string{"Namespace old is no longer in the bundle and was left in place: it is marked keep"}, LeftUnnamed: 4,
		LeftObjects: []manifest.ID{manifest.NewID(manifest.Namespace, "", "old")}, Generation: 9, Secrets: []string{"a password"},
		RegenerateToken: "ns/db/password@1", Regenerating: regenerations,
		Preview: &Preview{After: "sha256:progress", Status: v1alpha1.PlanStatus{
			Digest: "sha256:pending", Summary: "1 to remove, 1 to update, 1 to create", Create: 1, Update: 1, Remove: 1,
			Changes:  []string{"remove ConfigMap ns/old"},
			Versions: []v1alpha1.VersionChange{{Component: "app", From: "1.1.0", To: "1.2.0"}},
		}},
	}))

	namespace, job := manifest.NewID(manifest.Namespace, "", "ns"), manifest.NewID(manifest.Job, "ns", "setup")
	secret := func(name string) manifest.ID { return manifest.NewID(manifest.Secret, "ns", name) }
	cacerts, crd := secret("cacerts"), manifest.NewID(manifest.CRD, "", "widgets.example.com")
	g.Expect(r.Inventory).To(Equal(map[manifest.ID]*Entry{
		cacerts: {ID: cacerts, Version: "v1", Position: order.Position{Tier: 20}, LastApplied: apply.LastApplied{Overlay: "overlay-digest"}, Protected: true},
		crd: {
			ID: crd, Version: "v1", Position: order.Position{Tier: order.TierFoundation}, LastApplied: apply.LastApplied{Interim: true},
			Migration: &Migration{Hash: "crd-hash", Progress: crdmigrate.Progress{
				Stage: crdmigrate.StageRewriting, Done: 5, Total: 9, Basis: "basis-digest", Since: began.UnixMilli(), Sweep: 1, Continue: "page-token", After: "ns/w",
			}},
		},
		namespace: {ID: namespace, Version: "v1", Position: order.Position{Tier: order.TierFoundation}, Existed: true, Guest: true},
		job: {
			ID: job, Version: "v1", Position: order.Position{Phase: 1, Tier: order.TierWorkloads}, Ended: health.JobFailed, Component: "app", Orphan: true,
			LastApplied: apply.LastApplied{UID: "job-uid", Hash: "job-hash", Fingerprint: "job-fingerprint", Warnings: []string{"a server's warning"}},
		},
	}))

	g.Expect(r.Current.Phases).To(HaveExactElements(HaveField("Name", "base")))
	app := r.Current.ByName()["app"]
	g.Expect(app.Provenance).To(Equal(release.Provenance{
		Name: "app", Namespace: "ns", Spec: "sha256:component", Source: "sha256:source", Content: "sha256:content", Version: "1.1.0",
		Install: install, Provisional: true, Warnings: []string{"a render's warning"}, LookedUp: []manifest.ID{secret("password")},
		SkippedHooks: []manifest.ID{secret("test")},
		APIs:         release.Answers{"example.com/v1": true, "example.com/v2": false},
		SharedCRDs:   []string{"gadgets.example.com"},
		ReadsSecrets: true, Given: "sha256:given", Resolved: "v1.1.0",
		Sight: release.Sight{Digest: "sha256:sight", Lookups: []release.Lookup{{APIVersion: "v1", Kind: "Secret", Namespace: "ns", Name: "password"}}}, Takeover: release.TakeoverAsIs,
		OpenEnded: true, Regenerated: regenerations,
		Dropped: []release.DroppedField{{Object: manifest.NewID(manifest.Service, "ns", "web"), Path: ".spec.misplaced"}},
		Policy: release.Policy{
			Adopt: true, Recreate: true,
			Ignore: []v1alpha1.IgnoreRule{{
				Target: v1alpha1.Target{Group: "apps", Kind: "Deployment", Name: "web", Namespace: "ns", LabelSelector: "a=b"},
				Paths:  []string{"/spec/replicas"}, Managers: []string{"scaler"},
			}},
			Readiness: []v1alpha1.ReadinessRule{
				{Target: v1alpha1.Target{Kind: "Widget"}, Ready: "self.status.up", Failed: "self.status.broken"},
				{Target: v1alpha1.Target{Kind: "Job"}, Skip: true},
			},
		},
		Certificates: []release.Certificate{{
			Name: "app/web", Component: "app", Secret: secret("web-tls"), Labels: map[string]string{"a": "b"}, Annotations: map[string]string{"c": "d"},
			Profile: pki.Profile{
				CommonName: "web", Organizations: []string{"org"}, Units: []string{"unit"}, Hosts: []string{"web.ns.svc"},
				URIs: []string{"spiffe://mesh/web"}, Emails: []string{"web@example.com"}, Server: true, Client: true,
				Duration: 2 * time.Hour, RenewBefore: time.Minute, Key: pki.KeySpec{Algorithm: pki.ECDSA, Size: 384, PKCS8: true},
			},
			Keys: map[string]v1alpha1.SecretKey{"cert": "tls.crt"}, Idle: true, Issuer: secret("their-ca"), Service: "web",
			InjectInto: []v1alpha1.InjectionTarget{{Group: "apiregistration.k8s.io", Kind: "APIService", Name: "v1.example.com", LabelSelector: "a=b"}},
		}},
	}))
	g.Expect(r.Current.Certificates).To(Equal([]release.Certificate{
		{Name: "mesh", Secret: cacerts, Profile: pki.Profile{CA: true, Duration: time.Hour}, Mesh: true},
	}))
	g.Expect(r.Current.Namespaces).To(Equal([]v1alpha1.Namespace{
		{Name: "ns", Labels: map[string]string{"e": "f"}, Annotations: map[string]string{"g": "h"}},
	}))
	g.Expect(app.Hooks).To(HaveExactElements(And(
		HaveField("Object.ID", manifest.NewID(manifest.Job, "ns", "migrate")),
		HaveField("Object.Origin", manifest.Origin{File: "app/templates/hook.yaml", Line: 1}),
		HaveField("HookRules",
			release.HookRules{Events: []string{"post-upgrade"}, Policies: []string{"hook-succeeded"}}))))
	g.Expect(app.Objects).To(HaveExactElements(And(
		HaveField("ID", manifest.ID{Group: "example.com", Kind: "Widget", Namespace: "ns", Name: "w"}),
		HaveField("Origin", manifest.Origin{File: "app/templates/widget.yaml", Line: 3}),
		HaveField("Hash", "b24bc21697e1c77ac3598e26d1f72b5e"), HaveField("Unresolved", true))))
	g.Expect(r.Pending.Equal(r.Current)).To(BeTrue())
	g.Expect(r.Previous.ByName()["app"].Objects[0]).
		To(BeIdenticalTo(app.Objects[0]), "two releases share an unchanged object")
}

func TestANewerFormatIsRefused(t *testing.T) {
	secrets := format1(t)
	secrets["platformbundle.mesh.state"].Data["format"] = []byte("99")
	_, err := open(t.Context(), "mesh", secrets)
	NewWithT(t).Expect(err).To(And(HaveField("Class", fault.Blocked), HaveField("Reason", v1alpha1.ReasonStateUnreadable),
		MatchError(HavePrefix("Secret system/platformbundle.mesh.state has state format 99"))))
}

func TestReserved(t *testing.T) {
	for id, want := range map[manifest.ID]bool{
		manifest.NewID(manifest.Secret, "system", "platformbundle.any"):    true,
		manifest.NewID(manifest.Secret, "system", "platformbundle-values"): false,
		manifest.NewID(manifest.Secret, "other", "platformbundle.any"):     false,
		manifest.NewID(manifest.ConfigMap, "system", "platformbundle.any"): false,
	} {
		NewWithT(t).Expect((&Store{namespace: "system"}).Reserved(id)).To(Equal(want), id.String())
	}
}
