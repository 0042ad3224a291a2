package engine

import (
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Peers is how a bundle stands with the bundles around it.
type Peers struct {
	// Unready says of each dependency that is not Ready why not.
	Unready []string
	// Cycle is a chain of dependencies from the bundle back to itself, if there is one.
	Cycle []string
	// Dependents names the bundles that have to go before it.
	Dependents []string
}

// unmet returns what keeps a bundle from changing anything. One that is rolled out has nothing to change.
func (p *pass) unmet() *fault.Fault {
	switch {
	case len(p.peers.Cycle) > 0:
		return fault.Invalidf(v1alpha1.ReasonDependencyCycle, "the bundle depends on itself, through %s: remove one of these from its spec.dependsOn",
			strings.Join(p.peers.Cycle, " -> "))
	case len(p.peers.Unready) == 0, p.record.Spec == p.spec && (p.record.Complete || p.rolledBack()):
		return nil
	}
	return fault.Transientf(v1alpha1.ReasonDependencyNotReady, "waits for %s", fault.Few(p.peers.Unready, 3, "; "))
}
