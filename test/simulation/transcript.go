package simulation

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// transcribe writes a line for each event, for a person who looks into a failure.
func transcribe(events []event) string {
	var lines strings.Builder
	for _, e := range events {
		fmt.Fprintf(&lines, "%s %6d  %s (%.4s): %s\n", e.heard.UTC().Format(clock), e.revision, e.id(), e.object.GetUID(), gist(e))
	}
	return lines.String()
}

const clock = "15:04:05.000"

func gist(e event) string {
	u := e.object
	switch {
	case e.byUser:
		return "deleted by the user"
	case e.deleted:
		return "deleted"
	case e.restoresState():
		return stateContent(u) + ", restored by the user"
	case stateContent(u) == "ledger":
		l := stateIn(u)
		return fmt.Sprintf("ledger, revision %d, complete %t, rollback %t", newestRevision(l.History), l.Complete, l.Rollback != nil)
	case stateContent(u) != "":
		return stateContent(u)
	case e.id() == tlsSecret:
		pair, err := keyPairOf(u)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprintf("signed by %.3x", pair.Leaf.AuthorityKeyId)
	}
	line := fmt.Sprintf("stamp %d, generation %d", stampOf(u), u.GetGeneration())
	if u.GetDeletionTimestamp() != nil {
		line += ", terminating"
	}
	for _, entry := range u.GetManagedFields() {
		if entry.Manager == user && u.GetKind() != bundleKind {
			line += ", edited"
		}
	}
	switch u.GetKind() {
	case widgetKind:
		line += ", stored as " + u.GetAPIVersion()
	case crdKind:
		line += fmt.Sprint(", versions ", versionsOf(u))
	}
	for _, root := range rootsOf(u) {
		line += fmt.Sprintf(", trusts %.3x", root.SubjectKeyId)
	}
	if u.GetKind() == bundleKind {
		return line + gistOfStatus(snapshot{e.id(): u}.bundle(u.GetName()).Status)
	}
	return fmt.Sprintf("%s, ready %t", line, isReady(u))
}

func gistOfStatus(status v1alpha1.PlatformBundleStatus) (line string) {
	if len(status.History) > 0 {
		line += fmt.Sprintf(", revision %d %s %s", status.History[0].Revision, status.History[0].Cause, status.History[0].Outcome)
	}
	if status.Authority != nil {
		line += fmt.Sprint(", CA ", status.Authority.Stage)
	}
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil {
		line += fmt.Sprintf(", at generation %d %s: %s", ready.ObservedGeneration, ready.Reason, ready.Message)
	}
	return line
}
