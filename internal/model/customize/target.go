// Package customize changes rendered objects before they are normalised. It makes no request.
package customize

import (
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Matches reports whether a target selects an object. A target that CheckTarget refuses selects nothing.
func Matches(t v1alpha1.Target, id manifest.ID, labels map[string]string) bool {
	allows := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	ofKind := allows(t.Group, id.Group) && allows(t.Kind, id.Kind)
	if !ofKind || !allows(t.Name, id.Name) || !allows(t.Namespace, id.Namespace) {
		return false
	}
	selector, err := k8slabels.Parse(t.LabelSelector)
	return err == nil && selector.Matches(k8slabels.Set(labels))
}

// CheckTarget returns an Invalid fault for a malformed target. The caller adds the target's place.
func CheckTarget(t v1alpha1.Target) error {
	if _, err := k8slabels.Parse(t.LabelSelector); err != nil {
		return invalidf("target.labelSelector does not parse (%s); write it as for kubectl --selector, such as app=web",
			fault.Clip(err.Error(), 200))
	}
	return nil
}

func invalidf(format string, args ...any) *fault.Fault {
	return fault.Invalidf(v1alpha1.ReasonRuleInvalid, format, args...)
}
