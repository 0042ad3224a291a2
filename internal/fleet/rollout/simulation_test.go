package rollout

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/seeded"
)

// simulation throws accidents at a world, and checks each write against what is really so in the clusters.
type simulation struct {
	*world
	t *rapid.T
	// approved holds "stage digest" for each approval that a person gave.
	approved map[string]bool
	snapshot *disk
	builds   int
	// amnesia is set once the hub has lost or gone back on its state, and may repeat or rightly skip a gate.
	amnesia, removalApproved bool
}

func TestSimulation(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		s := newSimulation(t)
		for range rapid.IntRange(20, 150).Draw(t, "steps") {
			s.accident()
			for range rapid.IntRange(1, 4).Draw(t, "passes") {
				s.now = s.now.Add(time.Second)
				s.decide(false)
				s.operate(s.anyCluster())
			}
			if stored, most := len(s.disk.stored), 3*len(s.fleet.Spec.Stages)+4; stored > most {
				t.Fatalf("%d revisions are stored, and %d may be", stored, most)
			}
		}
		s.converge()
		s.checkSilence()
	})
}

func newSimulation(t *rapid.T) *simulation {
	var stages []v1alpha1.FleetStage
	var clusters []string
	for _, name := range []string{"canary", "middle", "prod"} {
		stages = append(stages, v1alpha1.FleetStage{
			Name: name, Soak: minutes(rapid.IntRange(0, 1).Draw(t, "soak")), Timeout: minutes(5),
			Approval:       rapid.SampledFrom([]v1alpha1.ApprovalPolicy{"", v1alpha1.ApprovalManual}).Draw(t, "approval"),
			MaxConcurrent:  budget(rapid.SampledFrom([]string{"1", "50%", "100%"}).Draw(t, "maxConcurrent")),
			MaxFailures:    budget(rapid.SampledFrom([]string{"0", "1"}).Draw(t, "maxFailures")),
			MaxUnreachable: budget(rapid.SampledFrom([]string{"0", "1"}).Draw(t, "maxUnreachable")),
		})
		for i := range rapid.IntRange(1, 3).Draw(t, "members") {
			clusters = append(clusters, fmt.Sprintf("%s%d:%[1]s", name, i))
		}
	}
	s := &simulation{world: newWorld(stages, clusters...), t: t, approved: map[string]bool{}}
	if rapid.Bool().Draw(t, "rollback") {
		rollBack(s.world)
	}
	if rapid.Bool().Draw(t, "delete") {
		deleting(s.world)
	}
	s.beforeWrite, s.beforeDelete, s.onStart = s.checkWrite, s.checkDelete, s.checkGate
	s.converge()
	return s
}

func (s *simulation) anyCluster() *cluster { return rapid.SampledFrom(s.clusters).Draw(s.t, "cluster") }

func (s *simulation) ship(quality string) {
	s.builds++
	s.built = fmt.Sprint(quality, s.builds)
}

func (s *simulation) approveAll() {
	for _, stage := range s.plan.Stages {
		if stage.ApprovalToken != "" {
			s.approved[stage.Name+" "+s.progress.newest().Digest] = true
		}
	}
	s.removalApproved = s.removalApproved || s.plan.Removal != nil && s.plan.Removal.ApprovalToken != ""
	s.approve()
}

func (s *simulation) accident() {
	c := s.anyCluster()
	calm := func() { s.approveAll(); s.run(time.Minute) }
	accidents := map[string]func(){
		"good revision": func() { s.ship("good") },
		"bad revision":  func() { s.ship("bad") },
		"calm":          calm, "more calm": calm, "yet more calm": calm,
		"heal":   s.heal,
		"time":   func() { s.now = s.now.Add(3 * time.Minute) },
		"vanish": func() { c.down, c.frozenAt = true, time.Time{} },
		"freeze": func() { c.frozenAt = s.now },
		"unlist": func() { c.unlisted = true },
		"fail":   func() { c.sick = true; s.operate(c) },
		"fail unreported during a rollout": func() {
			s.ship("good")
			s.run(0)
			c.dead, c.sick, c.diedAt = true, true, cmp.Or(c.diedAt, s.now)
			s.operate(c)
			calm()
		},
		"relabel": func() {
			ring := rapid.SampledFrom([]string{"canary", "middle", "prod", "out"}).Draw(s.t, "ring")
			c.labels = map[string]string{"ring": ring, "size": rapid.SampledFrom([]string{"", "small"}).Draw(s.t, "size")}
		},
		"rebuild": func() { c.id, c.bundle, c.readySince = s.uid(), nil, time.Time{} },
		"edit": func() {
			if c.bundle != nil {
				c.bundle.SpecDigest, c.bundle.Ready, c.readySince = "edited", false, time.Time{}
			}
		},
		"another hub adopts": func() { c.bundle = &Bundle{UID: s.uid(), Stamp: Stamp{Owner: "other/platform"}} },
		"roll back":          func() { annotate(v1alpha1.RollbackAnnotation)(s.world) },
		"flush":              s.flush,
		"kill":               s.boot,
		"back up":            func() { s.snapshot = new(s.disk) },
		"restore": func() {
			if s.snapshot != nil {
				s.disk, s.amnesia = *s.snapshot, true
				s.boot()
			}
		},
		"lose state": func() { s.disk.progress, s.disk.stored, s.amnesia = nil, nil, true; s.boot() },
	}
	accidents[rapid.SampledFrom(slices.Sorted(maps.Keys(accidents))).Draw(s.t, "accident")]()
}

func (s *simulation) heal() {
	for _, c := range s.clusters {
		c.down, c.unlisted, c.sick, c.dead, c.frozenAt = false, false, false, false, time.Time{}
		c.labels = map[string]string{"ring": strings.TrimRight(c.name, "012"), "size": c.labels["size"]}
		if c.bundle != nil && c.bundle.Stamp.Owner != owner {
			c.bundle = nil
		}
	}
}

func (s *simulation) checkWrite(c *cluster, action Action) {
	stage, revision := s.fleet.Spec.Stages[s.stageOf(c)], action.Revision
	if c.bundle == nil {
		return
	}
	had := c.bundle.Stamp
	switch {
	case had.Owner != owner:
		s.t.Fatalf("%s is given %v over the bundle of another hub", c.name, revision)
	case revision.Number < had.Revision.Number:
		s.t.Fatalf("%s is taken from %v back to %v", c.name, had.Revision, revision)
	case revision.Digest == had.Revision.Digest || s.amnesia || s.progress.goingBack() || s.wasRollback(revision):
	case stage.Approval == v1alpha1.ApprovalManual && !s.approved[stage.Name+" "+revision.Digest] &&
		action.Member.Record.PendingRevision != 0:
		s.t.Fatalf("%s is given %v, which nobody has approved for %s", c.name, revision, stage.Name)
	case strings.HasPrefix(revision.Digest, "bad") && stage.Name != "canary" && action.Member.Record.PendingRevision != 0:
		s.t.Fatalf("%s is given %v, which cannot have passed the canary", c.name, revision)
	}
}

func (s *simulation) wasRollback(revision Ref) bool {
	return !slices.ContainsFunc(s.progress.History, func(r v1alpha1.Revision) bool {
		return r.Revision == revision.Number && r.Cause != v1alpha1.CauseRollback
	})
}

// checkGate holds that a stage starts only when those before it really run the revision, within their budgets.
func (s *simulation) checkGate(starting int, proofSince time.Time) {
	for i, stage := range s.fleet.Spec.Stages[:starting] {
		vouching, others := 0, 0
		for _, c := range s.clusters {
			if c.unlisted || s.stageOf(c) != i {
				continue
			}
			// One that froze after it had answered cannot be told from one that freezes a moment later.
			answered := !c.frozenAt.IsZero() && !proofSince.IsZero() && !c.frozenAt.Before(proofSince)
			answered = answered || !c.diedAt.Before(cmp.Or(proofSince, s.now).Add(-recentAnswer))
			soaked := !c.readySince.IsZero() && !s.now.Before(c.readySince.Add(stage.GetSoak()))
			running := c.bundle != nil && strings.HasPrefix(c.bundle.SpecDigest, s.progress.newest().Digest+"/")
			if answered || running && soaked && !c.down && c.frozenAt.IsZero() {
				vouching++
			} else {
				others++
			}
		}
		if total := vouching + others; vouching == 0 || others > stage.GetMaxFailures(total)+stage.GetMaxUnreachable(total) {
			s.t.Fatalf("stage %d starts %v, for which %d of %d in %s vouch",
				starting, s.progress.newest(), vouching, total, stage.Name)
		}
	}
}

func (s *simulation) checkDelete(c *cluster) {
	switch {
	case s.fleet.Spec.RemovalPolicy != v1alpha1.RemovalDelete, c.unlisted, c.labels["ring"] != "out",
		c.bundle.Stamp.Owner != owner:
		s.t.Fatalf("the bundle of %+v is deleted", c)
	case len(s.progress.Removals) > 1 && !s.removalApproved:
		s.t.Fatalf("%v are removed at once with no approval", s.progress.Removals)
	}
}

// converge holds that, whatever went before, a good revision reaches every cluster once all are well.
func (s *simulation) converge() {
	s.heal()
	s.ship("good")
	for range 12 {
		if s.approveAll(); s.plan.Verdict.Reason == v1alpha1.ReasonRevisionUnknown {
			s.overrule()
		}
		s.run(time.Minute)
	}
	for _, c := range s.clusters {
		if want, _ := s.Want(s.built, c.name, c.labels); c.bundle == nil || c.bundle.SpecDigest != want.Spec {
			s.t.Fatalf("%s has %+v, want %s: %+v, %+v", c.name, c.bundle, want.Spec, s.plan, s.members[c.name].Record)
		}
	}
	if !s.plan.Verdict.Ready {
		s.t.Fatalf("the fleet is not ready: %+v", s.plan)
	}
}

func (s *simulation) checkSilence() {
	before, shown := s.disk, s.plan
	s.writes = nil
	s.boot()
	connecting := s.plan
	s.run(time.Hour)
	for _, plan := range []Plan{connecting, s.plan} {
		if plan.Verdict != shown.Verdict || !reflect.DeepEqual(plan.Stages, shown.Stages) {
			s.t.Fatalf("a restart changes the status from %+v to %+v", shown, plan)
		}
	}
	if s.writes != nil || !bytes.Equal(before.progress, s.disk.progress) || !reflect.DeepEqual(before.records, s.disk.records) {
		s.t.Fatalf("a restart writes %v, and turns\n%s %+v into\n%s %+v",
			s.writes, before.progress, before.records, s.disk.progress, s.disk.records)
	}
}
