package rollout

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/history"
)

// maxKnown bounds the revisions that the hub can tell from those of another timeline.
const maxKnown = 128

// Ref names a revision. Numbers only grow, also in a rollback, in which stages may go back to different digests.
type Ref struct {
	Number int64  `json:"number"`
	Digest string `json:"digest"`
}

// Progress is what the hub stores of a fleet's rollout.
type Progress struct {
	// History has the newest revision first.
	History history.Ring             `json:"history,omitempty"`
	Stages  map[string]StageProgress `json:"stages,omitempty"`
	// Known lists the latest revisions, oldest first. Any whose number is at most Floor counts as known too.
	Known []Ref `json:"known,omitempty"`
	Floor int64 `json:"floor,omitempty"`
	// Succeeded holds the digests of the last two revisions that all stages completed, newest first.
	Succeeded []string `json:"succeeded,omitempty"`
	// Latest is the digest of the last build, and Spec identifies its spec.
	Latest string `json:"latest,omitempty"`
	Spec   string `json:"spec,omitempty"`
	// RolledBack says why Latest is not what runs.
	RolledBack string `json:"rolledBack,omitempty"`
	// NoRollback says why a rollback from the newest revision was not possible.
	NoRollback string `json:"noRollback,omitempty"`
	// Removals names the clusters whose bundles may be deleted.
	Removals []string `json:"removals,omitempty"`
	// RemovalHeld is set from when several clusters wait for their removal until none does. Labels are put right one
	// by one, and the last cluster must not pass for one that has left alone.
	RemovalHeld bool `json:"removalHeld,omitempty"`

	HandledReconcile string `json:"handledReconcile,omitempty"`
	HandledRollback  string `json:"handledRollback,omitempty"`

	// proofSince is when the hub began to ask the members of earlier stages whether a stage may start.
	proofSince time.Time
}

// StageProgress is how far one stage has got.
type StageProgress struct {
	Started   Ref       `json:"started,omitzero"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	Completed Ref       `json:"completed,omitzero"`
	// Before is the digest that was completed before, for as long as the rollout may be taken back.
	Before string `json:"before,omitempty"`
	// Approved is the number of the last revision that was approved.
	Approved int64 `json:"approved,omitempty"`
}

// Rebuild makes up for lost state from what the status shows. It errs toward stages that have yet to complete.
func Rebuild(status *v1alpha1.PlatformFleetStatus) *Progress {
	p := &Progress{
		History: history.Ring(status.History).Clone(), Stages: map[string]StageProgress{},
		HandledReconcile: status.LastHandledReconcile, HandledRollback: status.LastHandledRollback,
	}
	refs, succeeded := map[int64]Ref{}, Ref{}
	for _, revision := range slices.Backward(p.History) {
		ref := Ref{revision.Revision, revision.Digest}
		refs[ref.Number], p.Floor = ref, ref.Number
		if revision.Outcome == v1alpha1.OutcomeSucceeded {
			succeeded = ref
			p.succeed(ref.Digest)
		}
		if p.RolledBack = ""; revision.Cause == v1alpha1.CauseRollback {
			p.RolledBack = "the fleet was rolled back"
		} else {
			p.Latest = ref.Digest
		}
	}
	for _, stage := range status.Stages {
		rebuilt := StageProgress{Started: refs[stage.Revision], Completed: succeeded, Approved: stage.Revision}
		if stage.State == v1alpha1.StageReady && rebuilt.Started != succeeded {
			rebuilt.Before, rebuilt.Completed = succeeded.Digest, rebuilt.Started
		}
		p.Stages[stage.Name] = rebuilt
	}
	return p
}

// Needed returns the digests of the revisions whose content must be stored.
func (p *Progress) Needed() []string {
	needed := append([]string{p.newest().Digest, p.Latest}, p.Succeeded...)
	for _, stage := range p.Stages {
		needed = append(needed, stage.Started.Digest, stage.Completed.Digest, stage.Before)
	}
	slices.Sort(needed)
	return slices.DeleteFunc(slices.Compact(needed), func(digest string) bool { return digest == "" })
}

func (p *Progress) newest() Ref {
	if len(p.History) == 0 {
		return Ref{}
	}
	return Ref{p.History[0].Revision, p.History[0].Digest}
}

// goingBack reports whether the stages follow a rollback, in place of the newest build.
func (p *Progress) goingBack() bool {
	open := p.History.Open()
	return p.RolledBack != "" || open != nil && open.Cause == v1alpha1.CauseRollback
}

func (p *Progress) knows(ref Ref) bool { return ref.Number <= p.Floor || slices.Contains(p.Known, ref) }

func (p *Progress) learn(ref Ref) {
	if !slices.Contains(p.Known, ref) {
		p.Known = append(p.Known, ref)
	}
}

func (p *Progress) begin(revision v1alpha1.Revision, now time.Time) {
	p.History.Begin(revision, now)
	p.History[0].Revision = max(p.History[0].Revision, p.Floor+1)
	p.NoRollback, p.proofSince = "", time.Time{}
}

// renumber gives the newest revision a higher number, and keeps what the stages have done with it.
func (p *Progress) renumber(number int64) {
	old := p.newest().Number
	p.History[0].Revision = number
	p.learn(p.newest())
	for name, stage := range p.Stages {
		for _, n := range []*int64{&stage.Started.Number, &stage.Completed.Number, &stage.Approved} {
			if *n == old {
				*n = number
			}
		}
		if p.Stages[name] = stage; stage.Completed.Number == number {
			p.learn(stage.Completed)
		}
	}
}

func (p *Progress) succeed(digest string) {
	succeeded := slices.Compact(append([]string{digest}, p.Succeeded...))
	p.Succeeded = succeeded[:min(len(succeeded), 2)]
}

func (p *Progress) lastSuccess() string { return cmp.Or(p.Succeeded...) }

func (p *Progress) trim(fleet *v1alpha1.PlatformFleet) {
	p.History.Trim(fleet.Spec.GetHistoryLimit())
	if excess := len(p.Known) - maxKnown; excess > 0 {
		p.Floor = max(p.Floor, p.Known[excess-1].Number)
		p.Known = p.Known[excess:]
	}
	stages := fleet.Spec.GetStages()
	maps.DeleteFunc(p.Stages, func(name string, _ StageProgress) bool {
		return !slices.ContainsFunc(stages, func(stage v1alpha1.FleetStage) bool { return stage.Name == name })
	})
}
