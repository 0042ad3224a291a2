package render

import (
	"slices"

	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/platformbundle/operator/internal/manifest"
)

// InstallOrder ranks a kind as Helm does when it installs, the lowest first. Kinds that Helm does not list share the
// last rank.
func InstallOrder(kind string) int {
	if rank := slices.Index(releaseutil.InstallOrder, kind); rank >= 0 {
		return rank
	}
	return len(releaseutil.InstallOrder)
}

// FromCRDsDir is manifest.Origin.InCRDsDir.
func FromCRDsDir(origin manifest.Origin) bool { return origin.InCRDsDir() }
