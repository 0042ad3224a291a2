package store

import (
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/pki"
)

// vaultEpoch is a time at which the fixture's roots are valid. Their keys were made for it, and protect nothing.
var vaultEpoch = time.Date(2030, 1, 4, 0, 0, 0, 0, time.UTC)

func (r rig) putVault(bundle, format string, authorities []byte) {
	r.Expect(r.store.create(r.t.Context(), &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "platformbundle." + bundle + ".ca"}, Type: "platformbundle.io/state",
		Data: map[string][]byte{"format": []byte(format), "authorities.json": authorities},
	})).Error().NotTo(HaveOccurred())
}

func (r rig) loadVault(bundle string) *Vault {
	vault, err := r.store.LoadVault(r.t.Context(), bundle)
	r.Expect(err).NotTo(HaveOccurred())
	return vault
}

func (r rig) saveVault(vault *Vault) { r.Expect(r.store.SaveVault(r.t.Context(), vault)).To(Succeed()) }

func (r rig) vaultFormat() {
	r.putVault("mesh", "1", fixture(r.t, "authorities.json"))
	authorities := r.loadVault("mesh").Authorities
	r.Expect(authorities).To(HaveKeyWithValue("ns/their-ca", And(
		HaveField("Stage", v1alpha1.StageStable), HaveField("Active.External", true), HaveField("Declined", true))))
	own := authorities[""]
	r.Expect(own).To(And(
		HaveField("Stage", v1alpha1.StageTrusting), HaveField("Token", "second"), HaveField("Since", vaultEpoch),
		HaveField("Retired", HaveExactElements(HaveField("Subject.CommonName", "retired"))),
		HaveField("RetiredUntil", time.Date(2030, 4, 1, 0, 0, 0, 0, time.UTC))))

	r.Expect(own.Follow(pki.Policy{Token: "second"}, false, vaultEpoch)).To(Succeed())
	for _, signer := range []string{"active", "next"} {
		if signer == "next" {
			own.Switch(vaultEpoch)
		}
		r.Expect(own.Issue(pki.Profile{CommonName: "web", Duration: time.Hour, Key: pki.KeySpec{Algorithm: pki.ECDSA}}, vaultEpoch)).
			To(HaveField("Chain", HaveExactElements(HaveField("Issuer.CommonName", signer))))
	}

	r.putVault("newer", "2", nil)
	r.Expect(r.store.LoadVault(r.t.Context(), "newer")).Error().To(HaveField("Reason", v1alpha1.ReasonStateUnreadable))
}

func (r rig) vaultWrites() {
	r.putVault("source", "1", fixture(r.t, "authorities.json"))
	vault := r.loadVault("mesh")
	r.saveVault(vault)
	r.Expect(r.secrets("authorities")).To(BeEmpty())

	vault.Authorities = r.loadVault("source").Authorities
	r.saveVault(vault)
	r.Expect(r.store.Delete(r.t.Context(), "mesh")).To(Succeed())
	written := r.secrets("authorities")
	r.Expect(written).To(HaveExactElements(And(HaveField("Name", "platformbundle.mesh.ca"), HaveField("Data", And(
		HaveKeyWithValue("format", []byte("1")), HaveKeyWithValue("authorities.json", MatchJSON(fixture(r.t, "authorities.json"))),
	)))), "it outlives the rest of the state")

	r.Expect(r.store.DeleteVault(r.t.Context(), "mesh")).To(Succeed())
	vault.Lose(only("another Secret"))
	r.saveVault(vault)
	r.Expect(r.secrets("authorities")).To(BeEmpty(), "an unchanged vault is not written")
	vault.Lose(only(written[0].UID))
	r.saveVault(vault)

	late := r.loadVault("mesh")
	vault.Authorities[""].Token, late.Authorities[""].Token = "winner", "loser"
	r.saveVault(vault)
	r.Expect(r.store.SaveVault(r.t.Context(), late)).To(MatchError(ErrStale))
	r.Expect(r.loadVault("mesh").Authorities[""].Token).To(Equal("winner"))
}

func (r rig) vaultDamaged() {
	for bundle, content := range map[string]string{
		"cut": `{"": {"stage"`, "null": `{"": null}`, "no-roots": `{"": {"stage": "Stable", "active": {}}}`,
		"bad-pem": `{"": {"stage": "Stable", "active": {"roots": "text"}}}`,
	} {
		r.putVault(bundle, "1", []byte(content))
		r.Expect(r.loadVault(bundle).Authorities).To(BeEmpty(), bundle)
	}
}
