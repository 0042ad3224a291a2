package render

import (
	"slices"

	"helm.sh/helm/v3/pkg/releaseutil"
)

// InstallOrder ranks a kind as Helm does when it installs, the lowest first. Kinds that Helm does not list share the
// last rank.
func InstallOrder(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}
