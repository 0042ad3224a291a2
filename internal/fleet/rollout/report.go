package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Verdict is a fleet's state, as its conditions give it.
type Verdict struct {
	Ready, Reconciling, Stalled bool
	Reason                      v1alpha1.Reason
	Message                     string
}

func reconciling(reason v1alpha1.Reason, format string, args ...any) Verdict {
	return Verdict{Reconciling: true, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func stalled(reason v1alpha1.Reason, format string, args ...any) Verdict {
	return Verdict{Stalled: true, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (d *decision) report(stages []*stage, unknown *fault.Fault) {
	d.plan.Problems = d.problems()
	for _, s := range stages {
		d.plan.Stages = append(d.plan.Stages, d.statusOf(s))
	}
	switch verdict := d.verdict(stages); {
	case unknown != nil:
		d.plan.Verdict = stalled(unknown.Reason, "%s", unknown.Message)
	case d.Fleet.Spec.Suspend:
		d.plan.Verdict = Verdict{
			Ready: verdict.Ready && d.Built != nil, Reason: v1alpha1.ReasonSuspended,
			Message: "the fleet is suspended, and writes nothing to its members: set spec.suspend to false to go on",
		}
	default:
		d.plan.Verdict = verdict
	}
}

func (d *decision) statusOf(s *stage) v1alpha1.StageStatus {
	status := v1alpha1.StageStatus{
		Name: s.Name, State: cmp.Or(s.state, v1alpha1.StagePending), Revision: s.Started.Number,
		Total: int32(len(s.members)), ApprovalToken: s.token,
	}
	if s.state == v1alpha1.StageSoaking {
		status.SoakEndsAt = new(metav1.NewTime(s.soakEnds.Add(time.Second - 1).Truncate(time.Second)))
	}
	for _, m := range s.members {
		switch m.Record.State {
		case v1alpha1.MemberFailed:
			status.Failed++
		case v1alpha1.MemberUnreachable:
			status.Unreachable++
		case v1alpha1.MemberSuspended:
			status.Suspended++
		case v1alpha1.MemberReady:
			if m.Record.Revision >= s.Started.Number {
				status.Ready++
			}
		}
	}
	return status
}

func (d *decision) verdict(stages []*stage) Verdict {
	p, removal := d.progress, d.plan.Removal
	unfinished := slices.IndexFunc(stages, func(s *stage) bool { return s.state != v1alpha1.StageReady })
	failed := slices.IndexFunc(stages, func(s *stage) bool { return s.state == v1alpha1.StageFailed })
	switch {
	case !d.Fleet.DeletionTimestamp.IsZero():
		return d.removalVerdict()
	case len(p.History) == 0:
		return reconciling(v1alpha1.ReasonProgressing, "pinning the sources")
	case failed >= 0:
		return d.stageVerdict(stages[failed])
	case p.goingBack() && p.History.Open() != nil:
		return reconciling(v1alpha1.ReasonProgressing, "rolling back, last stage first")
	case p.goingBack():
		return stalled(v1alpha1.ReasonRolledBack,
			"%s: change the spec, or run `kubectl bundle reconcile fleet/%s` to try it again",
			p.RolledBack, d.Fleet.Name)
	case removal != nil && removal.ApprovalToken != "":
		return d.removalVerdict()
	case unfinished >= 0:
		return d.stageVerdict(stages[unfinished])
	case p.History.Open() != nil:
		return reconciling(v1alpha1.ReasonProgressing, "connecting to the members")
	case removal != nil:
		return d.removalVerdict()
	}
	ready, total := 0, 0
	for _, s := range stages {
		ready, total = ready+len(s.ready), total+len(s.members)
	}
	return Verdict{
		Ready: true, Reason: v1alpha1.ReasonSucceeded,
		Message: fmt.Sprintf("revision %d is ready in %d of %d clusters", p.newest().Number, ready, total),
	}
}

func (d *decision) stageVerdict(s *stage) Verdict {
	at := fmt.Sprintf("stage %s, revision %d", s.Name, s.goal.Number)
	switch {
	case s.state == v1alpha1.StageAwaitingApproval:
		return Verdict{Reason: v1alpha1.ReasonAwaitingApproval, Message: fmt.Sprintf(
			"%s awaits approval: run `kubectl bundle approve fleet/%s %s`", at, d.Fleet.Name, s.token)}
	case len(s.members) == 0:
		return stalled(v1alpha1.ReasonNoMembers,
			"stage %s has no member, so nothing can prove a revision: list a cluster in namespace %s with labels that "+
				"clusters.selector and the stage's selector match, or remove the stage",
			s.Name, d.Fleet.Spec.Clusters.Namespace)
	case s.state == v1alpha1.StageFailed && !s.halted() && s.refused > 0:
		m := s.worst(v1alpha1.MemberFailed)
		return stalled(m.Record.Reason, "%s: %s", at, describe(m))
	case s.state == v1alpha1.StageFailed:
		return stalled(v1alpha1.ReasonStageFailed, "%s has failed in %d of %d clusters, so the rollout has halted; %s",
			at, s.failed, len(s.members), describe(s.worst(v1alpha1.MemberFailed, v1alpha1.MemberUnreachable)))
	case s.state == v1alpha1.StageSoaking:
		return reconciling(v1alpha1.ReasonSoaking, "%s is ready, and soaks for %s", at, s.GetSoak())
	case s.started() && s.changing == 0 && s.out > 0 && (len(s.behind) == 0 || s.slots() <= 0):
		return d.outVerdict(s, at)
	case s.completed() && s.changing > 0 && len(s.behind) == 0:
		m := s.worst(v1alpha1.MemberProgressing)
		if m.Record.Reason == v1alpha1.ReasonDegraded {
			return reconciling(v1alpha1.ReasonDegraded, "%s is no longer ready; %s", at, describe(m))
		}
	}
	return reconciling(v1alpha1.ReasonProgressing, "%s: %d of %d clusters are ready", at, len(s.ready), len(s.members))
}

// outVerdict is patient for the stage's timeout, since most clusters come back by themselves.
func (d *decision) outVerdict(s *stage, at string) Verdict {
	m := s.worst(v1alpha1.MemberUnreachable, v1alpha1.MemberSuspended)
	verdict := stalled(m.Record.Reason,
		"%s waits for %d of %d clusters, of which maxUnreachable tolerates %d; %s",
		at, s.out, len(s.members), s.GetMaxUnreachable(len(s.members)), describe(m))
	if m.Record.Reason == v1alpha1.ReasonUnreachable && !d.reached(sinceOf(&m.Record).Add(s.GetTimeout())) {
		verdict.Stalled, verdict.Reconciling = false, true
	}
	return verdict
}

func (d *decision) removalVerdict() Verdict {
	removal := d.plan.Removal
	if removal == nil {
		return reconciling(v1alpha1.ReasonUninstalling, "removing the fleet's state")
	}
	clusters := strings.Join(removal.Members, ", ")
	if more := int(removal.Count) - len(removal.Members); more > 0 {
		clusters += fmt.Sprintf(" and %d more", more)
	}
	if removal.ApprovalToken == "" {
		return reconciling(v1alpha1.ReasonUninstalling, "deleting the bundle in %s", clusters)
	}
	return Verdict{Reason: v1alpha1.ReasonAwaitingApproval, Message: fmt.Sprintf(
		"deleting the bundle in %s awaits approval: run `kubectl bundle approve fleet/%s %s`, or set removalPolicy to "+
			"Orphan to leave it running", clusters, d.Fleet.Name, removal.ApprovalToken)}
}

// worst returns the first member in the first of the states that any has, or else the first member.
func (s *stage) worst(states ...v1alpha1.MemberState) *Member {
	for _, state := range states {
		if i := slices.IndexFunc(s.members, func(m *Member) bool { return m.Record.State == state }); i >= 0 {
			return s.members[i]
		}
	}
	return s.members[0]
}

func describe(m *Member) string { return "cluster " + m.Name + ": " + m.Record.Message }
