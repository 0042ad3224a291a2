package cli

import (
	"fmt"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// claims holds, by object, the first bundle in the files that declares it.
type claims map[manifest.ID]string

// enter warns of the objects that an earlier bundle has too. It is no fault, as the two may be for different clusters.
// The plan may be nil.
func (c claims) enter(bundle string, p *order.Plan) (warnings []string) {
	if p == nil {
		return nil
	}
	var shared []string
	for step := range p.InOrder() {
		if other, taken := c[step.ID]; taken && !step.Shareable {
			shared = append(shared, fmt.Sprintf("%s is also in bundle %s", step.ID, other))
		} else if !taken && !step.Shared && !step.ID.Is(manifest.Namespace) {
			c[step.ID] = bundle
		}
	}
	if shared == nil {
		return nil
	}
	return []string{
		fault.Few(shared, 3, "; ") + ": on one cluster, the bundle that comes second stalls with OwnershipConflict",
	}
}
