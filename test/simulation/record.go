package simulation

import (
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// An event is one write that etcd has committed.
type event struct {
	revision int64
	heard    time.Time
	// object is never changed. For a deletion it is the last form.
	object  *unstructured.Unstructured
	deleted bool
	// byUser marks a deletion that the script has asked for.
	byUser bool
}

func (e event) id() id { return id{e.object.GetKind(), e.object.GetName()} }

// losesState is also true of a restore, which loses what has been stored since the backup.
func (e event) losesState() bool {
	return e.byUser && stateContent(e.object) != "" || e.restoresState()
}

func (e event) restoresState() bool {
	return !e.deleted && e.object.GetAnnotations()[restoredAnnotation] != ""
}

// stateContent is empty for anything but the operator's state.
func stateContent(u *unstructured.Unstructured) string {
	return u.GetLabels()["platformbundle.io/state"]
}

// A snapshot is a seed's objects at one moment.
type snapshot map[id]*unstructured.Unstructured

func (s snapshot) apply(e event) {
	if s[e.id()] = e.object; e.deleted {
		delete(s, e.id())
	}
}

// bundle returns nil if there is none.
func (s snapshot) bundle(name string) *v1alpha1.PlatformBundle {
	u := s[id{bundleKind, name}]
	if u == nil {
		return nil
	}
	b := &v1alpha1.PlatformBundle{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, b); err != nil {
		panic(err) // The API server has checked it against the type's schema.
	}
	return b
}

// A record is every write to one seed's objects, in order. It is safe for concurrent use.
type record struct {
	mu     sync.Mutex
	events []event
	latest snapshot
	doomed map[types.UID]bool
}

func newRecord() *record { return &record{latest: snapshot{}, doomed: map[types.UID]bool{}} }

func (r *record) add(e event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e.byUser = e.deleted && r.doomed[e.object.GetUID()]
	r.events = append(r.events, e)
	r.latest.apply(e)
}

// doom comes before the script deletes an object.
func (r *record) doom(uid types.UID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doomed[uid] = true
}

func (r *record) all() []event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.events)
}

func (r *record) now() snapshot {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.latest)
}
