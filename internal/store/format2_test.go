package store

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/test/apiproxy"
)

// format2 is format1 for the next format. Each fixture names only those before it.
func format2(t *testing.T) map[string]*corev1.Secret {
	t.Helper()
	var secrets []corev1.Secret
	digests := map[string]string{}
	for _, name := range []string{"piece.json", "inventory.json", "release.json", "ledger.json"} {
		text := fixture(t, "../format2/"+name)
		for other, sum := range digests {
			text = bytes.ReplaceAll(text, []byte("DIGEST-OF-"+other), []byte(sum))
		}
		packed := compressor.EncodeAll(text, nil)
		digests[name] = digest.Short(packed)
		secret := corev1.Secret{Data: map[string][]byte{"part": packed}}
		secret.Name = "platformbundle.mesh." + digests[name] + "-0"
		if name == "ledger.json" {
			secret.Name, secret.Data = "platformbundle.mesh.state", map[string][]byte{"format": []byte("2"), "ledger": packed}
		}
		secrets = append(secrets, secret)
	}
	return byName(secrets)
}

func TestFormat2KeepsOpening(t *testing.T) {
	g, secrets := NewWithT(t), format2(t)
	r, err := open(t.Context(), "mesh", secrets)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Inventory).To(HaveKey(configID))
	g.Expect(r.Rollback.Undone).To(BeTrue())
	g.Expect(r.History[0].Components).To(HaveExactElements("app"))
	g.Expect(r.Successes).To(HaveExactElements(And(
		HaveField("Revision", int64(3)), HaveField("Secrets", []string{"a password"}),
		HaveField("Regenerated", regenerations), HaveField("Release", BeNil()))))

	render, _, err := listing{"mesh", secrets}.readRelease(r.Successes[0].at.root, nil)
	g.Expect(err).NotTo(HaveOccurred())
	app := render.ByName()["app"]
	g.Expect(app.Objects).To(HaveExactElements(HaveField("Origin.Line", 3), HaveField("Origin.Line", 8)))
	g.Expect(app.Values).To(Equal(release.Values{Plain: `{"key":"a password"}`, Masked: `{"key":"[redacted]"}`}))
}

// migration saves what format 1 has stored, which must lose nothing and need no new render.
func (r rig) migration() {
	r.Expect(r.store.EnsureNamespace(r.t.Context())).To(Succeed())
	for name, secret := range format1(r.t) {
		content := map[bool]string{true: "ledger", false: "release"}[strings.HasSuffix(name, ".state")]
		r.Expect(r.store.create(r.t.Context(), newSecret(name, "mesh", content, secret.Data))).Error().
			NotTo(HaveOccurred())
	}
	record, renders := r.load("mesh"), r.secrets("release")
	record.Successes = []Success{{Revision: 6, Release: record.Previous}}
	r.save(record)
	r.expectStored(record)
	r.Expect(r.secrets("ledger")[0].Data).To(HaveKeyWithValue("format", []byte("2")))
	r.Expect(r.secrets("release")).To(Equal(renders))

	old := record.Previous
	record.Current, record.Previous, record.Pending = r.release("next"), nil, nil
	r.save(record)
	r.expectRender(r.load("mesh"), 0, old)
}

func (r rig) expectRender(record *Record, success int, want *release.Release) {
	r.t.Helper()
	got, err := r.store.Render(r.t.Context(), record, record.Successes[success])
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(got.Equal(want)).To(BeTrue())
}

func (r rig) successes() {
	record, large := r.load("mesh"), r.release(noise()).Phases[0].Components[0]
	large.Name, large.Values = "large", release.Values{Plain: `{"object":null}`}
	var renders []*release.Release
	for i := range 8 {
		next := r.release(fmt.Sprint(i))
		next.Phases[0].Components = append(next.Phases[0].Components, large)
		renders = slices.Insert(renders, 0, next)
		record.Previous, record.Current = record.Current, next
		record.Successes = slices.Insert(record.Successes[:min(i, 4)], 0, Success{Revision: int64(i), Release: next})
		r.save(record)
	}
	r.expectSecrets(1, 5+2)
	r.Expect(record.locations).To(HaveLen(2))
	for _, record := range []*Record{record, r.load("mesh")} {
		r.Expect(record.Current.ByName()["large"].Values).To(Equal(large.Values))
		for i, success := range record.Successes {
			r.Expect(success.Release != nil).To(Equal(i < 2), "only the current and the previous render are in memory")
			r.expectRender(record, i, renders[i])
		}
	}

	oldest := record.Successes[4].at.root.names("mesh")[0]
	r.Expect(r.store.secrets.Delete(r.t.Context(), oldest, metav1.DeleteOptions{})).To(Succeed())
	r.Expect(r.load("mesh").Successes).To(HaveLen(4))
	record.Lose(only(record.secrets[oldest]))
	r.save(record)
	r.Expect(record.Successes).To(HaveLen(4))
}

func (r rig) smallChange() {
	record := r.load("mesh")
	// fill gives one object, in the middle, a value of more lines.
	fill := func(value string) {
		component, line := &release.Component{Provenance: release.Provenance{Name: "app"}}, 1
		for i := range 10_000 {
			name := fmt.Sprint("config-", i)
			text := digest.Short([]byte(name))
			if i == 5_000 {
				text += value
			}
			object, _ := manifest.NewObject(manifest.Origin{File: "all.yaml", Line: line}, manifest.Fields{
				"apiVersion": "v1", "kind": "ConfigMap",
				"metadata": manifest.Fields{"namespace": "ns", "name": name}, "data": manifest.Fields{"k": text},
			})
			component.Objects, line = append(component.Objects, object), line+8+strings.Count(text, "\n")
			record.Inventory[object.ID] = &Entry{ID: object.ID, Version: "v1", LastApplied: apply.LastApplied{
				UID: types.UID(digest.Short([]byte("uid" + name))), Hash: object.Hash, Fingerprint: digest.Short([]byte(text)),
			}}
		}
		record.Previous = record.Current
		record.Current = &release.Release{Phases: []release.Phase{{Name: "base", Components: []*release.Component{component}}}}
		r.save(record)
	}
	seen := map[string]bool{}
	written := func() (size int) {
		for _, secret := range append(r.secrets("ledger"), r.secrets("release")...) {
			if !seen[secret.ResourceVersion] {
				size += len(secret.Data["part"]) + len(secret.Data["ledger"])
			}
			seen[secret.ResourceVersion] = true
		}
		return size
	}
	fill("")
	whole := written()
	fill("\nanother line")
	part := written()
	r.t.Logf("%d bytes written at first, and %d for one changed object", whole, part)
	r.Expect(part).To(BeNumerically("<", 150<<10))
	r.Expect(part).To(BeNumerically("<", whole/5))
	r.expectStored(record)
	r.Expect(r.inventories()).To(HaveKeyWithValue(Holder{Name: "mesh"}, HaveField("Objects", HaveLen(10_000))))
}

// crash cuts a save off after each of its writes, among them those of pieces of a release and of an inventory.
func (r rig) crash() {
	proxy, err := apiproxy.Start(r.config)
	r.Expect(err).NotTo(HaveOccurred())
	defer proxy.Close()
	config, err := clientcmd.RESTConfigFromKubeConfig(proxy.Kubeconfig())
	r.Expect(err).NotTo(HaveOccurred())
	failing, err := NewStore(config, r.store.namespace)
	r.Expect(err).NotTo(HaveOccurred())
	at := func(value string) *Record {
		record := r.load("mesh")
		record.Spec, record.Current = value, r.release(strings.Repeat(value, largestInlineComponent))
		record.Successes = []Success{{Revision: 1, Release: record.Current}}
		for i := range largestInlineInventory + 1 {
			id := manifest.NewID(manifest.ConfigMap, "ns", fmt.Sprint(i))
			record.Inventory[id] = &Entry{ID: id, Version: value}
		}
		return record
	}
	r.save(at("old"))
	whole, outcomes := len(r.secrets("ledger"))+len(r.secrets("release")), map[string]int{}
	for writes, done := 1, false; !done; writes++ {
		proxy.Restore()
		cut := proxy.CutAfter(writes)
		ctx, die := context.WithCancel(r.t.Context())
		go func() {
			select {
			case <-cut:
				die()
			case <-ctx.Done():
			}
		}()
		done = failing.Save(ctx, at("new")) == nil
		die()
		found := r.load("mesh")
		r.expectStored(at(found.Spec))
		r.expectRender(found, 0, found.Current)
		outcomes[found.Spec]++

		r.save(at("old"))
		r.Expect(len(r.secrets("ledger"))+len(r.secrets("release"))).
			To(Equal(whole), "the next save leaves nothing spare")
	}
	r.Expect(outcomes).To(And(HaveLen(2), HaveEach(BeNumerically(">", 2))))
}
