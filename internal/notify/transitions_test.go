package notify

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// status has a reason, which stalls if it ends in "!", revisions as number:outcome[:reason[:cause]], and more fields.
func status(reason, revisions string, more ...string) string {
	reason, stalled := strings.CutSuffix(reason, "!")
	var history []string
	for revision := range strings.FieldsSeq(revisions) {
		f := strings.Split(revision+"::", ":")
		history = append(history, fmt.Sprintf("{revision: %s, outcome: %s, reason: %q, cause: %q}", f[0], f[1], f[2], f[3]))
	}
	return fmt.Sprintf(`{conditions: [{type: Ready, reason: %s}, {type: Stalled, status: %q}], history: [%s], %s}`,
		reason, map[bool]string{true: "True", false: "False"}[stalled], strings.Join(history, ", "), strings.Join(more, ", "))
}

// sent returns the messages of a series of statuses. The first is the one at which the receiver is added.
func sent[S any](g Gomega, of func(*S) Standing, on []v1alpha1.NotificationEvent, statuses []string) string {
	receivers := []v1alpha1.Receiver{{Type: v1alpha1.ReceiverSlack, On: on}, {Type: v1alpha1.ReceiverSlack, On: on}}
	var state *v1alpha1.NotificationStatus
	var before Standing
	for i, text := range statuses {
		next := new(S)
		g.Expect(yaml.Unmarshal([]byte(text), next)).To(Succeed())
		after := of(next)
		if i == 0 {
			before = after
		}
		state = Advance(state, receivers, before, after, time.Now())
		g.Expect(Advance(state, receivers, after, after, time.Now())).To(Equal(state), "an idle pass")
		before = after
	}
	var messages []string
	for _, m := range state.Pending {
		g.Expect(m.Receivers).To(HaveLen(1))
		messages = append(messages, fmt.Sprintf("%s:%d%s", m.Event, m.Revision, m.Stage))
	}
	return strings.Join(messages, " ")
}

type transitionCase struct {
	on       []v1alpha1.NotificationEvent
	statuses []string
	want     string
}

var (
	ready1, ready2 = status("Succeeded", "1:Succeeded"), status("Succeeded", "2:Succeeded 1:Succeeded")
	rolling2       = status("Progressing", "2:Progressing 1:Succeeded")
	failed2        = status("PhaseTimedOut!", "2:Failed:PhaseTimedOut 1:Succeeded")
	goingBack      = status("Progressing", "3:Progressing::Rollback 2:RolledBack:PhaseTimedOut")
	wentBack       = status("RolledBack!", "3:Succeeded::Rollback 2:RolledBack:PhaseTimedOut")
)

func TestTransitionsOfABundle(t *testing.T) {
	broken, degraded := status("RenderFailed!", "1:Succeeded"), status("Degraded", "1:Succeeded")
	plan := func(digest string) string {
		return status("AwaitingApproval", "1:Succeeded", "plan: {digest: "+digest+"}")
	}
	on := func(events ...v1alpha1.NotificationEvent) []v1alpha1.NotificationEvent { return events }
	for name, c := range map[string]transitionCase{
		"a success is silent": {nil, []string{ready1, rolling2, ready2}, ""},
		"unless it is asked for": {on("Succeeded"), []string{ready1, degraded, ready1, rolling2, ready2},
			"Succeeded:2"},
		"a failure, and its end": {nil, []string{ready1, failed2, rolling2, failed2, ready2},
			"Failed:2 Recovered:2"},
		"a recovery is one message": {on("Succeeded", "Recovered"), []string{ready1, failed2, ready2}, "Recovered:2"},
		"a rollback":                {nil, []string{ready1, rolling2, goingBack, wentBack}, "Failed:2 RolledBack:3"},
		"a quick rollback":          {nil, []string{rolling2, wentBack}, "Failed:2 RolledBack:3"},
		"a rollback by hand":        {nil, []string{ready1, failed2, goingBack, wentBack}, "Failed:2 RolledBack:3"},
		"a stall, twice":            {nil, []string{ready1, broken, ready1, broken}, "Stalled:1 Recovered:1 Stalled:1"},
		"a stall after a failure": {nil, []string{ready1, failed2, status("RenderFailed!", "2:Failed:PhaseTimedOut")},
			"Failed:2 Stalled:2"},
		"a stall that returns while a plan waits": {nil, []string{ready1, broken, plan("a"), broken, plan("b"), ready2},
			"Stalled:1 AwaitingApproval:1 Stalled:1 AwaitingApproval:1 Recovered:2"},
		"what was so before":     {nil, []string{failed2, failed2, ready2}, "Recovered:2"},
		"a Pod that is replaced": {nil, []string{ready1, degraded, ready1}, ""},
		"the same, when asked for": {on("Degraded", "Recovered"), []string{ready1, degraded, ready1},
			"Degraded:1 Recovered:1"},
		"each plan": {nil,
			[]string{ready1, plan("a"), status("Progressing", "1:Succeeded"), plan("a"), plan("b"), ready2},
			"AwaitingApproval:1 AwaitingApproval:1"},
	} {
		t.Run(name, func(t *testing.T) {
			of := func(s *v1alpha1.PlatformBundleStatus) Standing { return OfBundle("mesh", s, nil) }
			g := NewWithT(t)
			g.Expect(sent(g, of, c.on, c.statuses)).To(Equal(c.want))
		})
	}
}

func TestTransitionsOfAFleet(t *testing.T) {
	stages := func(canary, rest string) string {
		return "stages: [{name: canary, revision: 2, total: 3, " + canary + "}, {name: rest, revision: 2, total: 9, " + rest + "}]"
	}
	halted := func(failed string) string {
		return status("StageFailed!", "2:Failed:StageFailed", stages("state: Failed, failed: "+failed, "state: Pending"))
	}
	waiting := status("AwaitingApproval", "2:Progressing", stages("state: Ready", "state: AwaitingApproval, approvalToken: t"))
	done := status("Succeeded", "2:Succeeded", stages("state: Ready", "state: Ready"))
	for name, c := range map[string]transitionCase{
		"members that fail one by one": {nil, []string{ready1, halted("1"), halted("2"), halted("3"), waiting, done},
			"Failed:2canary AwaitingApproval:2rest Recovered:2"},
		"a rollback":         {nil, []string{ready1, goingBack, wentBack}, "Failed:2 RolledBack:3"},
		"a rollback by hand": {nil, []string{ready1, halted("1"), goingBack, wentBack}, "Failed:2canary RolledBack:3"},
		"a stall":            {nil, []string{ready1, status("NoMembers!", "1:Succeeded")}, "Stalled:1"},
		"a stall after a failure": {nil, []string{ready1, halted("1"),
			status("RenderFailed!", "2:Failed:StageFailed", stages("state: Failed", "state: Pending"))},
			"Failed:2canary Stalled:2"},
		"a member that is refused": {nil, []string{ready1, status("KubeconfigInvalid!", "2:Progressing",
			stages("state: Failed", "state: Pending"), "problems: [{reason: KubeconfigInvalid}]")}, "Failed:2canary"},
		"successes": {[]v1alpha1.NotificationEvent{"Succeeded"}, []string{ready1, waiting, done, rolling2, done},
			"Succeeded:2canary Succeeded:2rest"},
	} {
		t.Run(name, func(t *testing.T) {
			of := func(s *v1alpha1.PlatformFleetStatus) Standing { return OfFleet("mesh", s) }
			g := NewWithT(t)
			g.Expect(sent(g, of, c.on, c.statuses)).To(Equal(c.want))
		})
	}
}

func TestWhatIsPendingIsBounded(t *testing.T) {
	g := NewWithT(t)
	var state *v1alpha1.NotificationStatus
	for i := range 200 {
		fact := Fact{fmt.Sprint(i), v1alpha1.Notification{Event: v1alpha1.EventStalled, Message: strings.Repeat("x", 8000)}}
		state = Advance(state, []v1alpha1.Receiver{{}}, Standing{}, Standing{Facts: []Fact{fact}}, time.Now())
	}
	g.Expect(state.Announced).To(HaveLen(maxAnnounced))
	g.Expect(state.Pending).To(And(HaveLen(maxPending), HaveEach(HaveField("Message", HaveLen(maxMessage)))))
	g.Expect(state.Pending[maxPending-1].Number).To(BeEquivalentTo(200))
}

func TestAFleetsRevisionThatChangesNoVersionNamesThoseThatRun(t *testing.T) {
	standing := OfFleet("mesh", &v1alpha1.PlatformFleetStatus{
		Stages: []v1alpha1.StageStatus{{Name: "canary", State: v1alpha1.StageFailed}},
		History: []v1alpha1.Revision{
			{Revision: 3},
			{Revision: 2, Versions: []v1alpha1.VersionChange{{Component: "a", From: "1", To: "2"}, {Component: "b", From: "1"}}},
			{Revision: 1, Versions: []v1alpha1.VersionChange{{Component: "a", To: "1"}, {Component: "b", To: "1"}}},
		},
	})
	NewWithT(t).Expect(standing.Facts).To(ConsistOf(HaveField("Versions", "a 2")))
}
