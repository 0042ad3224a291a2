package revision_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// story is one bundle that is taken through revisions, with no cluster.
type story struct {
	*revision.Revisions
	t    *testing.T
	goal revision.Goal
}

func newStory(t *testing.T) *story {
	bundle := &v1alpha1.PlatformBundle{}
	bundle.Name, bundle.Annotations = "b", map[string]string{}
	return &story{revision.Open(store.NewRecord("b"), bundle, order.Surroundings{}), t, revision.Goal{PlatformBundle: bundle}}
}

// output renders a ConfigMap of each name, with a mode.
func (s *story) output(mode string, names ...string) revision.Output {
	c := &release.Component{Provenance: release.Provenance{Name: "app", Spec: s.goal.Digest, Content: mode, Given: mode}}
	for _, name := range names {
		object, err := manifest.Restore(manifest.Origin{}, fmt.Appendf(nil,
			`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"namespace":"ns","name":%q},"data":{"mode":%q}}`, name, mode))
		NewWithT(s.t).Expect(err).NotTo(HaveOccurred())
		c.Objects = append(c.Objects, object)
	}
	out := revision.Output{Release: &release.Release{Phases: []release.Phase{{Name: "main", Components: []*release.Component{c}}}}}
	out.Plan, _ = order.Build(out.Release, order.Surroundings{})
	return out
}

func (s *story) begin(spec, mode string) {
	s.goal.Digest = spec
	s.Accept(s.goal, s.output(mode, "a", "b", "c"), now)
}

func (s *story) rollOut(spec, mode string) {
	s.begin(spec, mode)
	s.Settle(s.Plan.Phases[0])
	s.Succeed(now)
}

func (s *story) rollBack() {
	NewWithT(s.t).Expect(s.RollbackRefusal(s.goal, order.Surroundings{})).To(BeEmpty())
	s.RollBack(s.goal, s.RollbackTarget(s.Previous, order.Surroundings{}), "was rolled back", now)
}

func modeOf(r *release.Release) string {
	for _, c := range r.Components() {
		return c.Content
	}
	return ""
}

func TestTheRollbackTargetIsTheLastOtherSuccess(t *testing.T) {
	for name, c := range map[string]struct {
		after func(*story)
		want  string
	}{
		"nothing more":              {func(*story) {}, "one"},
		"a change with no revision": {func(s *story) { s.rollOut("3", "two") }, "one"},
		"a third revision":          {func(s *story) { s.begin("3", "three") }, "two"},
		"one that never succeeded":  {func(s *story) { s.begin("3", "three"); s.begin("4", "four") }, "two"},
		"a revision after a change with none that was still under way": {
			func(s *story) { s.begin("3", "two"); s.begin("4", "four") }, "two",
		},
		"a rollback": {(*story).rollBack, "one"},
	} {
		s := newStory(t)
		s.rollOut("1", "one")
		s.rollOut("2", "two")
		c.after(s)
		NewWithT(t).Expect(modeOf(s.Previous)).To(Equal(c.want), name)
	}
}

func TestThereIsNoGoingBackToWhatRuns(t *testing.T) {
	s := newStory(t)
	s.rollOut("1", "one")
	s.begin("2", "two")
	s.rollOut("1", "one")
	NewWithT(t).Expect(s.RollbackRefusal(s.goal, order.Surroundings{})).To(ContainSubstring("same objects"))
}

func TestEachRevisionHasItsCause(t *testing.T) {
	s := newStory(t)
	s.rollOut("1", "one")
	s.rollOut("1", "two")
	s.rollOut("2", "three")
	s.rollBack()
	g, again := NewWithT(t), s.output("three", "a", "b", "c")
	g.Expect(s.Rejects(s.goal, again)).To(BeTrue())
	g.Expect(s.Rejects(s.goal, s.output("fixed", "a"))).To(BeFalse())
	again.Requested = true
	g.Expect(s.Rejects(s.goal, again)).To(BeFalse())
	s.Accept(s.goal, again, now)

	var causes []v1alpha1.Cause
	for _, entry := range slices.Backward(s.History) {
		causes = append(causes, entry.Cause)
	}
	g.Expect(causes).To(HaveExactElements(v1alpha1.CauseInstall, v1alpha1.CauseSourceChanged, v1alpha1.CauseSpecChanged,
		v1alpha1.CauseRollback, v1alpha1.CauseRetry))
}

func TestName(t *testing.T) {
	down := revision.LastBuild{Fault: fault.Blockedf(v1alpha1.ReasonSourceUnavailable, "down")}
	broken := revision.LastBuild{Fault: fault.Invalidf(v1alpha1.ReasonRenderFailed, "broken")}
	unready := revision.Peers{Unready: []string{"a"}}
	nothing, newSpec := func(*story) {}, func(s *story) { s.goal.Digest = "2" }
	for name, c := range map[string]struct {
		change func(*story)
		peers  revision.Peers
		last   revision.LastBuild
		want   revision.State
		open   bool
	}{
		"rolled out":                    {change: nothing, want: revision.Ready, open: true},
		"its source is down":            {change: nothing, last: down, want: revision.Ready, open: true},
		"its source is broken":          {change: nothing, last: broken, want: revision.Building},
		"its dependency is not ready":   {change: nothing, peers: unready, want: revision.Ready, open: true},
		"it is on a cycle":              {change: nothing, peers: revision.Peers{Cycle: []string{"b", "b"}}, want: revision.WaitingForDependency},
		"a new spec":                    {change: newSpec, want: revision.Building},
		"a new spec, with no source":    {change: newSpec, last: down, want: revision.Building},
		"a new spec, behind another":    {change: newSpec, peers: unready, want: revision.WaitingForDependency},
		"a new revision":                {change: func(s *story) { s.begin("2", "two") }, want: revision.RollingOut, open: true},
		"all phases have been ready":    {change: func(s *story) { s.begin("2", "two"); s.Settle(s.Plan.Phases[0]) }, want: revision.Pruning, open: true},
		"new content is held":           {change: func(s *story) { s.Hold(s.goal, s.output("two", "a")) }, want: revision.AwaitingApproval, open: true},
		"a new spec is held":            {change: func(s *story) { newSpec(s); s.Hold(s.goal, s.output("two", "a")) }, want: revision.AwaitingApproval},
		"suspended":                     {change: func(s *story) { s.goal.Spec.Suspend = true }, want: revision.Suspended},
		"deleted":                       {change: func(s *story) { s.goal.DeletionTimestamp = &metav1.Time{Time: now} }, want: revision.Deleting},
		"rolled back from a broken one": {change: func(s *story) { s.begin("2", "two"); s.rollBack(); s.Succeed(now) }, last: broken, want: revision.RolledBack, open: true},
	} {
		s := newStory(t)
		s.rollOut("1", "one")
		c.change(s)
		NewWithT(t).Expect(s.Name(s.goal, c.peers, c.last)).To(And(HaveField("State", c.want), HaveField("Open", c.open)), name)
	}
}

func TestNeedsApproval(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	s.rollOut("1", "one")
	whole, shrunken := s.output("two", "a", "b", "c"), s.output("two", "a")
	g.Expect(s.NeedsApproval(s.goal, whole)).To(BeFalse())
	g.Expect(s.NeedsApproval(s.goal, shrunken)).To(BeTrue())

	s.goal.Digest = "2"
	g.Expect(s.NeedsApproval(s.goal, s.output("two", "a"))).To(BeFalse(), "a change of its spec")

	s.goal.Spec.Approval = v1alpha1.ApprovalManual
	s.goal.Annotations[v1alpha1.ApproveAnnotation] = shrunken.Plan.Digest
	g.Expect(s.NeedsApproval(s.goal, whole)).To(BeTrue())
	g.Expect(s.NeedsApproval(s.goal, shrunken)).To(BeFalse())
	g.Expect(s.NeedsApproval(s.goal, s.output("one", "a", "b", "c"))).To(BeFalse(), "what runs already")
}

func TestOnlyAnIdentityThatMayWriteAnObjectGetsItHandedOver(t *testing.T) {
	id := manifest.NewID(manifest.ConfigMap, "ns", "c")
	for name, c := range map[string]struct {
		demand ownership.Demand
		handed bool
	}{
		"the operator":             {ownership.Demand{}, true},
		"a permitted account":      {ownership.Demand{Account: "other", Permitted: true}, true},
		"an account that is not":   {ownership.Demand{Account: "other"}, false},
		"the holder's own account": {ownership.Demand{Account: "own"}, true},
	} {
		g, s := NewWithT(t), newStory(t)
		s.Account = "own"
		s.rollOut("1", "one")
		s.Accept(s.goal, s.output("two", "a", "b"), now)
		c.demand.Bundle, c.demand.Objects = "taker", map[manifest.ID]bool{id: true, manifest.NewID(manifest.ConfigMap, "ns", "a"): true}
		handed := s.HandOver(s.Plan, []*ownership.Demand{&c.demand}, order.Surroundings{})
		g.Expect(handed).To(HaveLen(map[bool]int{true: 1}[c.handed]), name)
		g.Expect(s.Inventory[id] == nil).To(Equal(c.handed), name)
		g.Expect(s.Previous.Objects()[id] == nil).To(Equal(c.handed), name)
	}
}

func TestAWarningEndsWhenAnotherBundleTakesWhatWasLeft(t *testing.T) {
	g, s := NewWithT(t), newStory(t)
	s.rollOut("1", "one")
	taken, stays := manifest.NewID(manifest.ConfigMap, "ns", "a"), manifest.NewID(manifest.ConfigMap, "ns", "b")
	s.NotePruned(s.Inventory[taken], "it is marked keep")
	s.NotePruned(s.Inventory[stays], "it is marked keep")
	s.ForgetTaken(func(id manifest.ID) bool { return id == taken })
	g.Expect(s.Left).To(HaveExactElements(HavePrefix(stays.String())))
}
