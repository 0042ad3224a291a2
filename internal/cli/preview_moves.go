package cli

import (
	"github.com/platformbundle/operator/internal/manifest"
	"github.com/platformbundle/operator/internal/rollout"
)

// movesAmong returns the objects that one bundle drops and another renders, each with the bundle that it goes to.
func movesAmong(outlooks []outlook) map[manifest.ID]string {
	moving := map[manifest.ID]string{}
	for _, from := range outlooks {
		for _, change := range from.Changes {
			if change.Action != rollout.Prune && change.Action != rollout.Keep {
				continue
			}
			for _, to := range outlooks {
				if to.name != from.name && to.Plan != nil && to.Plan.Steps[change.ID] != nil {
					moving[change.ID] = to.name
				}
			}
		}
	}
	return moving
}
