package simulation

import (
	"slices"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func wholeRecord(f *forgery) []string { return f.checkRecord(f.events) }

// upgrade rolls out edition 2, and prunes what it drops.
func (f *forgery) upgrade() {
	f.submit(2, nil)
	f.roll(2, base, crd, claim, preHook, app, passwordSecret, postHook, widget)
	f.remove(extra, false)
	f.amend(func(l *storedState) { l.Inventory = slices.Delete(l.Inventory, len(l.Inventory)-1, len(l.Inventory)) })
}

func (f *forgery) reinstall(policy v1alpha1.DeletionPolicy, deleted ...id) {
	f.uninstall(policy)
	for _, object := range deleted {
		f.remove(object, false)
	}
	f.remove(bundleID, false)
	f.submit(1, nil)
}

func TestChecksOfStaleWriters(t *testing.T) {
	judge(t, wholeRecord, []doctoring{
		{"an upgrade", "", (*forgery).upgrade},
		{"an older form", "Deployment base went back to stamp 1", func(f *forgery) {
			f.upgrade()
			f.roll(1, base)
		}},
		{"an older form in a rollback", "", func(f *forgery) {
			f.upgrade()
			f.rollBack()
			f.roll(1, base)
		}},
		{"an older form after a rollback", "went back", func(f *forgery) {
			f.rollBack()
			f.amend(func(l *storedState) { l.Rollback = nil })
			f.upgrade()
			f.roll(1, base)
		}},
		{"an older form under a restored rollback", "went back", func(f *forgery) {
			f.rollBack()
			backup := f.now[head]
			f.amend(func(l *storedState) { l.Rollback = nil })
			f.upgrade()
			f.restore(backup)
			f.roll(1, base)
		}},
		{"a pruned object that returns", "ConfigMap extra went back", func(f *forgery) {
			f.upgrade()
			f.store(stateIn(f.now[head]), extra)
			f.roll(1, extra)
		}},
		{"an object that only a restored inventory lists", "extra was written, and is in no inventory", func(f *forgery) {
			backup := f.now[head]
			f.upgrade()
			f.restore(backup)
			f.roll(1, extra)
		}},
		{"a repair while the state is gone", "", func(f *forgery) {
			f.remove(head, true)
			f.remove(extra, true)
			f.roll(1, extra)
		}},
	})
}

func TestCheckOfHooks(t *testing.T) {
	after := func(before func(*forgery)) func(*forgery) {
		return func(f *forgery) {
			before(f)
			f.edit(preHook, "another", "metadata", "uid")
		}
	}
	judge(t, wholeRecord, []doctoring{
		{"for no reason", "Job pre ran again", after(func(*forgery) {})},
		{"after a loss of state", "ran again", after(func(f *forgery) { f.remove(head, true) })},
		{"after a loss of state that the status lags behind", "", after(func(f *forgery) {
			f.amend(func(l *storedState) { l.History = []v1alpha1.Revision{{Revision: 2}} })
			f.remove(head, true)
		})},
		{"after a restore", "ran again", after(func(f *forgery) { f.restore(f.now[head]) })},
		{"in a rollback", "", after((*forgery).rollBack)},
		{"twice in a rollback", "ran again", after(func(f *forgery) {
			f.rollBack()
			f.edit(preHook, "first", "metadata", "uid")
			f.rollBack()
		})},
		{"after a reinstall", "", after(func(f *forgery) { f.reinstall(v1alpha1.DeletionPolicyDelete) })},
		{"after a loss of state between the hooks", "", after(func(f *forgery) {
			f.submit(2, nil)
			f.roll(2, base, crd, claim, preHook)
			f.remove(head, true)
		})},
	})
}

func TestCheckOfThePassword(t *testing.T) {
	after := func(before func(*forgery)) func(*forgery) {
		return func(f *forgery) {
			u := f.now[passwordSecret].DeepCopy()
			before(f)
			u.Object["data"] = map[string]any{"password": "bmV3"}
			f.put(u)
		}
	}
	const anew = "the password was regenerated"
	judge(t, func(f *forgery) []string { return f.checkPassword(f.events) }, []doctoring{
		{"for no reason", anew, after(func(*forgery) {})},
		{"after an upgrade", anew, after((*forgery).upgrade)},
		{"in a rollback", anew, after((*forgery).rollBack)},
		{"after a loss of state", anew, after(func(f *forgery) { f.remove(head, true) })},
		{"after a loss of its Secret", anew, after(func(f *forgery) { f.remove(passwordSecret, true) })},
		{"after a reinstall over it", anew, after(func(f *forgery) { f.reinstall(v1alpha1.DeletionPolicyOrphan) })},
		{"after an uninstall", "", after(func(f *forgery) { f.reinstall(v1alpha1.DeletionPolicyDelete, passwordSecret) })},
		{"after a loss of its Secret before a reinstall has state", "", after(func(f *forgery) {
			f.reinstall(v1alpha1.DeletionPolicyOrphan)
			f.remove(passwordSecret, true)
		})},
		{"after a loss of both", "", after(func(f *forgery) {
			f.remove(head, true)
			f.remove(passwordSecret, true)
		})},
		{"after a loss of both, with a rollout between", anew, after(func(f *forgery) {
			f.remove(head, true)
			f.store(storedState{Complete: true})
			f.remove(passwordSecret, true)
		})},
	})
	judge(t, wholeRecord, []doctoring{{"among all checks", anew, after(func(*forgery) {})}})
}

func TestCheckOfAdoption(t *testing.T) {
	// Edition 1 has the ConfigMap, and edition 2 drops it.
	found := func(object id, then func(*forgery)) func(*forgery) {
		return func(f *forgery) {
			first := f.manifest(object, 0)
			first.SetUID(f.now[object].GetUID())
			f.events = slices.Insert(f.events, 0, event{object: first})
			then(f)
			f.remove(object, false)
		}
	}
	judge(t, wholeRecord, []doctoring{
		{"recreated", "did not keep its UID", found(app, func(*forgery) {})},
		{"pruned", "", found(extra, func(f *forgery) { f.submit(2, nil) })},
		{"uninstalled", "", found(app, func(f *forgery) { f.uninstall(v1alpha1.DeletionPolicyDelete) })},
	})
}

func TestCheckOfMigration(t *testing.T) {
	migrate := func(rewritten ...id) func(*forgery) {
		return func(f *forgery) {
			f.define("v1", "v2")
			for _, object := range rewritten {
				f.edit(object, "sim0.example.com/v2", "apiVersion")
			}
			f.define("v2")
		}
	}
	judge(t, wholeRecord, []doctoring{
		{"of every object", "", migrate(widget, userWidget)},
		{"of the bundle's objects only", "users-own was stored in the dropped v1", migrate(widget)},
		{"that erases a field", "lost its content", func(f *forgery) { f.edit(userWidget, "", "spec", "app") }},
	})
}
