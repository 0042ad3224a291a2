package cli

import (
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// movesAmong returns the objects that one bundle drops and another renders, each with the bundle that it goes to.
func movesAmong(previews []bundlePreview) map[manifest.ID]string {
	moving := map[manifest.ID]string{}
	for _, from := range previews {
		for _, change := range from.Changes {
			if change.Action != decide.Delete && change.Action != decide.Keep {
				continue
			}
			for _, to := range previews {
				if to.name != from.name && to.Plan != nil && to.Plan.Steps[change.ID] != nil {
					moving[change.ID] = to.name
				}
			}
		}
	}
	return moving
}
