package engine

import (
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// adopt makes a reading's release the current one, and enters its objects in the inventory, which is saved before any
// of them is created. It reports false if another bundle has claimed one of them since the survey.
func (p *pass) adopt(r *reading) bool {
	record := p.record
	if r.Plan == nil {
		p.unsaved = p.unsaved || record.Spec != r.spec || record.Rollback != nil
		record.Spec, record.Rollback = r.spec, nil
		return true
	}
	var added []manifest.ID
	for id, step := range r.Plan.Steps {
		if record.Inventory[id] == nil && !step.Unresolved && (!step.Preview || id.Is(manifest.Namespace)) {
			added = append(added, id)
		}
	}
	if !p.claims.take(record.Bundle, append(p.inventory(), added...)) {
		return false
	}
	p.doubtReceipts(r.Plan.Objects())
	for _, id := range added {
		record.Inventory[id] = &store.Entry{ID: id, Existed: r.existing[id]}
	}
	for id, step := range r.Plan.Steps {
		if entry := record.Inventory[id]; entry != nil {
			entry.Version, entry.Position = step.Version, step.Position
			entry.Protected = step.Certificate != nil && step.Certificate.Mesh
			entry.Component, entry.Orphan = step.Component, false
		}
	}
	p.skipHooksOfNewcomers(r)
	p.supersede(r)
	p.revise(r)
	record.Cautions = union(record.Cautions, r.cautions)
	maps.DeleteFunc(record.Settled, func(name, digest string) bool {
		return !slices.ContainsFunc(r.Plan.Phases, func(phase *order.Phase) bool { return phase.Name == name && phase.Digest == digest })
	})
	record.Current, record.Spec, record.Complete = r.Release, r.spec, false
	p.plan, record.Rollback, p.unsaved, p.changed = r.Plan, nil, true, p.now
	p.noteOrphans()
	clear(p.rules)
	for _, m := range p.memos {
		m.inspection, m.ruling, m.fights = nil, nil, nil // The rules may have changed.
	}
	return true
}

// supersede settles what is kept of the current release before a reading takes its place. It becomes the rollback
// target if it has succeeded, unless the output stays the same, which makes no revision.
func (p *pass) supersede(r *reading) {
	record := p.record
	if record.Current == nil || p.plan.Digest == r.Plan.Digest {
		return
	}
	replaced := record.Current
	if record.Complete || record.History.Succeeded(p.plan.Digest) {
		replaced = record.Previous
		record.Previous, p.previous = record.Current.Confirmed(), p.plan.Objects()
	}
	// Live objects may hold these until the rollout is over.
	rememberSecrets(record, without(replaced.SecretValues(), r.Release.SecretValues()))
}

// revise enters a reading in the history, if its output is new.
func (p *pass) revise(r *reading) {
	record := p.record
	if r.cause == v1alpha1.CauseRollback {
		p.beginRollback(r)
		return
	}
	if len(record.History) > 0 && record.History[0].Digest == r.Plan.Digest {
		return
	}
	sameSpec := record.Spec == r.spec
	if open := record.History.Open(); open != nil && sameSpec && record.Rollback == nil && !record.Current.Final() {
		// The rollout has reached what could not be worked out at its start. It is still the same rollout.
		open.Digest, open.Versions = r.Plan.Digest, history.Versions(record.Previous, r.Release)
		return
	}
	revision := v1alpha1.Revision{Digest: r.Plan.Digest, Cause: v1alpha1.CauseSpecChanged, Versions: history.Versions(record.Current, r.Release)}
	switch {
	case len(record.History) == 0:
		revision.Cause = v1alpha1.CauseInstall
	case sameSpec && record.Rollback != nil && r.requested:
		revision.Cause = v1alpha1.CauseRetry
	case sameSpec && len(r.Release.Regenerated(record.Current)) > 0:
		revision.Cause = v1alpha1.CauseRegenerate
	case sameSpec:
		revision.Cause = v1alpha1.CauseSourceChanged
	}
	p.beginRevision(revision)
}

func (p *pass) beginRevision(revision v1alpha1.Revision) {
	record := p.record
	record.History.Begin(revision, p.now)
	record.Clock, record.Cautions, record.Left, record.LeftUnnamed = store.Clock{}, nil, nil, 0
}
