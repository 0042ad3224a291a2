package fleet

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/store"
)

// pausePerMember spaces the passes of a large fleet. Each looks at every member, so one for each piece of news would
// cost the square of their number.
const pausePerMember = 50 * time.Microsecond

// session is what is held for one fleet between its passes.
type session struct {
	uid     types.UID
	options *Options
	stop    context.CancelFunc
	alarm   *alarm
	booted  time.Time

	state      *state
	records    *records
	roster     *roster
	builder    *builder
	deliveries *deliveries
	root       *root

	// checkedAt is when all that nothing watches was last checked, and request the reconcile annotation at the time.
	checkedAt time.Time
	request   string
	// holdingSince is when the status began to wait for a build or for the records.
	holdingSince time.Time
}

func (h *Hub) openSession(ctx context.Context, fleet *v1alpha1.PlatformFleet) (*session, error) {
	var system corev1.Namespace
	if err := h.Client.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return nil, fmt.Errorf("reading the hub's identity: %w", err)
	}
	loaded, err := loadState(ctx, h.Store, fleet, string(system.UID)+"/"+fleet.Name)
	if err != nil {
		return nil, err
	}
	wake := &alarm{ring: func() { h.Wake(fleet.Name) }}
	stored := newRecords(h.Client, fleet.Name, wake.set)
	known, err := stored.load(ctx)
	if err != nil {
		return nil, err
	}
	lifetime, stop := context.WithCancel(h.lifetime)
	go stored.run(lifetime)
	ca := newRoot(lifetime, &h.Options, wake.set)
	doubt := func() {
		loaded.doubted.Store(true)
		ca.doubted.Store(true)
	}
	go h.Store.Watch(lifetime, store.Watcher{
		Deleted: func(name string, _ types.UID) {
			if strings.HasPrefix(name, fleet.Name+".") {
				doubt()
				wake.set()
			}
		},
		Interrupted: doubt,
		Restored:    func() {}, // The engine's own watch starts the process again.
	})
	now := time.Now()
	return &session{
		uid: fleet.UID, options: &h.Options, stop: stop, alarm: wake, booted: now, root: ca,
		state: loaded, records: stored, checkedAt: now, request: fleet.Annotations[v1alpha1.ReconcileAnnotation],
		roster:  newRoster(lifetime, h, fleet.Name, known, wake.set),
		builder: &builder{lifetime: lifetime, options: &h.Options, wake: wake.set},
		deliveries: &deliveries{
			running: &background[*delivery]{lifetime: lifetime, leads: h.Leads, wake: wake.set}, hub: system.UID,
		},
	}, nil
}

// close returns once no record is being written, so that none comes back after the fleet's are deleted.
func (s *session) close() {
	s.stop()
	s.roster.close()
	<-s.records.stopped
}

// alarm gathers the news that comes within a pause into one pass.
type alarm struct {
	ring    func()
	pause   atomic.Int64
	pending atomic.Bool
}

func (a *alarm) set() {
	if a.pending.CompareAndSwap(false, true) {
		time.AfterFunc(time.Duration(a.pause.Load()), func() {
			a.pending.Store(false)
			a.ring()
		})
	}
}
