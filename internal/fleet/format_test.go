package fleet

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/randfill"

	"github.com/platformbundle/operator/internal/fleet/content"
)

// openWhole fails unless a stored document is written back as it was read.
func openWhole[T head | storedCA | content.Content](g Gomega, name string) *T {
	stored, err := os.ReadFile("testdata/format1/" + name)
	g.Expect(err).NotTo(HaveOccurred())
	opened := new(T)
	g.Expect(json.Unmarshal(stored, opened)).To(Succeed())
	g.Expect(json.Marshal(opened)).To(MatchJSON(stored))
	return opened
}

func TestStoredProgressOpensWhole(t *testing.T) {
	g := NewWithT(t)
	g.Expect(openWhole[head](g, "progress.json").Progress.Needed()).To(ConsistOf("sha256:aa", "sha256:bb", "sha256:cc"))
}

func TestAStoredCAOpensWhole(t *testing.T) {
	g := NewWithT(t)
	stored := openWhole[storedCA](g, "authority.json")
	g.Expect(stored.Whole()).To(BeTrue())
	stored = openWhole[storedCA](g, "authority.json")
	stored.CA.Next.Key = "damaged"
	g.Expect(stored.Whole()).To(BeFalse(), "a CA with a damaged key counts as lost")
}

// Other digests would have an upgraded hub make a revision, and write to every member.
func TestAStoredRevisionKeepsItsDigests(t *testing.T) {
	g := NewWithT(t)
	stored, revisions := openWhole[content.Content](g, "revision.json"), newCatalog()
	revisions.add("stored", stored)
	want, _ := revisions.Want("stored", "eu-1", map[string]string{"size": "small"})
	g.Expect([]string{stored.Digest(), want.Spec, want.Content}).To(HaveExactElements(
		"sha256:9486690835dc2400247f27849df09e2cd9a4edd517900dad649e1db6c20befd4",
		"71058535d53a876fb21c41eceae84784", "71058535d53a876fb21c41eceae84784"))
}

func TestSameRecordSeesEveryField(t *testing.T) {
	var full record
	randfill.NewWithSeed(1).NilChance(0).Fill(&full)
	full.Failing, full.Since, full.BundleReadyAt = true, new(metav1.NowMicro()), new(metav1.Now())
	for _, applied := range []bool{false, true} {
		for i := range fieldsOf(&full, applied).NumField() {
			partial := full.DeepCopy()
			if fieldsOf(partial, applied).Field(i).SetZero(); sameRecord(&full, partial) {
				t.Errorf("a change of %s would not be written", fieldsOf(partial, applied).Type().Field(i).Name)
			}
		}
	}
	if !sameRecord(&full, full.DeepCopy()) {
		t.Error("a record differs from its copy")
	}
}

func fieldsOf(r *record, applied bool) reflect.Value {
	if applied {
		return reflect.ValueOf(&r.Applied).Elem()
	}
	return reflect.ValueOf(r).Elem()
}

func TestRecordNamesAreValidAndDistinct(t *testing.T) {
	g := NewWithT(t)
	g.Expect(recordName("platform", "eu-1")).To(Equal("platform.eu-1"))
	seen := map[string]bool{}
	for _, names := range [][2]string{
		{"a.b", "c"}, {"a", "b.c"}, {"a", "b-c"}, {"a", "B_c"}, {"a", "_"}, {"a", strings.Repeat("long.", 50) + "x"},
	} {
		name := recordName(names[0], names[1])
		g.Expect(validation.IsDNS1123Subdomain(name)).To(BeEmpty())
		g.Expect(seen).NotTo(HaveKey(name))
		seen[name] = true
	}
}
