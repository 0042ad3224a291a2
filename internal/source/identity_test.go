package source

import (
	"strings"
	"testing"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestALoginIsRenewedHalfwayOrAfterAnHour(t *testing.T) {
	now := time.Now()
	for expires, want := range map[time.Time]time.Duration{
		now.Add(time.Hour): 30 * time.Minute, now.Add(12 * time.Hour): time.Hour, now.Add(-time.Minute): 0, {}: 0,
	} {
		if got := renewalTime(now, expires).Sub(now); got != want {
			t.Errorf("%v: renewed after %v, want %v", expires, got, want)
		}
	}
}

func TestAMirrorsIdentityMustFitItsRegistry(t *testing.T) {
	for entry, want := range map[string]string{
		`from: "oci://a", to: "oci://a.azurecr.io", identity: Azure`:                           "",
		`from: "ssh://a", to: "ssh://b", identity: "-----BEGIN"`:                               "",
		`from: "oci://a", to: "oci://a.azurecr.io", identity: azure`:                           "AWS, GCP or Azure",
		`from: "oci://a", to: "oci://a.azurecr.io", identity: AWS`:                             "that cloud's registries",
		`from: "https://a", to: "https://a.azurecr.io", identity: Azure`:                       "oci://",
		`from: "oci://a", to: "oci://a.azurecr.io", identity: Azure, plainHTTP: true`:          "remove",
		`from: "oci://a", to: "oci://a.azurecr.io", identity: Azure, username: a, password: b`: "remove",
	} {
		_, err := parseMirrors([]byte("mirrors: [{" + entry + "}]"))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", entry, err, want)
		}
	}
}

func TestAnIdentityIsForRegistriesAlone(t *testing.T) {
	err := checkIdentity(v1alpha1.Source{Identity: v1alpha1.IdentityAzure, Helm: &v1alpha1.HelmSource{Repo: "https://a"}})
	expectInvalid(t, err, "use an oci:// URL")
}
