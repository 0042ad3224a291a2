package engine

import (
	"context"

	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/order"
)

// ruling is a readiness rule's verdict on one version of an object.
type ruling struct {
	resourceVersion string
	verdict         health.Verdict
}

// applyRule lets a component's readiness rule judge an object that is in place. The watches keep no fields, so each
// new version of such an object is read.
func (p *pass) applyRule(ctx context.Context, step *order.Step) error {
	if step.Readiness == nil || !p.outcomes[step].applied {
		return nil
	}
	if step.Readiness.Skip {
		p.outcomes[step] = outcome{applied: true, ready: true}
		return nil
	}
	ref := p.kinds.get(step.ID.GroupKind()).Ref(step.Version, step.ID)
	object, _ := p.cluster.Watches.Get(ref.Target(), ref.Key())
	m := p.memo(step.ID)
	if object == nil || m.ruling == nil || m.ruling.resourceVersion != object.ResourceVersion {
		rule, err := p.compiled(step)
		if err != nil {
			return err
		}
		fields, err := p.cluster.Get(ctx, ref)
		if err != nil {
			p.wakeIn(recheckEvery)
			verdict, err := unreadable(ref, err)
			p.outcomes[step] = deref(verdict)
			return err
		} else if fields == nil {
			return nil // An expired Job has no more to say.
		}
		m.ruling = &ruling{resourceVersion: p.cluster.Seen(ref, fields).ResourceVersion, verdict: rule.Judge(fields)}
	}
	p.outcomes[step] = inPlace(m.ruling.verdict)
	return nil
}

func (s *session) compiled(step *order.Step) (rule *health.Rule, err error) {
	if s.rules[*step.Readiness] == nil {
		if s.rules[*step.Readiness], err = health.Compile(*step.Readiness); err != nil {
			return nil, err
		}
	}
	return s.rules[*step.Readiness], nil
}
