package order

import (
	"cmp"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Protected reports whether deleting an object can take users' data with it. Only a purge deletes such an object.
func Protected(id manifest.ID) bool {
	return id.Is(manifest.CRD) || id.Is(manifest.Namespace) || id.Is(manifest.Volume) || id.Is(manifest.VolumeClaim)
}

// Proof is how well an object shows that its chart is installed.
type Proof int

// An uninstall leaves a protected object too, and only a lasting workload tells one application from another.
const (
	NoProof Proof = iota
	WeakProof
	StrongProof
)

// ProofOf goes by an object's kind.
func ProofOf(id manifest.ID) Proof {
	switch {
	case manifest.IsWorkload(id) && !id.Is(manifest.Job):
		return StrongProof
	case Protected(id):
		return NoProof
	}
	return WeakProof
}

// Teardown sorts objects into waves, each of which must be gone before the next is deleted: custom resources, while
// their controllers and webhooks still run; then webhook configurations and APIServices, which would break the
// cluster without their backends; then the phases backwards; and last the protected objects, on which anything in
// any phase may rest.
func Teardown(objects map[manifest.ID]Position) [][]manifest.ID {
	waves := map[[3]int][]manifest.ID{}
	for id, position := range objects {
		rank := teardownRank(id, position)
		waves[rank] = append(waves[rank], id)
	}
	var sorted [][]manifest.ID
	for _, rank := range slices.SortedFunc(maps.Keys(waves), func(a, b [3]int) int {
		return cmp.Or(a[0]-b[0], a[1]-b[1], a[2]-b[2])
	}) {
		slices.SortFunc(waves[rank], manifest.ID.Compare)
		sorted = append(sorted, waves[rank])
	}
	return sorted
}

func teardownRank(id manifest.ID, position Position) [3]int {
	switch {
	case position.Tier == TierCustom:
		// A later phase's resource may need an earlier one's in order to be finalised.
		return [3]int{0, -position.Phase}
	case position.Tier == TierAdmission:
		return [3]int{1}
	case !Protected(id):
		return [3]int{2, -position.Phase, -int(position.Tier)}
	case !id.Is(manifest.Namespace):
		return [3]int{3}
	}
	return [3]int{4}
}
