package build

import (
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// fluxRevision matches what Flux puts in a chart's version: the start of a commit or of an artifact's digest.
var fluxRevision = regexp.MustCompile(`\+[0-9a-f]{12}$`)

// isByFlux reports whether a release's manifest has passed through Flux's post-renderers, the last of which labels it.
func isByFlux(stored []manifest.Document) bool {
	return slices.ContainsFunc(stored, func(d manifest.Document) bool {
		return manifest.Text(d.Fields, "metadata", "labels", "helm.toolkit.fluxcd.io/name") != ""
	})
}

// sameVersion compares a chart's version with that in a release's record.
func sameVersion(chart, recorded string, byFlux bool) bool {
	if byFlux && fluxRevision.MatchString(recorded) {
		chart, _, _ = strings.Cut(strings.TrimPrefix(chart, "v"), "+")
		recorded = fluxRevision.ReplaceAllString(recorded, "")
	}
	return chart == recorded
}
