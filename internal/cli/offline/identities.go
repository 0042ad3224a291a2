package offline

import (
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/release"
)

func (r *Result) noteIdentities(spec *v1alpha1.PlatformBundleSpec) {
	for _, phase := range spec.Phases {
		for _, c := range phase.Components {
			if cloud := c.Source.Identity; cloud != "" {
				r.Notes = append(r.Notes, fmt.Sprintf("%s: here it is fetched with your own %s credentials, or your "+
					"mirror's, so whether the cluster's identity may pull it is not checked",
					release.Place(phase.Name, c.Name), cloud))
			}
		}
	}
}
