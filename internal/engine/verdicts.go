package engine

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/order"
)

// completeVerdict adds to the verdict on an object what the object alone cannot tell: what its CRD promises, and how
// its StorageClass binds.
func (p *pass) completeVerdict(step *order.Step) {
	o, m := p.outcomes[step], p.memo(step.ID)
	switch {
	case o.health.Unreported:
		o = p.awaitReport(step, o)
	case o.health.StorageClass != "":
		o = p.awaitBinding(o)
	case o.ready:
		m.leftTo = ""
	}
	p.outcomes[step] = o
	if note := o.health.Warning; note != "" {
		p.notes = union(p.notes, []string{step.ID.String() + " " + note}) // A spot check may have come first.
	}
	if m.warning != o.health.Warning {
		m.warning = o.health.Warning
		p.wakeIn(0) // A spot check leaves the warnings as they are.
	}
}

// awaitReport holds back a custom resource that has no Ready condition, if its CRD promises one. Where a phase that is
// still to come brings the controller, that phase waits in place of the object's own.
func (p *pass) awaitReport(step *order.Step, o outcome) outcome {
	kind := p.kinds.get(step.ID.GroupKind())
	if kind == nil || !slices.Contains(kind.ReportReady, step.Version) {
		return o
	}
	o.ready, o.detail = false, "has no Ready condition yet, which its CRD promises: check that its controller runs"
	at := p.plan.ControllerPhase(step.ID.GroupKind(), kind.Plural)
	if at > step.Phase && !p.settled(p.plan.Phases[at]) {
		o.ready, o.deferred, o.weight = true, true, consequence
		p.memo(step.ID).leftTo = p.plan.Phases[at].Name
	}
	return o
}

// unreadyIn returns what a phase waits for: its own objects, and those of earlier phases that were left to it.
func (p *pass) unreadyIn(phase *order.Phase) (steps []*order.Step) {
	for _, other := range p.plan.Phases {
		for _, step := range other.Steps {
			o, m := p.outcomes[step], p.memos[step.ID]
			left := m != nil && m.leftTo == phase.Name && !p.settled(phase)
			if other == phase && !o.ready || left && (!o.ready || o.deferred) {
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
func (p *pass) awaitBinding(o outcome) outcome {
	class, seen := p.cluster.Watches.Get(watch.StorageClasses, types.NamespacedName{Name: o.health.StorageClass})
	switch {
	case seen == watch.Starting:
		p.blind = true
		p.wakeIn(recheckEvery)
	case seen == watch.Broken:
		o.detail += "; to tell whether it waits for a Pod, the operator must be able to list and watch StorageClasses"
	case class == nil:
		o.detail += "; its StorageClass " + o.health.StorageClass + " does not exist"
	case class.BindsOnUse:
		o.ready = true
	}
	return o
}
