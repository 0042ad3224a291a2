package store

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/test/controlplane"
)

// rig is a store in a namespace of its own, which does not exist at first.
type rig struct {
	*WithT
	t     *testing.T
	store *Store
	// config leads to the store's cluster.
	config *rest.Config
}

func TestStore(t *testing.T) {
	plane, err := controlplane.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { NewWithT(t).Expect(plane.Stop()).To(Succeed()) })
	for name, test := range map[string]func(rig){
		"round-trip": rig.roundTrip, "split": rig.split, "bounded": rig.bounded, "stale": rig.stale,
		"damaged-release": rig.damagedRelease, "damaged-state": rig.damagedState, "lost": rig.lost, "neighbours": rig.neighbours,
		"migration": rig.migration, "successes": rig.successes, "small-change": rig.smallChange, "crash": rig.crash,
		"ca-format": rig.caSecretFormat, "ca-writes": rig.caSecretWrites, "ca-damaged": rig.caSecretDamaged,
		"refused": rig.refused,
	} {
		t.Run(name, func(t *testing.T) {
			store, err := NewStore(plane.Config, name)
			r := rig{WithT: NewWithT(t), t: t, store: store, config: plane.Config}
			r.Expect(err).NotTo(HaveOccurred())
			test(r)
		})
	}
}

var configID = manifest.NewID(manifest.ConfigMap, "ns", "config")

// noise needs two parts, however well it is compressed.
func noise() string {
	data := make([]byte, partSize*5/4)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // It never fails.
	return base64.StdEncoding.EncodeToString(data)
}

func (r rig) release(value string) *release.Release {
	object, err := manifest.NewObject(manifest.Origin{File: "a.yaml", Line: 1}, manifest.Fields{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": manifest.Fields{"namespace": "ns", "name": "config"}, "data": manifest.Fields{"k": value},
	})
	r.Expect(err).NotTo(HaveOccurred())
	component := &release.Component{Provenance: release.Provenance{Name: "app"}, Objects: []*manifest.Object{object}}
	return &release.Release{Phases: []release.Phase{{Name: "base", Components: []*release.Component{component}}}}
}

func (r rig) load(bundle string) *Record {
	record, err := r.store.Load(r.t.Context(), bundle)
	r.Expect(err).NotTo(HaveOccurred())
	return record
}

func (r rig) save(record *Record) { r.Expect(r.store.Save(r.t.Context(), record)).To(Succeed()) }

// saved stores a record that has value in both its state and its release.
func (r rig) saved(bundle, value string) *Record {
	record := r.load(bundle)
	record.BundleUID, record.Left, record.Current = "uid", []string{value}, r.release(value)
	record.Inventory[configID] = &Entry{ID: configID, Version: "v1"}
	r.save(record)
	return record
}

// expectStored prints no difference, which could be megabytes.
func (r rig) expectStored(want *Record) {
	r.t.Helper()
	got := r.load(want.Bundle)
	r.Expect(Equal(want.State).Match(got.State)).To(BeTrue(), "ledger")
	r.Expect(got.Inventory).To(Equal(want.Inventory))
	r.Expect(got.Current.Equal(want.Current)).To(BeTrue(), "current release")
	r.Expect(got.Previous.Equal(want.Previous)).To(BeTrue(), "previous release")
}

// secrets lists those that hold a state or a release, by name: a head comes after its parts.
func (r rig) secrets(content string) []corev1.Secret {
	list, err := r.store.secrets.List(r.t.Context(),
		metav1.ListOptions{LabelSelector: "platformbundle.io/state=" + content})
	r.Expect(err).NotTo(HaveOccurred())
	return list.Items
}

func (r rig) expectSecrets(state, release int) {
	r.t.Helper()
	r.Expect([]int{len(r.secrets("ledger")), len(r.secrets("release"))}).To(Equal([]int{state, release}))
}

func (r rig) damage(part corev1.Secret) {
	part.Data["part"][0]++
	r.Expect(r.store.secrets.Update(r.t.Context(), &part, metav1.UpdateOptions{})).Error().NotTo(HaveOccurred())
}

func (r rig) inventories() (map[Holder]Holding, error) {
	return r.store.Inventories(r.t.Context())
}

func (r rig) roundTrip() {
	r.Expect(r.load("mesh").Found).To(BeFalse())
	r.expectStored(r.saved("mesh", "<html> & \u2028 é"))
	r.expectSecrets(1, 1)
	r.Expect(r.secrets("ledger")[0]).To(And(
		HaveField("Name", "platformbundle.mesh.state"), HaveField("Type", BeEquivalentTo("platformbundle.io/state")),
		HaveField("Labels", HaveKeyWithValue("platformbundle.io/state-of", "mesh")),
		HaveField("OwnerReferences", BeEmpty())))
}

func (r rig) split() {
	r.expectStored(r.saved("mesh", noise()))
	r.expectSecrets(3, 3)
	r.Expect(r.secrets("ledger")[2].Data).
		To(HaveKeyWithValue("ledger-parts", MatchRegexp(`^\{"digest":"[0-9a-f]{32}","parts":2\}$`)))
	r.Expect(r.inventories()).
		To(Equal(map[Holder]Holding{{Name: "mesh", UID: "uid"}: {Objects: []manifest.ID{configID}}}))

	r.expectStored(r.saved("mesh", "small again"))
	r.expectSecrets(1, 1)
}

func (r rig) bounded() {
	record := r.saved("mesh", "first")
	for i := range 5 {
		record.Previous, record.Current = record.Current, r.release(fmt.Sprint(i))
		r.save(record)
	}
	r.expectStored(record)
	r.expectSecrets(1, 2)

	before := r.secrets("release")
	r.save(r.load("mesh"))
	r.Expect(r.secrets("release")).To(Equal(before))
}

// stale also stands for a crash between the parts and the head.
func (r rig) stale() {
	beforeCreation := r.load("mesh")
	beforeUpdate := r.saved("mesh", "first")
	winner := r.saved("mesh", "second")
	for _, loser := range []*Record{beforeCreation, beforeUpdate} {
		loser.Current = r.release("late")
		r.Expect(r.store.Save(r.t.Context(), loser)).To(MatchError(ErrStale))
	}
	r.expectStored(winner)
	r.expectSecrets(1, 2)
	r.save(r.load("mesh"))
	r.expectSecrets(1, 1)
}

func (r rig) damagedRelease() {
	whole := r.saved("mesh", noise())
	r.damage(r.secrets("release")[1])
	record := r.load("mesh")
	r.Expect(record.Current.Equal(nil)).To(BeTrue(), "the release is dropped")
	r.Expect(record.Inventory).To(HaveKey(configID))
	r.Expect(record.Unproven).To(BeTrue())

	record.Current = whole.Current
	r.save(record)
	r.expectStored(record)
}

func (r rig) damagedState() {
	r.saved("mesh", noise())
	r.damage(r.secrets("ledger")[0])
	r.Expect(r.load("mesh").Found).To(BeFalse())
	r.Expect(r.inventories()).To(BeEmpty())

	r.expectStored(r.saved("mesh", "rebuilt"))
	r.expectSecrets(1, 1)
}

func (r rig) lost() {
	record := r.saved("mesh", "value")
	record.Lose(only("another Secret"))
	r.Expect(record.Changed()).To(BeFalse())
	for _, secret := range append(r.secrets("ledger"), r.secrets("release")...) {
		r.Expect(r.store.secrets.Delete(r.t.Context(), secret.Name, metav1.DeleteOptions{})).To(Succeed())
		record.Lose(only(secret.UID))
		r.Expect(record.Changed()).To(BeTrue())
	}
	r.save(record)
	r.expectStored(record)
}

func (r rig) neighbours() {
	r.saved("mesh", "same")
	neighbour := r.saved("mesh.state", "same")
	r.Expect(r.store.Delete(r.t.Context(), "mesh")).To(Succeed())
	r.expectStored(neighbour)
	r.expectSecrets(1, 1)
}

func only(gone types.UID) func(types.UID) bool {
	return func(uid types.UID) bool { return uid == gone }
}

// refused uses a name that no Secret can have.
func (r rig) refused() {
	ctx, name := r.t.Context(), "UPPER"
	r.Expect(r.store.EnsureNamespace(ctx)).To(Succeed())
	for what, err := range map[string]error{
		"the bundle's state": r.store.Save(ctx, NewRecord(name)),
		"the fleet's state":  r.store.SaveFleet(ctx, &Fleet{name: name}),
		"the fleet's CA":     r.store.SaveFleetCA(ctx, &FleetCA{fleet: name}, []byte("{}")),
	} {
		r.Expect(err).To(MatchError(HavePrefix("saving " + what + ": ")))
		r.Expect(err).To(HaveField("Reason", v1alpha1.ReasonStateUnwritable))
	}
}
