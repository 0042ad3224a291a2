package history

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/release"
)

// maxVersions is the bound of Revision.Versions in the CRD.
const maxVersions = 16

// Versions lists the components whose version differs between two releases, either of which may be nil.
func Versions(from, to *release.Release) []v1alpha1.VersionChange {
	changes := map[string]v1alpha1.VersionChange{}
	for _, component := range from.Components() {
		changes[component.Name] = v1alpha1.VersionChange{Component: component.Name, From: component.ShownVersion()}
	}
	for _, component := range to.Components() {
		changes[component.Name] = v1alpha1.VersionChange{
			Component: component.Name, From: changes[component.Name].From, To: component.ShownVersion(),
		}
	}
	var changed []v1alpha1.VersionChange
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if change := changes[name]; change.From != change.To && len(changed) < maxVersions {
			changed = append(changed, change)
		}
	}
	return changed
}
