package watch

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/platformbundle/operator/internal/model/live"
)

// State is how far a watch's answer can be trusted.
type State int

// The states of a watch.
const (
	// Starting means that there is no answer yet. Followers are woken when there is.
	Starting State = iota
	// Current means that the answer is as fresh as the watch.
	Current
	// Broken means that the watch does not work, so that the caller has to ask the API server.
	Broken
)

// startLimit is how long a watch may take to start before its users stop waiting for it.
const startLimit = 10 * time.Second

// maxEnded bounds feed.ended.
const maxEnded = 1024

// feed is the cache behind one watch.
//
// The answers to our own writes enter it ahead of the watch, so that the next pass does not repeat them. Resource
// versions keep the two in order: an event never replaces a newer answer, nor an answer a newer event.
type feed struct {
	stop    context.CancelFunc
	started time.Time
	// changed and settled are called with no lock held.
	changed func(before, after *live.Object)
	settled func()

	mu      sync.RWMutex
	objects map[types.NamespacedName]*live.Object
	// ahead holds the objects whose write the watch has not reported yet.
	ahead map[types.NamespacedName]bool
	// ended holds the latest Jobs that were deleted after they had ended, which can take less time than a pass.
	ended   []*live.Object
	version string
	synced  bool
	err     error
}

func newFeed(changed func(before, after *live.Object), settled func()) *feed {
	return &feed{
		started: time.Now(), changed: changed, settled: settled,
		objects: map[types.NamespacedName]*live.Object{}, ahead: map[types.NamespacedName]bool{},
	}
}

func (f *feed) get(key types.NamespacedName) (*live.Object, State) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	switch object := f.objects[key]; {
	case f.err != nil, !f.synced && time.Since(f.started) > startLimit:
		return nil, Broken
	case f.synced, object != nil:
		return object, Current
	}
	return nil, Starting
}

// record takes an object from a response.
func (f *feed) record(object *live.Object) {
	f.mu.Lock()
	before := f.objects[object.Key]
	if f.version != "" && !newer(object.ResourceVersion, f.version) ||
		before != nil && newer(before.ResourceVersion, object.ResourceVersion) {
		f.mu.Unlock()
		return
	}
	f.objects[object.Key], f.ahead[object.Key] = object, true
	f.mu.Unlock()
	f.changed(before, object)
}

// observe takes an event from the watch.
func (f *feed) observe(object *live.Object, deleted bool) {
	f.mu.Lock()
	f.version = object.ResourceVersion
	before, after := f.objects[object.Key], object
	if f.ahead[object.Key] && newer(before.ResourceVersion, object.ResourceVersion) {
		f.mu.Unlock()
		return
	}
	delete(f.ahead, object.Key)
	if deleted {
		delete(f.objects, object.Key)
		after = nil
		if object.Ended != "" {
			f.ended = append(f.ended[max(len(f.ended)-maxEnded+1, 0):], object)
		}
	} else {
		f.objects[object.Key] = object
	}
	f.mu.Unlock()
	f.changed(before, after)
}

// replace takes a whole listing.
func (f *feed) replace(listed []*live.Object, version string) {
	objects := make(map[types.NamespacedName]*live.Object, len(listed))
	for _, object := range listed {
		objects[object.Key] = object
	}
	f.mu.Lock()
	for key := range f.ahead {
		if newer(f.objects[key].ResourceVersion, version) {
			objects[key] = f.objects[key]
		} else {
			delete(f.ahead, key)
		}
	}
	f.objects, f.version, f.synced, f.err = objects, version, true, nil
	f.mu.Unlock()
	f.settled()
}

// report takes the result of a request to list or watch.
func (f *feed) report(err error) {
	f.mu.Lock()
	turned := (f.err == nil) != (err == nil)
	f.err = err
	f.mu.Unlock()
	if turned {
		f.settled()
	}
}

// newer reports whether resource version a is later than b. Some aggregated APIs have versions with no order; there
// the watch alone fills the cache.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order > 0
}
