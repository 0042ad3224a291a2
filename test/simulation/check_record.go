package simulation

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// checkRecord checks the promises that hold at every moment.
func (s *script) checkRecord(events []event) []string {
	return slices.Concat(
		s.checkOrder(events), s.checkTrust(events), s.checkDeletions(events), s.checkHistory(events),
		checkHooks(events), s.checkPassword(events), s.checkStamps(events), checkInventory(events),
		s.checkAdoption(events), s.checkVersions(events),
	)
}

// checkDeletions finds data that went without a purge, and objects that went although every edition so far has them.
func (s *script) checkDeletions(events []event) (problems []string) {
	var (
		submitted int
		// uninstall is the policy under which the bundle is being deleted, if it is.
		uninstall v1alpha1.DeletionPolicy
		// purged holds what a purge has reached. A Namespace takes its content with it only afterwards.
		purged = map[string]bool{}
		now    = snapshot{}
	)
	for _, e := range events {
		now.apply(e)
		object, uid := e.id(), string(e.object.GetUID())
		if object.kind == bundleKind {
			submitted, uninstall = stampOf(e.object), ""
			if e.object.GetDeletionTimestamp() != nil && !e.deleted {
				uninstall = v1alpha1.DeletionPolicy(text(e.object, "spec", "deletionPolicy"))
			}
			continue
		}
		if !e.deleted && e.object.GetDeletionTimestamp() == nil || e.byUser || object.isHook() {
			continue
		}
		namespace := now[id{"Namespace", e.object.GetNamespace()}]
		purged[uid] = purged[uid] || uninstall == v1alpha1.DeletionPolicyPurge || namespace != nil && purged[string(namespace.GetUID())]
		dropped := dropsAny(s.editions[:submitted], object)
		switch {
		case purged[uid]:
		case object.holdsData():
			problems = append(problems, fmt.Sprintf("at %d, %s was lost", e.revision, object))
		case !dropped && uninstall != v1alpha1.DeletionPolicyDelete:
			problems = append(problems, fmt.Sprintf("at %d, %s was deleted while the spec had it", e.revision, object))
		}
	}
	return problems
}

// checkHistory bounds the history by its limit, and the revisions by the things that may make one.
func (s *script) checkHistory(events []event) (problems []string) {
	causes := map[string]bool{}
	for _, e := range events {
		if e.losesState() {
			causes[fmt.Sprint("loss ", e.revision)] = true
		}
		if e.id().kind != bundleKind {
			continue
		}
		b := snapshot{e.id(): e.object}.bundle(s.name)
		causes[fmt.Sprint("edition ", stampOf(e.object))] = true
		if token := b.Annotations[v1alpha1.RollbackAnnotation]; token != "" {
			causes["rollback "+token] = true
		}
		if s.edition(stampOf(e.object)).owner(refused) != nil {
			causes[fmt.Sprint("failure ", stampOf(e.object))] = true
		}
		switch history := b.Status.History; {
		// The last success is kept beside an open revision, even under a limit of 1.
		case len(history) > max(int(s.historyLimit), 2):
			problems = append(problems, fmt.Sprintf("at %d, the history had %d entries", e.revision, len(history)))
		case len(history) > 0 && history[0].Revision > int64(len(causes)):
			problems = append(problems, fmt.Sprintf("at %d, there was a revision %d with cause for %d", e.revision, history[0].Revision, len(causes)))
		}
	}
	return problems
}
