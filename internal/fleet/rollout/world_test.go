package rollout

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

const owner = "hub/platform"

// world is a model of a hub and its clusters. A cluster's stage is named by its label ring. A revision whose digest
// starts with "bad" fails, and one that starts with "slow" never becomes ready.
type world struct {
	now      time.Time
	fleet    *v1alpha1.PlatformFleet
	built    string
	clusters []*cluster
	uids     int

	// What the hub's process holds.
	progress *Progress
	members  map[string]*Member
	booted   time.Time
	plan     Plan
	// disk outlives the process.
	disk disk

	// writes lists, as "cluster=digest", what was written since it was last read.
	writes []string
	// beforeWrite and beforeDelete see each change to a cluster while it is still as it was.
	beforeWrite  func(*cluster, Action)
	beforeDelete func(*cluster)
	onStart      func(stage int, proofSince time.Time)
}

type disk struct {
	progress []byte
	stored   []string
	records  map[string]v1alpha1.PlatformFleetMemberStatus
}

type cluster struct {
	name                 string
	id                   types.UID
	labels               map[string]string
	down, unlisted, sick bool
	// bare has no operator until a revision installs one, as those do whose digests start with "operator".
	bare bool
	// refuses is the digest of a revision whose bundle the API server does not take.
	refuses string
	// frozenAt is set while requests hang, and the hub still believes what it saw last.
	frozenAt time.Time
	// dead is set while the operator does not run. diedAt stays until it has worked again.
	dead   bool
	diedAt time.Time
	// readySince is the truth, which the hub can only infer.
	readySince time.Time
	bundle     *Bundle
}

// newWorld takes clusters as "name:ring".
func newWorld(stages []v1alpha1.FleetStage, clusters ...string) *world {
	w := &world{
		now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), built: "v1",
		fleet: &v1alpha1.PlatformFleet{
			ObjectMeta: metav1.ObjectMeta{Name: "platform", UID: "uid", Annotations: map[string]string{}},
			Spec:       v1alpha1.PlatformFleetSpec{Stages: stages},
		},
		beforeWrite: func(*cluster, Action) {}, beforeDelete: func(*cluster) {}, onStart: func(int, time.Time) {},
	}
	for _, c := range clusters {
		w.join(c)
	}
	w.boot()
	return w
}

func (w *world) uid() types.UID {
	w.uids++
	return types.UID(fmt.Sprint("uid-", w.uids))
}

func (w *world) join(nameAndRing string) *cluster {
	name, ring, _ := strings.Cut(nameAndRing, ":")
	w.clusters = append(w.clusters, &cluster{name: name, id: w.uid(), labels: map[string]string{"ring": ring}})
	return w.clusters[len(w.clusters)-1]
}

func (w *world) cluster(name string) *cluster {
	return w.clusters[slices.IndexFunc(w.clusters, func(c *cluster) bool { return c.name == name })]
}

func (w *world) stageOf(c *cluster) int {
	return slices.IndexFunc(w.fleet.Spec.Stages, func(s v1alpha1.FleetStage) bool { return s.Name == c.labels["ring"] })
}

// boot starts the hub's process from the disk.
func (w *world) boot() {
	w.progress, w.members, w.booted = &Progress{}, map[string]*Member{}, w.now
	if json.Unmarshal(w.disk.progress, w.progress) != nil {
		w.progress = Rebuild(&w.fleet.Status)
	}
	for name, record := range w.disk.records {
		w.members[name] = &Member{Name: name, Record: *record.DeepCopy(), Due: true}
	}
	w.decide(true)
}

func (w *world) flush() {
	w.disk.records = map[string]v1alpha1.PlatformFleetMemberStatus{}
	for name, m := range w.members {
		w.disk.records[name] = *m.Record.DeepCopy()
	}
}

func (w *world) Want(digest, _ string, labels map[string]string) (Want, bool) {
	content := digest + "/" + labels["ring"] + "/" + labels["size"]
	want := Want{Content: content, Spec: content, Operator: strings.HasPrefix(digest, "operator")}
	return want, digest == w.built || slices.Contains(w.disk.stored, digest)
}

func (*world) Versions(_, _ string) []v1alpha1.VersionChange { return nil }

func (w *world) look(connecting bool) []*Member {
	for _, m := range w.members {
		m.Standing = Unlisted
	}
	for _, c := range w.clusters {
		selected := c.labels["ring"] != "out" && w.fleet.DeletionTimestamp.IsZero()
		if c.unlisted || !selected && w.members[c.name] == nil {
			continue
		}
		if w.members[c.name] == nil {
			w.members[c.name] = &Member{Name: c.name}
		}
		m := w.members[c.name]
		m.Labels, m.Stage, m.Standing = c.labels, w.stageOf(c), Deselected
		if selected {
			m.Standing = Selected
		}
		switch {
		case connecting:
			m.Sight = Sight{}
		case c.down:
			m.Sight = Sight{Link: Lost, Why: fault.Transientf(v1alpha1.ReasonUnreachable, "no answer")}
		case c.frozenAt.IsZero():
			m.Sight = Sight{Link: Live, ClusterID: c.id, Served: !c.bare}
			if c.bundle != nil {
				m.Bundle = new(*c.bundle)
			}
		}
	}
	return slices.SortedFunc(maps.Values(w.members), func(a, b *Member) int { return strings.Compare(a.Name, b.Name) })
}

// decide is one pass.
func (w *world) decide(connecting bool) {
	before, proofSince := maps.Clone(w.progress.Stages), w.progress.proofSince
	request := w.fleet.Annotations[v1alpha1.ReconcileAnnotation]
	w.plan = Decide(Input{
		Fleet: w.fleet, Owner: owner, Members: w.look(connecting), Catalog: w, Booted: w.booted, Now: w.now,
		Built: &Built{Digest: w.built, Spec: w.built, Request: request},
	}, w.progress)
	w.disk.progress, _ = json.Marshal(w.progress)
	w.disk.stored = slices.DeleteFunc(w.progress.Needed(), func(digest string) bool {
		return digest != w.built && !slices.Contains(w.disk.stored, digest)
	})
	w.fleet.Status.Stages, w.fleet.Status.History = w.plan.Stages, w.progress.History.Clone()
	for i, stage := range w.fleet.Spec.Stages {
		if !w.progress.Stages[stage.Name].StartedAt.Equal(before[stage.Name].StartedAt) && !w.progress.goingBack() {
			w.onStart(i, proofSince)
		}
	}
	for _, action := range w.plan.Actions {
		w.carryOut(action)
	}
}

func (w *world) carryOut(action Action) {
	m := action.Member
	if action.Verb == Forget {
		delete(w.members, m.Name)
		return
	}
	c := w.cluster(m.Name)
	if c.down || !c.frozenAt.IsZero() {
		return
	}
	if action.Verb == DeleteBundle {
		w.beforeDelete(c)
		c.bundle, w.writes = nil, append(w.writes, c.name+"=deleted")
		return
	}
	if action.Revision.Digest == c.refuses {
		m.Attempt = Attempt{Fault: fault.Invalidf(v1alpha1.ReasonObjectRejected, "a policy refuses it")}
		return
	}
	want, _ := w.Want(action.Revision.Digest, m.Name, action.Labels)
	if c.bare = c.bare && !want.Operator; c.bare {
		return
	}
	if b := c.bundle; b == nil || b.Stamp.Owner != owner || b.Stamp.Content != want.Content || b.SpecDigest != want.Spec {
		w.beforeWrite(c, action)
		written := &Bundle{Stamp: Stamp{owner, action.Revision, want.Content}, SpecDigest: want.Spec, UID: w.uid()}
		if b != nil {
			written.UID = b.UID
		}
		c.bundle, c.readySince, w.writes = written, time.Time{}, append(w.writes, c.name+"="+action.Revision.Digest)
		m.AskedAt = w.now
	}
	if action.Probe {
		c.bundle.Unanswered, m.AskedAt = w.now, w.now
	}
	m.Delivered(action, want, c.bundle, w.now)
}

// operate is the work of a cluster's own operator.
func (w *world) operate(c *cluster) {
	b := c.bundle
	if c.dead && c.sick {
		c.readySince = time.Time{}
	}
	if b == nil || c.dead {
		return
	}
	b.OperatorVersion, b.Unanswered, c.diedAt = "v1", time.Time{}, time.Time{}
	b.Stalled = strings.HasPrefix(b.SpecDigest, "bad")
	b.Ready = !b.Stalled && !c.sick && !strings.HasPrefix(b.SpecDigest, "slow")
	switch {
	case b.Stalled:
		b.Reason, b.Message, c.readySince = v1alpha1.ReasonRenderFailed, "it does not render", time.Time{}
	case !b.Ready:
		b.Reason, b.Message, c.readySince = v1alpha1.ReasonDegraded, "a Pod crashes", time.Time{}
	case c.readySince.IsZero():
		b.Reason, b.Message, c.readySince, b.ReadyAt = v1alpha1.ReasonSucceeded, "", w.now, metav1.NewTime(w.now)
	}
}

// run lets a time pass, and then a few rounds of a second in which the hub and all operators work.
func (w *world) run(wait time.Duration) {
	w.now = w.now.Add(wait)
	for range 3*len(w.clusters) + 4 {
		w.now = w.now.Add(time.Second)
		w.decide(false)
		for _, c := range w.clusters {
			w.operate(c)
		}
	}
	w.flush()
}

func (w *world) approve() {
	for _, stage := range w.plan.Stages {
		if stage.ApprovalToken != "" {
			w.fleet.Annotations[v1alpha1.ApproveAnnotation] = stage.ApprovalToken
		}
	}
	if w.plan.Removal != nil && w.plan.Removal.ApprovalToken != "" {
		w.fleet.Annotations[v1alpha1.ApproveAnnotation] = w.plan.Removal.ApprovalToken
	}
}

// overrule gives the approval that ends the message about an unknown revision.
func (w *world) overrule() {
	_, token, _ := strings.Cut(w.plan.Verdict.Message, v1alpha1.ApproveAnnotation+"=")
	w.fleet.Annotations[v1alpha1.ApproveAnnotation] = strings.TrimSuffix(token, "`")
}

func budget(value string) *intstr.IntOrString { return new(intstr.Parse(value)) }

func minutes(n int) *metav1.Duration {
	return &metav1.Duration{Duration: time.Duration(n) * time.Minute}
}
