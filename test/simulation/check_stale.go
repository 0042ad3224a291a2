package simulation

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// checkStamps finds the objects that went back to an older form, or came back from being pruned, outside a rollback.
func (s *script) checkStamps(events []event) (problems []string) {
	var (
		least     = map[id]int{}
		stored    storedState
		submitted edition
	)
	for _, e := range events {
		stored.follow(e)
		object, stamp := e.id(), stampOf(e.object)
		switch {
		case object.kind == bundleKind:
			submitted = s.edition(stamp)
		case !e.deleted:
			if stamp < least[object] && stored.Rollback == nil && isManaged(e.object) {
				problems = append(problems, fmt.Sprintf("at %d, %s went back to stamp %d", e.revision, object, stamp))
			}
			least[object] = stamp
		case stamp > 0 && !e.byUser && !object.isHook() && submitted.owner(object) == nil:
			least[object] = stamp + 1
		}
	}
	return problems
}

// checkInventory finds the objects that were created or adopted while the last state did not list them.
func checkInventory(events []event) (problems []string) {
	now, stored := snapshot{}, storedState{}
	for _, e := range events {
		stored.follow(e)
		object := e.id()
		taken := !e.deleted && isManaged(e.object) && !isManaged(now[object])
		if taken && !object.isHook() && !stored.lists(object) {
			problems = append(problems, fmt.Sprintf("at %d, %s was written, and is in no inventory", e.revision, object))
		}
		now.apply(e)
	}
	return problems
}

func isManaged(u *unstructured.Unstructured) bool {
	return u != nil && u.GetLabels()[v1alpha1.BundleLabel] != ""
}
