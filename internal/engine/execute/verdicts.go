package execute

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/order"
)

// completeVerdict adds to the verdict on an object what the object alone cannot tell: what its CRD promises, and how
// its StorageClass binds.
func (x *Executor) completeVerdict(step *order.Step) {
	o, m := x.outcomes[step], x.Memory.of(step.ID)
	switch {
	case o.Health.Unreported:
		o = x.awaitReport(step, o)
	case o.Health.StorageClass != "":
		o = x.awaitBinding(o)
	case o.Ready:
		m.leftTo = ""
	}
	x.outcomes[step] = o
	if note := o.Health.Warning; note != "" {
		x.Found.note(step.ID.String() + " " + note)
	}
	if m.warning != o.Health.Warning {
		m.warning = o.Health.Warning
		x.Clock.WakeIn(0) // A spot check leaves the warnings as they are.
	}
}

// awaitReport holds back a custom resource that has no Ready condition, if its CRD promises one. Where a phase that is
// still to come brings the controller, that phase waits in place of the object's own.
func (x *Executor) awaitReport(step *order.Step, o decide.Outcome) decide.Outcome {
	kind := x.Kinds.Get(step.ID.GroupKind())
	if kind == nil || !slices.Contains(kind.ReportReady, step.Version) {
		return o
	}
	o.Ready, o.Detail = false, "has no Ready condition yet, which its CRD promises: check that its controller runs"
	at := x.plan().ControllerPhase(step.ID.GroupKind(), kind.Plural)
	if at > step.Phase && !x.Revisions.HasSettled(x.plan().Phases[at]) {
		o.Ready, o.Deferred, o.Weight = true, true, decide.Consequence
		x.Memory.of(step.ID).leftTo = x.plan().Phases[at].Name
	}
	return o
}

// unreadyIn returns what a phase waits for: its own objects, and those of earlier phases that were left to it.
func (x *Executor) unreadyIn(phase *order.Phase) (steps []*order.Step) {
	for _, other := range x.plan().Phases {
		for _, step := range other.Steps {
			o, m := x.outcomes[step], x.Memory.objects[step.ID]
			left := m != nil && m.leftTo == phase.Name && !x.Revisions.HasSettled(phase)
			if other == phase && !o.Ready || left && (!o.Ready || o.Deferred) {
				steps = append(steps, step)
			}
		}
		if other == phase {
			break
		}
	}
	return steps
}

// awaitBinding lets a claim pass that Kubernetes binds only once a Pod uses it.
func (x *Executor) awaitBinding(o decide.Outcome) decide.Outcome {
	class, seen := x.Cluster.Watches.Get(watch.StorageClasses, types.NamespacedName{Name: o.Health.StorageClass})
	switch {
	case seen == watch.Starting:
		x.Found.Unsynced = true
		x.Clock.WakeIn(RecheckEvery)
	case seen == watch.Broken:
		o.Detail += "; to tell whether it waits for a Pod, the operator must be able to list and watch StorageClasses"
	case class == nil:
		o.Detail += "; its StorageClass " + o.Health.StorageClass + " does not exist"
	case class.BindsOnUse:
		o.Ready = true
	}
	return o
}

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
