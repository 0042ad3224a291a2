package build

import (
	"cmp"
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/release"
)

func policyOf(spec *v1alpha1.Component) release.Policy {
	return release.Policy{
		Adopt: spec.Adopt, Recreate: spec.Recreate,
		Ignore: spec.Ignore, Readiness: spec.Readiness, StorageNamespace: spec.StorageNamespace,
	}
}

// checkRules refuses the ignore and readiness rules that could not be evaluated.
func (it *item) checkRules() {
	refuse := func(place string, err error) {
		if err != nil {
			it.faults = append(it.faults, fault.Invalidf(v1alpha1.ReasonRuleInvalid, "%s: %v", place, err).At(it.place))
		}
	}
	for i, rule := range it.spec.Ignore {
		refuse(fmt.Sprintf("ignore[%d]", i), customize.CheckTarget(rule.Target))
	}
	for i, rule := range it.spec.Readiness {
		_, err := health.Compile(rule)
		refuse(fmt.Sprintf("readiness[%d]", i), cmp.Or(customize.CheckTarget(rule.Target), err))
	}
}
