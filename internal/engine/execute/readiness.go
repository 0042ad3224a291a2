package execute

import (
	"context"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/order"
)

// ruling is a readiness rule's verdict on one version of an object.
type ruling struct {
	resourceVersion string
	verdict         health.Verdict
}

// applyReadinessRule lets a component's readiness rule judge an object that is in place. The watches keep no fields, so
// each new version of such an object is read.
func (x *Executor) applyReadinessRule(ctx context.Context, step *order.Step) error {
	if step.Readiness == nil || !x.outcomes[step].Applied {
		return nil
	}
	if step.Readiness.Skip {
		x.outcomes[step] = decide.Outcome{Applied: true, Ready: true}
		return nil
	}
	ref := x.Kinds.Get(step.ID.GroupKind()).Ref(step.Version, step.ID)
	object, _ := x.Cluster.Watches.Get(ref.Target(), ref.Key())
	m := x.Memory.of(step.ID)
	if object == nil || m.ruling == nil || m.ruling.resourceVersion != object.ResourceVersion {
		rule, err := x.compiled(step)
		if err != nil {
			return err
		}
		fields, err := x.Cluster.Get(ctx, ref)
		if err != nil {
			x.Clock.WakeIn(RecheckEvery)
			verdict, err := unreadable(ref, err)
			x.outcomes[step] = verdict
			return err
		} else if fields == nil {
			return nil // An expired Job has no more to say.
		}
		m.ruling = &ruling{resourceVersion: x.Cluster.Seen(ref, fields).ResourceVersion, verdict: rule.Judge(fields)}
	}
	x.outcomes[step] = decide.InPlace(m.ruling.verdict)
	return nil
}

func (x *Executor) compiled(step *order.Step) (rule *health.Rule, err error) {
	if x.Memory.rules[*step.Readiness] == nil {
		x.Memory.rules[*step.Readiness], err = health.Compile(*step.Readiness)
	}
	return x.Memory.rules[*step.Readiness], err
}
