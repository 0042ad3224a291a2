package customize

import (
	"regexp"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var hashedName = regexp.MustCompile(`^(.+)-[245-9bcdfghkmt]{10}$`)

// GeneratedName returns the name of a ConfigMap or Secret without the hash that kustomize adds, and the name by which a
// patch selects it whatever that hash is. Both are empty for any other object.
func GeneratedName(id manifest.ID) (plain, pattern string) {
	match := hashedName.FindStringSubmatch(id.Name)
	if match == nil || !id.Is(manifest.ConfigMap) && !id.Is(manifest.Secret) {
		return "", ""
	}
	return match[1], match[1] + "-*"
}
