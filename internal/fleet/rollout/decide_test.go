package rollout

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// step is a change, with all that must follow from it.
type step struct {
	do   func(*world)
	wait time.Duration
	// writes are in order, and status is the fleet's reason and then each stage's state.
	writes, status string
}

func build(digest string) func(*world) { return func(w *world) { w.built = digest } }

func in(name string, change func(*cluster)) func(*world) {
	return func(w *world) { change(w.cluster(name)) }
}

func label(name, ring, size string) func(*world) {
	return in(name, func(c *cluster) { c.labels = map[string]string{"ring": ring, "size": size} })
}

func down(name string, is bool) func(*world) { return in(name, func(c *cluster) { c.down = is }) }
func sick(name string, is bool) func(*world) { return in(name, func(c *cluster) { c.sick = is }) }

func dead(name string, is bool) func(*world) { return in(name, func(c *cluster) { c.dead = is }) }

func suspend(name string, is bool) func(*world) {
	return in(name, func(c *cluster) { c.bundle.Suspended = is })
}

func annotate(key string) func(*world) { return func(w *world) { w.fleet.Annotations[key] += "x" } }

func all(changes ...func(*world)) func(*world) {
	return func(w *world) {
		for _, change := range changes {
			change(w)
		}
	}
}

// lagging has a member's stored record say that it is still being given an earlier revision.
func lagging(name string, revision int64) func(*world) {
	return func(w *world) { w.disk.records[name] = v1alpha1.PlatformFleetMemberStatus{PendingRevision: revision} }
}

func joins(nameAndRing string) func(*world) { return func(w *world) { w.join(nameAndRing) } }

func soak(w *world)     { w.fleet.Spec.Stages[0].Soak = minutes(10) }
func manual(w *world)   { w.fleet.Spec.Stages[1].Approval = v1alpha1.ApprovalManual }
func rollBack(w *world) { w.fleet.Spec.OnFailure = v1alpha1.FleetFailureRollback }
func deleting(w *world) { w.fleet.Spec.RemovalPolicy = v1alpha1.RemovalDelete }

var (
	approve = (*world).approve
	restart = (*world).boot
)

const ready = "Succeeded Ready Ready"

// Each story starts with v1 ready in the canary a, and in b and c of the stage prod.
var stories = map[string][]step{
	"a revision goes stage by stage, and a restart writes nothing": {
		{do: build("v2"), writes: "a=v2 b=v2 c=v2", status: ready},
		{do: restart, status: ready},
	},
	"a bad revision halts at the canary, and the next supersedes it": {
		{do: build("bad"), writes: "a=bad", status: "StageFailed Failed Pending"},
		{do: restart, status: "StageFailed Failed Pending"},
		{do: build("v3"), writes: "a=v3 b=v3 c=v3", status: ready},
	},
	"a member that never becomes ready fails at the timeout": {
		{do: build("slow"), writes: "a=slow", status: "Progressing Progressing Pending"},
		{wait: 30 * time.Minute, status: "StageFailed Failed Pending"},
	},
	"a soak survives a restart, and starts again after a break": {
		{do: all(soak, build("v2")), writes: "a=v2", status: "Soaking Soaking Pending"},
		{do: sick("a", true), wait: 8 * time.Minute, status: "Progressing Progressing Pending"},
		{do: sick("a", false), status: "Soaking Soaking Pending"},
		{do: down("a", true), wait: 8 * time.Minute, status: "Unreachable Progressing Pending"},
		{do: down("a", false), status: "Soaking Soaking Pending"},
		{do: restart, wait: 8 * time.Minute, status: "Soaking Soaking Pending"},
		{do: restart, wait: 2 * time.Minute, writes: "b=v2 c=v2", status: ready},
	},
	"a break that the hub did not see still counts": {
		{do: all(soak, build("v2")), writes: "a=v2", status: "Soaking Soaking Pending"},
		{do: in("a", func(c *cluster) { c.bundle.ReadyAt = metav1.Now() }), wait: time.Hour, status: "Soaking Soaking Pending"},
	},
	"a frozen canary proves nothing": {
		{do: all(manual, build("v2")), writes: "a=v2", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: all(in("a", func(c *cluster) { c.frozenAt = time.Now() }), approve), status: "Progressing Ready Pending"},
		{do: in("a", func(c *cluster) { c.frozenAt = time.Time{} }), writes: "b=v2 c=v2", status: ready},
	},
	"a canary whose operator has died proves nothing, and soaks again once that is back": {
		{do: all(soak, build("v2")), writes: "a=v2", status: "Soaking Soaking Pending"},
		{do: dead("a", true), wait: time.Hour, status: "Progressing Ready Pending"},
		{wait: probePatience, status: "Progressing Progressing Pending"},
		{do: restart, status: "Progressing Progressing Pending"},
		{do: dead("a", false), status: "Soaking Soaking Pending"},
		{wait: 10 * time.Minute, writes: "b=v2 c=v2", status: ready},
	},
	"a record that lags does not take a member back": {
		{do: all(soak, build("v2")), writes: "a=v2", status: "Soaking Soaking Pending"},
		{do: all(lagging("a", 1), restart), status: "Soaking Soaking Pending"},
	},
	"an approval is good for one revision": {
		{do: all(manual, build("v2")), writes: "a=v2", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: all(approve, build("v3")), writes: "a=v3", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: approve, writes: "b=v3 c=v3", status: ready},
	},
	"a canary that degrades halts what has not started": {
		{do: all(sick("b", true), build("v2")), writes: "a=v2 b=v2", status: "Progressing Ready Progressing"},
		{do: all(sick("a", true), sick("b", false)), status: "Degraded Progressing Progressing"},
		{do: sick("a", false), writes: "c=v2", status: ready},
	},
	"a failed canary does not pass by going silent": {
		{do: all(joins("d:canary"), func(w *world) { w.fleet.Spec.Stages[0].MaxUnreachable = budget("1") }), writes: "d=v1", status: ready},
		{do: build("bad"), writes: "a=bad", status: "StageFailed Failed Pending"},
		{do: down("a", true), status: "StageFailed Failed Pending"},
	},
	"failures within the budget hold nothing up": {
		{do: all(sick("b", true), build("v2"), func(w *world) { w.fleet.Spec.Stages[1].MaxFailures = budget("50%") }),
			writes: "a=v2 b=v2", status: "Progressing Ready Progressing"},
		{wait: 30 * time.Minute, writes: "c=v2", status: ready},
	},
	"a dead member delays no other, is not ready, and catches up": {
		{do: all(down("b", true), build("v2")), writes: "a=v2 c=v2", status: "Unreachable Ready Progressing"},
		{do: func(w *world) { w.fleet.Spec.Stages[1].MaxUnreachable = budget("1") }, status: ready},
		{do: build("bad"), writes: "a=bad", status: "StageFailed Failed Pending"},
		{do: down("b", false), writes: "b=v2", status: "StageFailed Failed Pending"},
	},
	"a revision that cuts members off does not go on to the next": {
		{do: all(sick("b", true), build("v2")), writes: "a=v2 b=v2", status: "Progressing Ready Progressing"},
		{do: down("b", true), status: "Unreachable Ready Progressing"},
	},
	"a joiner and a rebuilt cluster get what their stage last completed": {
		{do: build("bad"), writes: "a=bad", status: "StageFailed Failed Pending"},
		{do: all(joins("d:prod"), in("b", func(c *cluster) { c.id, c.bundle = "new", nil })),
			writes: "b=v1 d=v1", status: "StageFailed Failed Pending"},
	},
	"a joiner that refuses what its stage completed gets the next revision": {
		{do: func(w *world) { w.join("d:prod").refuses = "v1" }, status: "StageFailed Ready Failed"},
		{do: all(manual, build("v2")), writes: "a=v2", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: approve, writes: "d=v2 b=v2 c=v2", status: ready},
	},
	"a joiner with no operator gets the first revision that installs one": {
		{do: func(w *world) { w.join("d:prod").bare = true }, status: "OperatorMissing Ready Failed"},
		{do: func(w *world) { w.fleet.Spec.Operator = &v1alpha1.FleetOperator{} }, status: "OperatorMissing Ready Failed"},
		{do: build("operator"), writes: "a=operator d=operator b=operator c=operator", status: ready},
	},
	"a new label waits for the stage's turn, and an edit is put back without it": {
		{do: all(manual, build("v2")), writes: "a=v2", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: label("b", "prod", "small"), status: "AwaitingApproval Ready AwaitingApproval"},
		{do: in("b", func(c *cluster) { c.bundle.SpecDigest = "edited" }), writes: "b=v1", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: approve, writes: "b=v2 c=v2", status: ready},
		{do: label("c", "prod", "small"), writes: "c=v2", status: ready},
	},
	"a stage with no member stalls those after it": {
		{do: all(in("a", func(c *cluster) { c.unlisted = true }), build("v2")), status: "NoMembers Pending Pending"},
	},
	"suspend holds a member, or the whole fleet": {
		{do: all(suspend("b", true), build("v2")), writes: "a=v2 c=v2", status: "Suspended Ready Progressing"},
		{do: all(suspend("b", false), func(w *world) { w.fleet.Spec.Suspend = true }),
			status: "Suspended Ready Progressing"},
		{do: func(w *world) { w.fleet.Spec.Suspend = false }, writes: "b=v2", status: ready},
	},
	"a failure is rolled back, last stage first, until it is asked for again": {
		{do: all(rollBack, sick("b", true), build("v2")), writes: "a=v2 b=v2", status: "Progressing Ready Progressing"},
		{wait: 30 * time.Minute, writes: "b=v1", status: "Progressing Pending Progressing"},
		{do: sick("b", false), writes: "a=v1", status: "RolledBack Ready Ready"},
		{do: all(restart, joins("d:canary")), writes: "d=v1", status: "RolledBack Ready Ready"},
		{do: annotate(v1alpha1.ReconcileAnnotation), writes: "a=v2 d=v2 b=v2 c=v2", status: ready},
	},
	"a rollback gives no stage more than it had, and ends when the spec follows": {
		{do: all(rollBack, manual, build("v2")), writes: "a=v2", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: build("bad"), writes: "a=bad a=v2", status: "RolledBack Ready Ready"},
		{do: build("v1"), writes: "a=v1", status: ready},
	},
	"a rollback on request needs no approval, and passes a dead member by": {
		{do: build("v2"), writes: "a=v2 b=v2 c=v2", status: ready},
		{do: all(manual, down("c", true), annotate(v1alpha1.RollbackAnnotation)), writes: "b=v1 a=v1", status: "RolledBack Ready Ready"},
		{do: all(down("c", false), build("v1")), writes: "c=v1", status: ready},
	},
	"what fails after a rollout is not rolled back": {
		{do: all(rollBack, build("v2")), writes: "a=v2 b=v2 c=v2", status: ready},
		{do: sick("b", true), status: "Degraded Ready Progressing"},
		{wait: time.Hour, status: "StageFailed Ready Failed"},
	},
	"absence deletes nothing": {
		{do: label("b", "out", ""), wait: time.Hour, status: ready},
		{do: all(deleting, label("b", "prod", ""), in("c", func(c *cluster) { c.unlisted = true })), wait: time.Hour, status: ready},
		{do: in("b", func(c *cluster) { c.name = "renamed" }), wait: time.Hour, status: ready},
	},
	"Delete waits for the cluster's answer": {
		{do: all(deleting, down("b", true), label("b", "out", "")), wait: time.Hour, status: "Uninstalling Ready Ready"},
		{do: down("b", false), writes: "b=deleted", status: ready},
	},
	"Delete needs approval for more than one, also from a deleted fleet": {
		{do: all(deleting, func(w *world) { w.fleet.DeletionTimestamp = new(metav1.Now()) }), status: "AwaitingApproval Pending Pending"},
		{do: approve, writes: "a=deleted b=deleted c=deleted", status: "Uninstalling Pending Pending"},
	},
	"Delete spares the last of several clusters whose labels are put right one by one": {
		{do: all(deleting, label("b", "out", ""), label("c", "out", "")), status: "AwaitingApproval Ready Ready"},
		{do: all(label("b", "prod", ""), restart), wait: time.Hour, status: "AwaitingApproval Ready Ready"},
		{do: label("c", "prod", ""), status: ready},
		{do: label("c", "out", ""), writes: "c=deleted", status: ready},
	},
	"Delete waits for a suspended bundle": {
		{do: all(deleting, suspend("c", true), label("c", "out", "")), status: "Uninstalling Ready Ready"},
		{do: suspend("c", false), writes: "c=deleted", status: ready},
	},
	"a cluster that is listed twice is left alone while only one entry answers": {
		{do: func(w *world) { w.join("twin:canary").id = w.cluster("b").id }, status: "DuplicateCluster Failed Failed"},
		{do: all(down("b", true), restart), status: "DuplicateCluster Failed Progressing"},
	},
	"a cluster that is listed twice is left alone, and causes no rollback": {
		{do: all(rollBack, build("v2"), func(w *world) { w.join("twin:prod").id = w.cluster("b").id }),
			writes: "a=v2 c=v2", status: "DuplicateCluster Ready Failed"},
	},
	"another's bundle is taken only on request, and not taken back": {
		{do: func(w *world) { w.join("d:prod").bundle = &Bundle{UID: "theirs"} }, status: "OwnershipConflict Ready Failed"},
		{do: func(w *world) { w.fleet.Spec.Adopt = true }, writes: "d=v1", status: ready},
		{do: in("d", func(c *cluster) { c.bundle.Stamp.Owner = "other/platform" }), status: "OwnershipConflict Ready Failed"},
	},
	"lost state is rebuilt from the status": {
		{do: all(manual, build("v2")), writes: "a=v2", status: "AwaitingApproval Ready AwaitingApproval"},
		{do: func(w *world) { w.disk = disk{}; w.boot() }, status: "AwaitingApproval Ready AwaitingApproval"},
		{do: approve, writes: "b=v2 c=v2", status: ready},
	},
	"a restored hub stalls until it has the spec that the members have": {
		{do: restoreAfter("v2"), status: "RevisionUnknown Progressing Progressing"},
		{do: build("v2"), status: ready},
	},
	"a restored hub overwrites on approval": {
		{do: restoreAfter("v2"), status: "RevisionUnknown Progressing Progressing"},
		{do: build("v3"), status: "RevisionUnknown Pending Pending"},
		{do: (*world).overrule, writes: "a=v3 b=v3 c=v3", status: ready},
		{do: restoreAfter("v4"), status: "RevisionUnknown Progressing Progressing"},
		{do: all(soak, (*world).overrule), writes: "a=v3", status: "Soaking Soaking Pending"},
	},
}

func restoreAfter(digest string) func(*world) {
	return func(w *world) {
		snapshot, built := w.disk, w.built
		w.built = digest
		w.run(0)
		w.disk, w.built, w.writes = snapshot, built, nil
		w.boot()
	}
}

func TestStories(t *testing.T) {
	first := step{writes: "a=v1 b=v1 c=v1", status: ready}
	for name, steps := range stories {
		t.Run(name, func(t *testing.T) {
			w := newWorld([]v1alpha1.FleetStage{{Name: "canary"}, {Name: "prod"}}, "a:canary", "b:prod", "c:prod")
			for i, step := range append([]step{first}, steps...) {
				if w.writes = nil; step.do != nil {
					step.do(w)
				}
				w.run(step.wait)
				writes := strings.Join(w.writes, " ")
				status := fmt.Sprint(w.plan.Verdict.Reason, " ", w.plan.Stages[0].State, " ", w.plan.Stages[1].State)
				if writes != step.writes || status != step.status {
					t.Fatalf("step %d wrote %q and shows %q (%s), want %q and %q",
						i, writes, status, w.plan.Verdict.Message, step.writes, step.status)
				}
			}
		})
	}
}

func TestProblemsAreGroupedAndBounded(t *testing.T) {
	w := newWorld([]v1alpha1.FleetStage{{Name: "all", MaxConcurrent: budget("100%")}})
	for i := range 40 {
		w.join(fmt.Sprintf("c%02d:all", i)).down = i < 30
	}
	w.built = "bad"
	w.run(0)
	want := "[{RenderFailed it does not render 10 [c30 c31 c32]} {Unreachable no answer 30 [c00 c01 c02]}]"
	if got := fmt.Sprint(w.plan.Problems); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for _, c := range w.clusters[:30] {
		c.down, c.bundle = false, &Bundle{UID: "theirs", Stamp: Stamp{Owner: c.name + "/platform"}}
	}
	w.run(0)
	if got := w.plan.Problems; len(got) != maxProblems || got[0].Count != 10 {
		t.Errorf("got %v, want the ten worst, the commonest first", got)
	}
}
