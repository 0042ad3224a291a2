package simulation

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// memory follows what the operator can know of its past.
type memory struct {
	storedState
	// shaken lasts from a loss of state until a complete rollout is stored.
	shaken bool
	// uninstalled lasts from the end of a bundle until the next one has state.
	uninstalled bool
	// shown is the history in the bundle's status.
	shown []v1alpha1.Revision
}

// follow reports whether e begins a rollback.
func (m *memory) follow(e event) (rollsBack bool) {
	if e.id().kind == bundleKind {
		var bundle v1alpha1.PlatformBundle
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(e.object.Object, &bundle) // It has passed the schema.
		m.shown = bundle.Status.History
	}
	before := m.Rollback
	written := m.storedState.follow(e)
	m.uninstalled = e.id().kind == bundleKind && e.deleted || m.uninstalled && !written
	m.shaken = e.losesState() || m.shaken && (!written || !m.Complete)
	return before == nil && m.Rollback != nil
}

// losesTrack reports whether e loses state that the status cannot stand in for, as it does not show the last stored
// revision as a success. The status may then lag behind the hooks.
func (m *memory) losesTrack(e event) bool {
	if !e.losesState() {
		return false
	}
	shown := m.shown
	return !m.Complete || len(shown) == 0 || shown[0].Outcome != v1alpha1.OutcomeSucceeded ||
		shown[0].Revision < newestRevision(m.History)
}

// checkHooks finds a hook that ran twice for one form of the chart. That is right only in a rollback, after an
// uninstall, and if state is lost while the status or the cluster does not show that the chart is installed.
func checkHooks(events []event) (problems []string) {
	var (
		ran   = map[stamped]string{}
		now   = snapshot{}
		known memory
	)
	for _, e := range events {
		now.apply(e)
		object, uid := e.id(), string(e.object.GetUID())
		if run := (stamped{object, stampOf(e.object)}); object.isHook() && !e.deleted {
			if before, repeated := ran[run]; repeated && before != uid {
				problems = append(problems, fmt.Sprintf("at %d, %s ran again for stamp %d", e.revision, object, run.stamp))
			}
			ran[run] = uid
		}
		rollsBack := known.follow(e)
		forgets := known.losesTrack(e) || known.shaken && !chartIsInstalled(now)
		if rollsBack || object.kind == bundleKind && e.deleted || forgets {
			clear(ran)
		}
	}
	return problems
}

func chartIsInstalled(now snapshot) bool {
	pre, post := now[preHook], now[postHook]
	return pre != nil && post != nil && stampOf(pre) == stampOf(post) && isReady(post) && now[passwordSecret] != nil
}

// checkPassword finds a generated password that changed. It may do so only if it is neither in its Secret nor in the
// stored render, or if a rollback brings back an earlier one.
func (s *script) checkPassword(events []event) (problems []string) {
	var (
		password string
		earlier  = map[string]bool{}
		now      = snapshot{}
		known    memory
	)
	for _, e := range events {
		now.apply(e)
		known.follow(e)
		if e.id() == passwordSecret && !e.deleted {
			value := text(e.object, "data", "password")
			if password != "" && value != password && (known.Rollback == nil || !earlier[value]) {
				problems = append(problems, fmt.Sprintf("at %d, the password was regenerated", e.revision))
			}
			password, earlier[value] = value, true
		}
		pruned := e.id() == passwordSecret && e.deleted && !e.byUser // checkDeletions judges that.
		if pruned || now[passwordSecret] == nil && (known.shaken || known.uninstalled || !s.asksForChart(now[id{bundleKind, s.name}])) {
			password = ""
		}
	}
	return problems
}

func (s *script) asksForChart(bundle *unstructured.Unstructured) bool {
	return bundle != nil && s.edition(stampOf(bundle)).owner(passwordSecret) != nil
}
