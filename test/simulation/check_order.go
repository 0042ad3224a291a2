package simulation

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// progress is how far an object has come since it was given its stamp. It outlasts the object.
type progress struct {
	stamp    int
	wasReady bool
}

type stamped struct {
	id
	stamp int
}

// checkOrder finds the objects that got a new form before the earlier phases, or their pre hook, had been ready in
// theirs. The operator may skip editions, so any that has been submitted can justify a write.
func (s *script) checkOrder(events []event) (problems []string) {
	var (
		reached   = map[id]progress{}
		seen      = map[stamped]bool{}
		exists    = map[id]bool{}
		submitted int
		known     memory
		// A component whose objects are found in place runs no hooks, unless the status shows that it has changed.
		hooksRun = true
	)
	for _, e := range events {
		object, stamp := e.id(), stampOf(e.object)
		known.follow(e)
		hooksRun = hooksRun && !known.losesTrack(e)
		switch {
		case object.kind == bundleKind:
			submitted, hooksRun = stamp, hooksRun && !e.deleted
		case e.deleted:
			exists[object] = false
		case stamp > 0:
			repair := !exists[object] && seen[stamped{object, stamp}]
			if reached[object].stamp != stamp {
				if why := s.tooEarly(stamped{object, stamp}, submitted, reached, hooksRun); why != "" && !repair {
					problems = append(problems, fmt.Sprintf("at %d, %s got stamp %d %s", e.revision, object, stamp, why))
				}
				reached[object] = progress{stamp: stamp}
			}
			reached[object] = progress{stamp, reached[object].wasReady || isReady(e.object)}
			exists[object], seen[stamped{object, stamp}] = true, true
		}
	}
	return problems
}

func (s *script) tooEarly(written stamped, submitted int, reached map[id]progress, hooksRun bool) string {
	why := "that no edition has asked for"
	for _, e := range s.editions[:submitted] {
		owner := e.owner(written.id)
		if owner == nil || owner.stamp != written.stamp {
			continue
		}
		needs := e.needs(written.id)
		at := slices.IndexFunc(needs, func(need id) bool {
			p, stamp := reached[need], e.owner(need).stamp
			inForm := p.stamp == stamp || need.kind == crdKind && p.stamp > stamp // A rollback leaves CRDs as they are.
			return (!inForm || !p.wasReady) && (hooksRun || !need.isHook())
		})
		if at < 0 {
			return ""
		}
		why = fmt.Sprintf("before %s was ready at stamp %d", needs[at], e.owner(needs[at]).stamp)
	}
	return why
}

// needs returns what must have been ready before an object is written.
func (e edition) needs(object id) (needs []id) {
	owner := e.owner(object)
	for _, c := range e.components {
		if c.phase < owner.phase {
			needs = append(needs, c.objects()...)
		}
	}
	switch {
	case object == postHook:
		needs = append(needs, owner.declared...)
	case owner.name == chartComponent && object != preHook:
		needs = append(needs, preHook)
	}
	return slices.DeleteFunc(needs, func(need id) bool { return need == tlsSecret })
}

// isReady knows the statuses that test/simulator and the API server write.
func isReady(u *unstructured.Unstructured) bool {
	status := func(field string) int64 {
		value, _, _ := unstructured.NestedInt64(u.Object, "status", field)
		return value
	}
	switch u.GetKind() {
	case "Deployment", "StatefulSet", "DaemonSet":
		return status("observedGeneration") == u.GetGeneration() && status("readyReplicas")+status("numberReady") > 0
	case "Job":
		return status("succeeded") > 0
	case claimKind:
		return text(u, "status", "phase") == "Bound"
	case crdKind:
		conditions, _, _ := unstructured.NestedSlice(u.Object, "status", "conditions")
		return slices.ContainsFunc(conditions, func(c any) bool { return contains(c, map[string]any{"type": "Established", "status": "True"}) })
	default:
		return true
	}
}
