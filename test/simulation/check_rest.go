package simulation

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// mostSuccesses is the number of revisions whose renders are kept.
const mostSuccesses = 5

// checkRest says how a snapshot falls short of a goal. Only the excused objects may have been left behind.
func (s *script) checkRest(now snapshot, g goal, excused map[id]bool) []string {
	var e edition
	if g.runs > 0 {
		e = s.edition(g.runs)
	}
	problems := slices.Concat(s.checkStatus(now, g, e), s.checkObjects(now, g, e), checkLeftovers(now, e, excused))
	slices.Sort(problems)
	return problems
}

func (s *script) checkStatus(now snapshot, g goal, e edition) []string {
	b := now.bundle(s.name)
	if b == nil {
		if g.runs > 0 {
			return []string{"the bundle is gone"}
		}
		return nil
	}
	want := v1alpha1.ReasonSucceeded
	if g.rolledBack {
		want = v1alpha1.ReasonRolledBack
	}
	ready := meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionReady)
	if g.runs == 0 || ready == nil || ready.Reason != string(want) || ready.ObservedGeneration != b.Generation {
		return []string{fmt.Sprintf("the bundle, at generation %d, says %+v", b.Generation, ready)}
	}
	if history := b.Status.History; len(history) == 0 || history[0].Outcome != v1alpha1.OutcomeSucceeded {
		return []string{fmt.Sprintf("the newest revision has not succeeded: %+v", history)}
	}
	if e.owner(tlsSecret) == nil {
		return nil
	}
	authority, token := b.Status.Authority, b.Annotations[v1alpha1.RotateCAAnnotation]
	if authority == nil || authority.Stage != v1alpha1.StageStable || token != "" && authority.LastHandledRotation != token {
		return []string{fmt.Sprintf("the rotation %q is not over: %+v", token, authority)}
	}
	if webhook := now[id{webhookKind, s.name}]; webhook != nil && len(rootsOf(webhook)) != 1 {
		return []string{fmt.Sprintf("the rotation is over, and the caBundle has %d roots", len(rootsOf(webhook)))}
	}
	return nil
}

func (s *script) checkObjects(now snapshot, g goal, e edition) (problems []string) {
	for _, object := range e.objects() {
		actual, stamp := now[object], e.owner(object).stamp
		if actual != nil && object.kind == crdKind && g.rolledBack {
			stamp = max(stamp, stampOf(actual)) // A rollback leaves CRDs as they are.
		}
		want := s.manifest(object, stamp)
		switch object.kind { // These are stored in another version.
		case crdKind:
			want.Object = map[string]any{"metadata": want.Object["metadata"]}
		case widgetKind:
			delete(want.Object, "apiVersion")
		}
		switch {
		case object.isHook():
		case actual == nil || actual.GetDeletionTimestamp() != nil:
			problems = append(problems, fmt.Sprintf("%s is missing", object))
		case !contains(actual.Object, want.Object):
			problems = append(problems, fmt.Sprintf("%s, with stamp %d, is not as the spec has it at stamp %d", object, stampOf(actual), stamp))
		case object.kind == crdKind:
			problems = append(problems, s.checkMigrated(actual)...)
		}
	}
	return problems
}

func checkLeftovers(now snapshot, e edition, excused map[id]bool) (problems []string) {
	var state []*unstructured.Unstructured
	for object, actual := range now {
		switch content := stateContent(actual); {
		case content == "authorities", object.kind == bundleKind:
		case content == "handover" && (e.number == 0 || len(excused) > 0): // It goes with objects that were left.
		case content != "":
			state = append(state, actual)
		case e.owner(object) == nil && !object.holdsData() && !object.isHook() && !excused[object]:
			problems = append(problems, fmt.Sprintf("%s is orphaned", object))
		}
	}
	if (len(state) == 0) != (e.number == 0) {
		return append(problems, fmt.Sprintf("the state has %d Secrets", len(state)))
	}
	return append(problems, checkState(state)...)
}

// checkState allows no Secret but the head and the parts that it leads to.
func checkState(secrets []*unstructured.Unstructured) (problems []string) {
	var documents []byte
	for _, secret := range secrets {
		if kept := len(stateIn(secret).Successes); kept > mostSuccesses {
			problems = append(problems, fmt.Sprintf("the state keeps %d successes", kept))
		}
		packed := decoded(text(secret, "data", "ledger") + text(secret, "data", "part"))
		documents, _ = decompressor.DecodeAll(packed, documents) // The parts that it should name are then reported.
	}
	// Parts are named for their content, so none names itself or one that names it.
	for _, secret := range secrets {
		name := secret.GetName()
		digest, _, _ := strings.Cut(name[strings.LastIndex(name, ".")+1:], "-")
		if stateContent(secret) != "ledger" && !bytes.Contains(documents, []byte(`"digest":"`+digest+`"`)) {
			problems = append(problems, fmt.Sprintf("the state has the spare Secret %s", name))
		}
	}
	return problems
}

// contains reports whether actual has every field of want. Lists must be of the same length.
func contains(actual, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := actual.(map[string]any)
		for key, value := range want {
			if !contains(fields[key], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := actual.([]any)
		return slices.EqualFunc(items, want, contains)
	default:
		return fmt.Sprint(actual) == fmt.Sprint(want) // Numbers come as int64 or float64.
	}
}

func text(u *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(u.Object, path...)
	return value
}
