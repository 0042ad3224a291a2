package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source"
)

// strayCheckouts tells of each --local that no source uses while others are fetched. A slip in its URL would have the
// remote's files judged in place of the checkout's.
func strayCheckouts(checkouts source.Checkouts, candidates []candidate) (warnings []string) {
	unused, fetched := maps.Clone(checkouts), map[string]bool{}
	for _, c := range candidates {
		if c.bundle == nil {
			continue
		}
		for _, phase := range c.bundle.Spec.Phases {
			for _, component := range phase.Components {
				switch git := component.Source.Git; {
				case checkouts.Of(component.Source) != "":
					delete(unused, source.RepositoryName(git.URL))
				case git != nil:
					fetched[source.RepositoryName(git.URL)] = true
				}
			}
		}
	}
	if len(fetched) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		warnings = append(warnings, fmt.Sprintf("--local names %s, which no source has: correct its URL, or leave "+
			"it out (these are fetched: %s)", name, fault.Few(slices.Sorted(maps.Keys(fetched)), 3, ", ")))
	}
	return warnings
}
