package decide_test

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/utils/ptr"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

var (
	secretID = manifest.NewID(manifest.Secret, "ns", "app")
	open     = decide.Policy{Open: true, Built: true}
)

// applied returns an object that is as the bundle has left it.
func applied(id manifest.ID, changes ...func(*decide.Object)) *decide.Object {
	form := &manifest.Object{ID: id, Hash: "one", JSON: []byte(`{"metadata":{"name":"app"}}`)}
	o := &decide.Object{
		Step:     &order.Step{Object: form, Component: "c"},
		Recorded: &store.Entry{ID: id, LastApplied: apply.LastApplied{UID: "uid", Hash: "one", Fingerprint: "ours"}},
		Request: apply.Request{Bundle: "b", Object: form, Live: &live.Object{
			UID: "uid", Bundle: "b", Fingerprints: map[string]string{v1alpha1.FieldManager: "ours"},
			Health: health.Verdict{State: health.Ready},
		}},
	}
	o.Step.Policy = &release.Policy{}
	for _, change := range changes {
		change(o)
	}
	return o
}

func upgraded(o *decide.Object) { o.Step.Hash = "two" }
func isNew(o *decide.Object)    { o.Recorded.LastApplied = apply.LastApplied{} }
func absent(o *decide.Object)   { o.Live = nil }
func edited(o *decide.Object)   { o.Live.Fingerprints[v1alpha1.FieldManager] = "edited" }
func foreign(o *decide.Object)  { o.Live = &live.Object{UID: "theirs", Installer: "Helm release a/b"} }
func adopting(o *decide.Object) { o.Step.Policy.Adopt = true }
func refused(o *decide.Object)  { o.Immutable = []string{"type"} }

func read(fields ...string) func(*decide.Object) {
	return func(o *decide.Object) {
		o.Read, o.Difference = true, &decide.Difference{Missing: o.Live == nil}
		for _, field := range fields {
			o.Difference.Changes = append(o.Difference.Changes, drift.Change{Field: field, Manager: "editor"})
		}
	}
}

func TestNext(t *testing.T) {
	type is = []func(*decide.Object)
	suspended, reporting := decide.Policy{Suspended: true}, decide.Policy{ReportDrift: true, Open: true, Built: true}
	claim, binding := manifest.NewID(manifest.VolumeClaim, "ns", "a"), manifest.NewID(manifest.RoleBinding, "ns", "a")
	recreating := func(o *decide.Object) { o.Step.Policy.Recreate = true }
	expired := func(ending health.Ending) func(*decide.Object) {
		return func(o *decide.Object) { o.Step.Expires, o.Recorded.Ended, o.Live = true, ending, nil }
	}
	for name, c := range map[string]struct {
		id      manifest.ID
		is      is
		policy  *decide.Policy
		verb    decide.Verb
		reason  v1alpha1.Reason
		drift   v1alpha1.Reason
		mention string
	}{
		"unchanged":                 {verb: decide.None},
		"new":                       {is: is{isNew, absent}, verb: decide.Create},
		"upgraded":                  {is: is{upgraded}, verb: decide.Update},
		"upgraded while suspended":  {is: is{upgraded}, policy: &suspended, verb: decide.Wait},
		"being deleted":             {is: is{func(o *decide.Object) { o.Live.Deleting = true }}, verb: decide.Wait},
		"missing from the watch":    {is: is{absent}, verb: decide.NeedLive},
		"deleted":                   {is: is{absent, read()}, verb: decide.Create, mention: "was deleted"},
		"edited, as a watch shows":  {is: is{edited}, verb: decide.NeedLive},
		"edited in what is ignored": {is: is{edited, read()}, verb: decide.None},
		"drifted":                   {is: is{edited, read(".a")}, verb: decide.Update, mention: ".a was changed by editor"},
		"drifted, to be reported": {
			is: is{edited, read(".a")}, policy: &reporting, verb: decide.None, drift: v1alpha1.ReasonDriftDetected,
		},
		"drifted while suspended": {
			is: is{edited, read(".a")}, policy: &suspended, verb: decide.Wait, drift: v1alpha1.ReasonDriftDetected,
			mention: ".a was changed by editor",
		},
		"drifted again and again": {
			is:   is{edited, read(".a"), func(o *decide.Object) { o.Contested = true }},
			verb: decide.None, drift: v1alpha1.ReasonContested,
		},
		"upgraded over reported drift": {is: is{edited, upgraded, read(".a")}, policy: &reporting, verb: decide.Update},
		"paused": {
			is: is{upgraded, func(o *decide.Object) { o.Live.Paused = true }}, verb: decide.None, drift: v1alpha1.ReasonPaused,
		},
		"another's": {is: is{isNew, foreign, read()}, verb: decide.Wait, reason: v1alpha1.ReasonOwnershipConflict},
		"adopted":   {is: is{isNew, foreign, adopting, read()}, verb: decide.Adopt, mention: "from Helm release a/b"},
		"to be adopted, before the first build": {
			is: is{isNew, foreign, adopting, read()}, policy: &decide.Policy{}, verb: decide.Wait,
		},
		"left by a bundle":    {is: is{isNew, read()}, verb: decide.Adopt, mention: "left by PlatformBundle b"},
		"replaced by another": {is: is{foreign, read(".a")}, verb: decide.Update},
		"data that another has replaced": {
			id: claim, is: is{foreign, read(".a")}, verb: decide.Wait, reason: v1alpha1.ReasonOwnershipConflict,
		},
		"immutable": {
			is: is{upgraded, refused}, verb: decide.Wait, reason: v1alpha1.ReasonImmutableField, mention: "recreate: true",
		},
		"immutable, with recreate": {is: is{upgraded, refused, recreating}, verb: decide.Recreate, mention: "type cannot"},
		"an immutable binding":     {id: binding, is: is{upgraded, refused}, verb: decide.Recreate},
		"immutable data": {
			id: claim, is: is{upgraded, refused, recreating}, verb: decide.Wait, reason: v1alpha1.ReasonImmutableField,
			mention: "may hold data",
		},
		"immutable and kept": {
			is:   is{upgraded, refused, recreating, func(o *decide.Object) { o.Live.Keep = true }},
			verb: decide.Wait, reason: v1alpha1.ReasonImmutableField, mention: "marked keep",
		},
		"a Job that failed and expired": {is: is{expired(health.JobFailed)}, verb: decide.Wait, reason: v1alpha1.ReasonObjectFailed},
		"a Job that went unseen":        {is: is{expired(health.JobUnseen)}, verb: decide.Wait, reason: v1alpha1.ReasonObjectFailed},
		"a Job that went unfinished":    {is: is{expired("")}, verb: decide.NeedLive},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			got := decide.Next(applied(cmp.Or(c.id, secretID), c.is...), *cmp.Or(c.policy, &open))
			g.Expect(got.Verb).To(Equal(c.verb))
			g.Expect(got.Outcome.Reason).To(Equal(c.reason))
			g.Expect(ptr.Deref(got.Drift, decide.Drift{}).Reason).To(Equal(c.drift))
			if got.Drift != nil && c.drift != v1alpha1.ReasonPaused {
				g.Expect(got.Drift.Message).To(ContainSubstring("Secret ns/app has drifted: .a was changed by editor"))
			}
			g.Expect(got.Why + got.Outcome.Detail).To(ContainSubstring(c.mention))
		})
	}
}

func TestForm(t *testing.T) {
	step, previous := &order.Step{Object: &manifest.Object{Hash: "new"}}, &manifest.Object{Hash: "old"}
	for name, c := range map[string]struct {
		applied  string
		changing bool
		want     *manifest.Object
	}{
		"in its turn":            {"old", true, step.Object},
		"before its turn":        {"old", false, previous},
		"after its turn":         {"new", false, step.Object},
		"in a form that is lost": {"other", false, nil},
		"not created yet":        {"", false, nil},
	} {
		got := decide.Form(step, &store.Entry{LastApplied: apply.LastApplied{Hash: c.applied}}, previous, c.changing)
		NewWithT(t).Expect(got).To(BeIdenticalTo(c.want), name)
	}
}
