package health

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Rule is a user's own judgement of readiness. It is safe for concurrent use.
type Rule struct {
	skip bool
	// Either may be nil.
	ready, failed *expression
}

// Compile checks a rule's expressions, and ignores its target. Its error is an Invalid fault, to which the caller adds
// the rule's place.
func Compile(rule v1alpha1.ReadinessRule) (*Rule, error) {
	var faults []*fault.Fault
	compile := func(field, text string) *expression {
		if text == "" {
			return nil
		}
		compiled, err := compileExpression(field, text)
		if err != nil {
			faults = append(faults, fault.Invalidf(v1alpha1.ReasonRuleInvalid, "%v", err))
		}
		return compiled
	}
	compiled := &Rule{skip: rule.Skip, ready: compile("ready", rule.Ready), failed: compile("failed", rule.Failed)}
	if len(faults) > 0 {
		return nil, fault.Join(faults)
	}
	return compiled, nil
}

// Judge takes the place of Of. An expression that reads a missing field makes the object wait, since its controller may
// not have written it yet.
func (r *Rule) Judge(object manifest.Fields) Verdict {
	switch {
	case manifest.Text(object, "metadata", "deletionTimestamp") != "":
		return terminating(object)
	case r.skip:
		return ready
	case statusIsStale(object):
		return staleStatus
	}
	if r.failed != nil {
		if holds, undecided := r.failed.ask(object); undecided != nil {
			return *undecided
		} else if holds {
			return Verdict{State: Failed, Detail: "has failed: " + r.failed.title + " is true"}
		}
	}
	if r.ready == nil {
		return Of(object)
	}
	if holds, undecided := r.ready.ask(object); undecided != nil {
		return *undecided
	} else if !holds {
		return waiting("is not ready: " + r.ready.title + " is false")
	}
	return ready
}
