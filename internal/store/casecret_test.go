package store

import (
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/pki"
)

// caEpoch is a time at which the fixture's roots are valid. Their keys were made for it, and protect nothing.
var caEpoch = time.Date(2030, 1, 4, 0, 0, 0, 0, time.UTC)

func (r rig) putCASecret(bundle, format string, authorities []byte) {
	r.Expect(r.store.create(r.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "platformbundle." + bundle + ".ca"}, Type: "platformbundle.io/state",
		Data: map[string][]byte{"format": []byte(format), "authorities.json": authorities},
	})).Error().NotTo(HaveOccurred())
}

func (r rig) loadCASecret(bundle string) *CASecret {
	caSecret, err := r.store.LoadCASecret(r.t.Context(), bundle)
	r.Expect(err).NotTo(HaveOccurred())
	return caSecret
}

func (r rig) saveCASecret(caSecret *CASecret) {
	r.Expect(r.store.SaveCASecret(r.t.Context(), caSecret)).To(Succeed())
}

func (r rig) caSecretFormat() {
	r.putCASecret("mesh", "1", fixture(r.t, "authorities.json"))
	authorities := r.loadCASecret("mesh").Authorities
	r.Expect(authorities).To(HaveKeyWithValue("ns/their-ca", And(
		HaveField("Stage", v1alpha1.StageStable), HaveField("Active.External", true), HaveField("Declined", true))))
	own := authorities[""]
	r.Expect(own).To(And(
		HaveField("Stage", v1alpha1.StageTrusting), HaveField("Token", "second"), HaveField("Since", caEpoch),
		HaveField("Retired", HaveExactElements(HaveField("Subject.CommonName", "retired"))),
		HaveField("RetiredUntil", time.Date(2030, 4, 1, 0, 0, 0, 0, time.UTC))))

	r.Expect(own.Follow(pki.Policy{Token: "second"}, false, caEpoch)).To(Succeed())
	for _, signer := range []string{"active", "next"} {
		if signer == "next" {
			own.Switch(caEpoch)
		}
		r.Expect(own.Issue(pki.Profile{CommonName: "web", Duration: time.Hour, Key: pki.KeySpec{Algorithm: pki.ECDSA}},
			caEpoch)).
			To(HaveField("Chain", HaveExactElements(HaveField("Issuer.CommonName", signer))))
	}

	r.putCASecret("newer", "2", nil)
	r.Expect(r.store.LoadCASecret(r.t.Context(), "newer")).Error().
		To(HaveField("Reason", v1alpha1.ReasonStateUnreadable))
}

func (r rig) caSecretWrites() {
	r.putCASecret("source", "1", fixture(r.t, "authorities.json"))
	caSecret := r.loadCASecret("mesh")
	r.saveCASecret(caSecret)
	r.Expect(r.secrets("authorities")).To(BeEmpty())

	caSecret.Authorities = r.loadCASecret("source").Authorities
	r.saveCASecret(caSecret)
	r.Expect(r.store.Delete(r.t.Context(), "mesh")).To(Succeed())
	written := r.secrets("authorities")
	r.Expect(written).To(HaveExactElements(And(HaveField("Name", "platformbundle.mesh.ca"), HaveField("Data", And(
		HaveKeyWithValue("format", []byte("1")), HaveKeyWithValue("authorities.json", MatchJSON(fixture(r.t, "authorities.json"))),
	)))), "it outlives the rest of the state")

	r.Expect(r.store.DeleteCASecret(r.t.Context(), "mesh")).To(Succeed())
	caSecret.Lose(only("another Secret"))
	r.saveCASecret(caSecret)
	r.Expect(r.secrets("authorities")).To(BeEmpty(), "an unchanged CA Secret is not written")
	caSecret.Lose(only(written[0].UID))
	r.saveCASecret(caSecret)

	late := r.loadCASecret("mesh")
	caSecret.Authorities[""].Token, late.Authorities[""].Token = "winner", "loser"
	r.saveCASecret(caSecret)
	r.Expect(r.store.SaveCASecret(r.t.Context(), late)).To(MatchError(ErrStale))
	r.Expect(r.loadCASecret("mesh").Authorities[""].Token).To(Equal("winner"))
}

func (r rig) caSecretDamaged() {
	for bundle, content := range map[string]string{
		"cut": `{"": {"stage"`, "null": `{"": null}`, "no-roots": `{"": {"stage": "Stable", "active": {}}}`,
		"bad-pem": `{"": {"stage": "Stable", "active": {"roots": "text"}}}`,
	} {
		r.putCASecret(bundle, "1", []byte(content))
		r.Expect(r.loadCASecret(bundle).Authorities).To(BeEmpty(), bundle)
	}
}
