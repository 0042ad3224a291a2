package engine

import (
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// doubtReceipts prepares the return to the given forms from a rollout that did not finish.
//
// A crash or a lost answer can keep one of that rollout's applies out of the inventory. The object would then pass for
// one that has kept its old form and drifted, and be put back out of turn, or not at all. Its form is made unknown.
func (p *pass) doubtReceipts(forms map[manifest.ID]*manifest.Object) {
	if p.record.Complete || p.plan == nil {
		return
	}
	for id, entry := range p.record.Inventory {
		if p.plan.Steps[id] != nil || forms[id] == nil {
			continue
		}
		if actual := p.watched(entry); actual != nil && actual.HookRun != "" {
			entry.Hash, p.unsaved = "", true // That rollout has run it as a hook.
		}
	}
	for id, step := range p.plan.Steps {
		entry, form := p.record.Inventory[id], forms[id]
		if entry == nil || form == nil || entry.Hash != form.Hash || step.Hash == form.Hash {
			continue
		}
		if m := p.memo(id); m.inDoubt || !m.verified && !p.seenAsRecorded(entry, form) {
			entry.Hash, p.unsaved = "", true
		}
	}
}

// seenAsRecorded reports whether a watch shows an object as its entry describes it. A Job that has ended and expires
// is rightly absent, and to doubt it would run it again.
func (p *pass) seenAsRecorded(entry *store.Entry, form *manifest.Object) bool {
	actual := p.watched(entry)
	if actual == nil {
		return form.Expires && entry.Ended != ""
	}
	return entry.Intact(apply.Request{Bundle: p.bundle.Name, Guest: entry.Guest, Live: actual})
}
