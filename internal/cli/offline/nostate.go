package offline

import (
	"net/http"
	"path"

	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// NoState returns the way to a state store that has no Secret.
func NoState() *rest.Config {
	return &rest.Config{Host: "http://offline.invalid", Transport: noSecrets{}}
}

type noSecrets struct{}

func (noSecrets) RoundTrip(r *http.Request) (*http.Response, error) {
	if path.Base(r.URL.Path) == "secrets" {
		return answer(http.StatusOK, manifest.Fields{"apiVersion": "v1", "kind": "SecretList"})
	}
	return answer(http.StatusNotFound, manifest.Fields{})
}
