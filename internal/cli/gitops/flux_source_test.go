package gitops

import (
	"slices"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestAProviderIsCarriedOverOnlyForItsRegistries(t *testing.T) {
	for address, want := range map[string]v1alpha1.CloudIdentity{
		"oci://team.azurecr.io/charts": v1alpha1.IdentityAzure, "https://team.azurecr.io/helm": "", "oci://gcr.io/a": "",
	} {
		spec := specOf(manifest.Fields{"spec": manifest.Fields{"provider": "azure"}})
		if got := cloudIdentity(spec.at("provider"), address); got != want || (len(spec.unread()) == 0) != (want != "") {
			t.Errorf("%s: got %q, and %v is unread", address, got, spec.unread())
		}
	}
}

func TestFluxsIdentitiesMatchWhatTheyDid(t *testing.T) {
	spec := specOf(manifest.Fields{"spec": manifest.Fields{"matchOIDCIdentity": []any{
		manifest.Fields{"issuer": "^https://a$", "subject": "team"}, manifest.Fields{"issuer": "^a|b$", "subject": "^b"},
	}}})
	want := []v1alpha1.SignerIdentity{
		{Issuer: "^https://a$", Subject: ".*(?:team).*"}, {Issuer: ".*(?:^a|b$).*", Subject: ".*(?:^b).*"},
	}
	if got := verification(spec, "a"); !slices.Equal(got.Identities, want) || len(spec.unread()) > 0 {
		t.Errorf("got %v, and %v is unread", got.Identities, spec.unread())
	}
}
