package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Regeneration is a request for new values in place of those that a chart has generated into a Secret. It is part of
// the stored format.
type Regeneration struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Key is empty for all of the Secret's keys.
	Key string `json:"key,omitempty"`
	// Token tells the request from an earlier one for the same keys.
	Token string `json:"token,omitempty"`
}

// ParseRegeneration reads NAMESPACE/SECRET[/KEY][@TOKEN].
func ParseRegeneration(text string) (Regeneration, error) {
	const longestToken = 128
	path, token, _ := strings.Cut(text, "@")
	parts := strings.Split(path, "/")
	if len(parts) < 2 || len(parts) > 3 {
		return Regeneration{}, errors.New("name a Secret as NAMESPACE/SECRET, or a key as NAMESPACE/SECRET/KEY")
	}
	r := Regeneration{Namespace: parts[0], Name: parts[1], Key: strings.Join(parts[2:], ""), Token: token}
	switch {
	case len(validation.IsDNS1123Label(r.Namespace)) > 0:
		return Regeneration{}, errors.New("the part before the first / is no name of a namespace")
	case len(validation.IsDNS1123Subdomain(r.Name)) > 0:
		return Regeneration{}, errors.New("the part after the first / is no name of a Secret")
	case len(parts) == 3 && len(validation.IsConfigMapKey(r.Key)) > 0:
		return Regeneration{}, errors.New("the part after the second / is no key of a Secret")
	case len(token) > longestToken:
		return Regeneration{}, fmt.Errorf("the token after the @ is longer than %d bytes", longestToken)
	}
	return r, nil
}

// Secret returns the ID of the Secret.
func (r Regeneration) Secret() manifest.ID {
	return manifest.NewID(manifest.Secret, r.Namespace, r.Name)
}

// String names the keys as messages do.
func (r Regeneration) String() string {
	if r.Key == "" {
		return r.Secret().String()
	}
	return "key " + r.Key + " of " + r.Secret().String()
}

// Regenerated lists the requests that a release has served and an earlier one has not. Either may be nil.
func (r *Release) Regenerated(since *Release) (served []Regeneration) {
	var before []Regeneration
	for _, c := range since.Components() {
		before = append(before, c.Regenerated...)
	}
	for _, c := range r.Components() {
		served = append(served, c.Regenerated...)
	}
	return slices.DeleteFunc(served, func(request Regeneration) bool { return slices.Contains(before, request) })
}
