package simulation

import (
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

// A doctoring goes on from a faultless install. want is part of a problem that it must cause, or "" for none at all.
type doctoring struct {
	name, want string
	change     func(*forgery)
}

func judge(t *testing.T, check func(*forgery) []string, cases []doctoring) {
	installed := newForgery(t)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			f := &forgery{script: installed.script, t: t, now: snapshot{}}
			for _, e := range installed.events {
				f.add(e)
			}
			c.change(f)
			if got := strings.Join(check(f), "\n"); !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestChecksOfTheRecord(t *testing.T) {
	upgrade := func(objects ...id) func(*forgery) {
		return func(f *forgery) {
			f.submit(2, nil)
			f.roll(2, objects...)
		}
	}
	uninstall := func(policy v1alpha1.DeletionPolicy, object id) func(*forgery) {
		return func(f *forgery) {
			f.uninstall(policy)
			f.remove(object, false)
		}
	}
	judge(t, func(f *forgery) []string { return f.checkRecord(f.events) }, []doctoring{
		{"an upgrade in order", "", upgrade(base, crd, claim, preHook, app, passwordSecret, postHook, widget)},
		{"a phase before the last is applied", "before Deployment base was ready at stamp 2", upgrade(crd, claim, preHook)},
		{"a phase before the last is ready", "before Deployment base was ready at stamp 2", func(f *forgery) {
			upgrade(crd, claim)(f)
			f.put(f.manifest(base, 2))
			f.roll(2, preHook)
		}},
		{"a chart before its pre hook", "before Job pre", upgrade(base, crd, claim, app)},
		{"a chart before its pre hook, after a loss of state", "before Job pre", func(f *forgery) {
			f.remove(head, true)
			f.store(storedState{}, base, crd, claim, app)
			upgrade(base, crd, claim, app)(f)
		}},
		{"a post hook before its chart", "before Deployment app", upgrade(base, crd, claim, preHook, postHook)},
		{"a phase before a post hook", "before Job post", upgrade(base, crd, claim, preHook, app, passwordSecret, widget)},
		{"a form from nowhere", "no edition has asked for", func(f *forgery) { f.roll(2, base) }},
		{"a repair behind a phase that is under way", "", func(f *forgery) {
			upgrade(base)(f)
			f.remove(widget, true)
			f.roll(1, widget)
		}},

		{"a rotation in stages", "", func(f *forgery) {
			chain, key := f.certificate()
			f.trust(f.chain(), chain)
			f.issue(chain, key)
			f.trust(chain)
		}},
		{"a certificate before its root", "without trust", func(f *forgery) {
			chain, key := f.certificate()
			f.issue(chain, key)
			f.trust(chain)
		}},
		{"a moment with no caBundle", "without trust", func(f *forgery) {
			f.trust()
			f.trust(f.chain())
		}},

		{"a pruned object", "", func(f *forgery) {
			f.submit(2, nil)
			f.remove(extra, false)
		}},
		{"a wanted object pruned", "deleted while the spec had it", func(f *forgery) { f.remove(app, false) }},
		{"a lost custom resource", "users-own was lost", func(f *forgery) { f.remove(userWidget, false) }},
		{"an uninstall", "", uninstall(v1alpha1.DeletionPolicyDelete, app)},
		{"an uninstall that takes the CRD", "was lost", uninstall(v1alpha1.DeletionPolicyDelete, crd)},
		{"an uninstall that takes a claim", "was lost", uninstall(v1alpha1.DeletionPolicyDelete, claim)},
		{"an orphaning that deletes", "deleted while the spec had it", uninstall(v1alpha1.DeletionPolicyOrphan, app)},
		{"a purge", "", uninstall(v1alpha1.DeletionPolicyPurge, crd)},

		{"a history over its limit", "3 entries", func(f *forgery) {
			f.submit(1, func(b *v1alpha1.PlatformBundle) { b.Status.History = slices.Repeat(b.Status.History, 3) })
		}},
		{"a revision without a cause", "revision 2 with cause for 1", func(f *forgery) {
			f.submit(1, func(b *v1alpha1.PlatformBundle) { b.Status.History[0].Revision = 2 })
		}},
	})
}

func TestChecksOfRest(t *testing.T) {
	status := func(change func(*v1alpha1.PlatformBundle)) func(*forgery) {
		return func(f *forgery) { f.submit(1, change) }
	}
	excused := id{"ConfigMap", "excused"}
	judge(t, func(f *forgery) []string { return f.checkRest(f.now, goal{runs: 1}, map[id]bool{excused: true}) }, []doctoring{
		{"at rest", "", func(*forgery) {}},
		{"a missing object", "Widget first is missing", func(f *forgery) { f.remove(widget, true) }},
		{"drift", "Widget first, with stamp 1, is not", func(f *forgery) { f.edit(widget, "drifted", "spec", "version") }},
		{"another edition", "Deployment base, with stamp 2, is not", func(f *forgery) { f.roll(2, base) }},
		{"a newer CRD with no rollback", "with stamp 2, is not", func(f *forgery) { f.roll(2, crd) }},
		{"an orphan", "ConfigMap left is orphaned", func(f *forgery) { f.roll(1, id{"ConfigMap", "left"}) }},
		{"an excused orphan", "", func(f *forgery) { f.roll(1, excused) }},
		{"a stale status", "at generation 2", status(func(b *v1alpha1.PlatformBundle) { b.Generation = 2 })},
		{"not ready", "Progressing", status(func(b *v1alpha1.PlatformBundle) { b.Status.Conditions[0].Reason = "Progressing" })},
		{"an open revision", "has not succeeded", status(func(b *v1alpha1.PlatformBundle) { b.Status.History[0].Outcome = v1alpha1.OutcomeFailed })},
		{"an unserved rotation", "is not over", status(func(b *v1alpha1.PlatformBundle) { b.Annotations[v1alpha1.RotateCAAnnotation] = "1" })},
		{"an old root", "2 roots", func(f *forgery) { f.trust(f.chain(), f.chain()) }},
		{"an old stored version", "is not migrated", func(f *forgery) {
			u := f.now[crd].DeepCopy()
			u.Object["status"].(map[string]any)["storedVersions"] = []any{"v0", "v1"}
			f.put(u)
		}},
		{"a version that should have gone", "is not migrated", func(f *forgery) { f.define("v1", "v2") }},
		{"spare state", "the spare Secret a", func(f *forgery) { f.storeState("release", "a") }},
		{"a sixth success", "keeps 6 successes", func(f *forgery) { f.amend(func(l *storedState) { l.Successes = make([]struct{}, 6) }) }},
		{"no state", "the state has 0 Secrets", func(f *forgery) { f.remove(head, true) }},
	})
	judge(t, func(f *forgery) []string { return f.checkRest(f.now, goal{}, nil) }, []doctoring{
		{"a bundle that stays", "the bundle, at generation", func(*forgery) {}},
		{"objects that stay", "Deployment app is orphaned", func(f *forgery) { f.remove(bundleID, true) }},
		{"state that stays", "the state has 1 Secrets", func(f *forgery) { f.remove(bundleID, true) }},
	})
}

func TestCheckOfSilence(t *testing.T) {
	status := apiproxy.Request{Method: http.MethodPatch, Path: "/apis/platformbundle.io/v1alpha1/platformbundles/sim1/status"}
	event := apiproxy.Request{Method: http.MethodPost, Path: "/api/v1/namespaces/default/events"}
	if err := checkSilence([]apiproxy.Request{status}); err != nil {
		t.Error(err)
	}
	for _, noise := range [][]apiproxy.Request{{status, status}, {event}} {
		if checkSilence(noise) == nil {
			t.Errorf("%v passed for silence", noise)
		}
	}
}

func TestASeedDecidesItsScript(t *testing.T) {
	if !reflect.DeepEqual(draw(7), draw(7)) || reflect.DeepEqual(draw(7).steps, draw(8).steps) {
		t.Error("a script must follow from its seed, and differ from the next")
	}
}
