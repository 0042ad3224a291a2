package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
)

// serveRequests takes in a new build, and the annotations that ask for a revision.
func (d *decision) serveRequests() {
	if d.Fleet.Spec.Suspend || !d.Fleet.DeletionTimestamp.IsZero() {
		return
	}
	if d.Built != nil {
		d.accept(*d.Built)
	}
	request := d.Fleet.Annotations[v1alpha1.RollbackAnnotation]
	if request == "" || request == d.progress.HandledRollback {
		return
	}
	d.progress.HandledRollback = request
	if len(d.progress.History) > 0 { // A fleet that is created with the annotation has not asked for anything.
		d.rollBack("")
	}
}

func (d *decision) accept(built Built) {
	p := d.progress
	cause, retry := v1alpha1.CauseSourceChanged, p.RolledBack != "" && built.Request != p.HandledReconcile
	switch {
	case len(p.History) == 0:
		cause, p.HandledRollback = v1alpha1.CauseInstall, d.Fleet.Annotations[v1alpha1.RollbackAnnotation]
	case built.Digest == p.Latest:
		cause = v1alpha1.CauseRetry
	case built.Spec != p.Spec:
		cause = v1alpha1.CauseSpecChanged
	}
	changed := built.Digest != p.Latest || retry
	p.Latest, p.Spec, p.HandledReconcile = built.Digest, built.Spec, built.Request
	if !changed {
		return
	}
	restored := p.RolledBack != "" && d.allGoBackTo(built.Digest)
	if p.RolledBack = ""; restored {
		return
	}
	p.begin(v1alpha1.Revision{
		Digest: built.Digest, Cause: cause, Versions: d.Catalog.Versions(p.newest().Digest, built.Digest),
	}, d.Now)
	p.learn(p.newest())
}

func (d *decision) allGoBackTo(digest string) bool {
	return !slices.ContainsFunc(d.Fleet.Spec.GetStages(), func(stage v1alpha1.FleetStage) bool {
		return d.progress.Stages[stage.Name].Completed.Digest != digest
	})
}

// mustRollBack spares a revision that all stages have completed: what fails after that is not shown to be its fault.
func (d *decision) mustRollBack(stages []*stage) bool {
	p := d.progress
	return d.Fleet.Spec.OnFailure == v1alpha1.FleetFailureRollback && p.History.Open() != nil && !p.goingBack() &&
		slices.ContainsFunc(stages, func(s *stage) bool { return s.started() && s.halted() })
}

// rollBack begins a revision that takes each stage back, and reports whether there was anything to go back to.
func (d *decision) rollBack(reason v1alpha1.Reason) bool {
	p, from := d.progress, d.progress.newest()
	earlier, last := map[string]string{}, ""
	for _, stage := range d.Fleet.Spec.GetStages() {
		if digest := d.earlierDigest(p.Stages[stage.Name]); d.stored(digest) {
			earlier[stage.Name], last = digest, digest
		}
	}
	if last == "" {
		p.NoRollback = fmt.Sprintf(
			"revision %d cannot be rolled back, as no earlier one that succeeded is stored: change the spec",
			from.Number)
		return false
	}
	if p.History.Open() == nil {
		p.succeed(last)
	}
	d.keepCause()
	p.History.Conclude(v1alpha1.OutcomeRolledBack, reason, d.Now)
	p.begin(v1alpha1.Revision{
		Digest: last, Cause: v1alpha1.CauseRollback, Versions: d.Catalog.Versions(from.Digest, last),
	}, d.Now)
	for name, digest := range earlier {
		ref := Ref{p.newest().Number, digest}
		p.Stages[name] = StageProgress{Started: ref, StartedAt: d.Now, Completed: ref}
		p.learn(ref)
	}
	switch {
	case d.allGoBackTo(p.Latest):
		p.RolledBack = ""
	case reason == "":
		p.RolledBack = fmt.Sprintf("revision %d was rolled back on request", from.Number)
	default:
		p.RolledBack = fmt.Sprintf("revision %d was rolled back (%s)", from.Number, d.firstFailure())
	}
	return true
}

// earlierDigest is what a stage goes back to. From an unfinished revision that is what the stage itself last
// completed, which may be more than a later stage has been approved for.
func (d *decision) earlierDigest(stage StageProgress) string {
	p := d.progress
	switch {
	case p.History.Open() == nil && len(p.Succeeded) == 2:
		return p.Succeeded[1]
	case p.History.Open() == nil:
		return ""
	case stage.Completed.Number == p.newest().Number:
		return stage.Before
	}
	return cmp.Or(stage.Completed.Digest, p.lastSuccess())
}

func (d *decision) firstFailure() string {
	for _, m := range d.Members {
		if m.failed() && m.touchedBy(d.progress.newest().Number-1) {
			return m.Name + ": " + fault.Clip(m.Record.Message, maxMessage/2)
		}
	}
	return "a stage failed"
}

// unknownRevision finds out whether the fleet has gone on without this hub, which was then restored or is a copy.
// It has not if the newest revision gives the member that is furthest ahead what it has already.
func (d *decision) unknownRevision(members []*Member) *fault.Fault {
	p := d.progress
	var ahead *Member
	for _, m := range members {
		if !m.stampedBy(d.Owner) || p.knows(m.Bundle.Stamp.Revision) {
			continue
		}
		if ahead == nil || m.Bundle.Stamp.Revision.Number > ahead.Bundle.Stamp.Revision.Number {
			ahead = m
		}
	}
	if ahead == nil || len(p.History) == 0 {
		return nil
	}
	stamp, newest := ahead.Bundle.Stamp, p.newest()
	want, _ := d.Catalog.Want(newest.Digest, ahead.Name, ahead.Labels)
	token := d.token("overwrite", strconv.FormatInt(stamp.Revision.Number, 10), stamp.Revision.Digest, newest.Digest)
	same := stamp.Revision.Digest == newest.Digest
	if !same && want.Content != stamp.Content && !d.approved(token) {
		return fault.Blockedf(v1alpha1.ReasonRevisionUnknown,
			"cluster %s has a revision %d that this hub does not know, as after a restore or with a second hub, so "+
				"nothing is written: apply the spec that made it, or roll out this one with "+
				"`kubectl annotate --overwrite platformfleet %s %s=%s`",
			ahead.Name, stamp.Revision.Number, d.Fleet.Name, v1alpha1.ApproveAnnotation, token)
	}
	p.Floor = stamp.Revision.Number
	switch {
	case same:
		p.renumber(max(newest.Number, p.Floor))
	case want.Content == stamp.Content || p.goingBack():
		p.renumber(max(newest.Number, p.Floor+1))
	default: // It changes the members, so it goes through the stages, whatever they had completed.
		p.begin(v1alpha1.Revision{Digest: newest.Digest, Cause: v1alpha1.CauseRetry}, d.Now)
		p.learn(p.newest())
	}
	return nil
}

// token names one thing to approve, in this fleet alone.
func (d *decision) token(parts ...string) string {
	const length = 16
	return digest.Short([]byte(digest.Of(append(parts, string(d.Fleet.UID))...)))[:length]
}

func (d *decision) approved(token string) bool {
	return d.Fleet.Annotations[v1alpha1.ApproveAnnotation] == token
}
