package apiconvert

import (
	"fmt"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// dropIgnoredBindingFields removes two common leftovers: a namespace on the role, which is always the binding's own,
// and the apiVersion that subjects had in v1alpha1.
func dropIgnoredBindingFields(c *conversion) {
	c.dropIgnored(manifest.Map(c.object, "roleRef"), "roleRef", "namespace")
	for i, subject := range entries(c.object, "subjects") {
		c.dropIgnored(subject, fmt.Sprintf("subjects[%d]", i), "apiVersion")
	}
}
