package simulation

import (
	"fmt"
	"strings"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/apiproxy"
)

// A script is all that a seed decides. Only the timing of a run is left to chance.
type script struct {
	// name is that of the bundle and of its namespace, and is part of every other cluster-wide name.
	name         string
	historyLimit int32
	onFailure    v1alpha1.FailurePolicy
	editions     []edition
	migration
	// adopting names the components that adopt their objects.
	adopting []string
	// steps ends with a settle.
	steps []step
}

func (s *script) edition(number int) edition { return s.editions[number-1] }

func (s *script) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "historyLimit %d, onFailure %s\n", s.historyLimit, s.onFailure)
	if s.storesV2 > 0 {
		fmt.Fprintf(&text, "the CRD stores v2 from edition %d, and lacks v1 from edition %d\n", s.storesV2, s.dropsV1)
	}
	for _, e := range s.editions {
		fmt.Fprintf(&text, "edition %d: %s\n", e.number, e)
	}
	return text.String()
}

// A step is one thing that a user does, or that goes wrong.
type step interface {
	fmt.Stringer
	take(*run) error
}

type (
	// submit creates the bundle, or changes its spec.
	submit struct{ edition int }
	// settle waits until the cluster is as the model says.
	settle struct{ goal }
	// awaitFailure waits until the bundle has stalled on the object that the API server refuses.
	awaitFailure struct{}
	// uninstall deletes the bundle, and does not wait.
	uninstall struct{ policy v1alpha1.DeletionPolicy }
	rollBack  struct{}
	rotate    struct{}
	// reconcile requests one, and waits until it is served.
	reconcile struct{}
	// useData creates a custom resource and a claim of the user's own.
	useData struct{}
	pause   struct{ length time.Duration }
	// hold keeps a workload, hook or claim unready, while the steps go on.
	hold struct {
		object id
		length time.Duration
	}
	drift struct {
		object id
		remove bool
	}
	// loseState deletes the state Secrets that have one of these values of the label platformbundle.io/state.
	loseState struct {
		contents  []string
		whileDown bool
	}

	inject       struct{ faults []apiproxy.Fault }
	dropWatches  struct{ expire bool }
	stallWatches struct{ length time.Duration }
	// kill ends the operator as the answer to one of its next writes is on its way.
	kill          struct{ afterWrites int }
	restartServer struct{}
)

func (s submit) String() string       { return fmt.Sprint("submit edition ", s.edition) }
func (s settle) String() string       { return fmt.Sprint("await ", s.goal) }
func (s uninstall) String() string    { return fmt.Sprint("delete the bundle with policy ", s.policy) }
func (awaitFailure) String() string   { return "await the failure" }
func (rollBack) String() string       { return "request a rollback" }
func (rotate) String() string         { return "request a rotation" }
func (reconcile) String() string      { return "request a reconcile" }
func (useData) String() string        { return "create the user's own objects" }
func (s pause) String() string        { return fmt.Sprint("pause for ", s.length) }
func (s hold) String() string         { return fmt.Sprintf("hold %s for %s", s.object, s.length) }
func (s inject) String() string       { return fmt.Sprintf("inject %q", s.faults) }
func (s dropWatches) String() string  { return fmt.Sprintf("drop the watches (expired: %t)", s.expire) }
func (s stallWatches) String() string { return fmt.Sprint("stall the watches for ", s.length) }
func (s kill) String() string         { return fmt.Sprintf("kill the operator after %d writes", s.afterWrites) }
func (restartServer) String() string  { return "restart the API server" }

func (s drift) String() string {
	if s.remove {
		return fmt.Sprint("delete ", s.object)
	}
	return fmt.Sprint("edit ", s.object)
}

func (s loseState) String() string {
	return fmt.Sprintf("delete the state's %v (operator down: %t)", s.contents, s.whileDown)
}

// A goal is a state of rest.
type goal struct {
	// runs is the edition whose objects are in place, and 0 once the bundle is gone.
	runs int
	// rolledBack means that the spec is a later edition.
	rolledBack bool
}

func (g goal) String() string {
	switch {
	case g.runs == 0:
		return "the end of the bundle"
	case g.rolledBack:
		return fmt.Sprint("the rollback to edition ", g.runs)
	}
	return fmt.Sprint("edition ", g.runs)
}
