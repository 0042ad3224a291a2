package member

import (
	"context"
	"sync"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// bundleWatch is an informer that is used for one list and one watch. Left alone, an informer would go on showing what
// it last saw, with no sign that it is retrying.
type bundleWatch struct {
	informer toolscache.SharedIndexInformer
	// started is closed once the server has accepted the watch.
	started chan struct{}
	changed chan struct{}
	// ended gets the first failure, or nil if the watch is merely over.
	ended chan error
}

// startWatch returns once the bundles are listed and watched. stopWatch must follow, whatever it returns.
func (c *Connection) startWatch(ctx context.Context) (*bundleWatch, error) {
	w := &bundleWatch{started: make(chan struct{}), changed: make(chan struct{}, 1), ended: make(chan error, 1)}
	c.watch = w
	informer, err := c.cluster.GetCache().GetInformer(ctx, &v1alpha1.PlatformBundle{}, cache.BlockUntilSynced(false))
	if err != nil {
		return nil, err
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc: w.note, UpdateFunc: func(_, item any) { w.note(item) }, DeleteFunc: w.note,
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	for _, step := range []<-chan struct{}{w.started, w.informer.HasSyncedChecker().Done()} {
		select {
		case <-step:
		case <-ctx.Done():
			return nil, ctx.Err()
		case err := <-w.ended:
			if err == nil {
				err = errBroken
			}
			return nil, err
		}
	}
	return w, nil
}

func (c *Connection) stopWatch(ctx context.Context) {
	_ = c.cluster.GetCache().RemoveInformer(ctx, &v1alpha1.PlatformBundle{}) // It fails only for an unknown type.
	c.watch = nil
}

// newInformer is called by the cache, within startWatch.
func (c *Connection) newInformer(
	source toolscache.ListerWatcher, example runtime.Object, _ time.Duration, _ toolscache.Indexers,
) toolscache.SharedIndexInformer {
	w, from := c.watch, toolscache.ToListerWatcherWithContext(source)
	start := sync.OnceFunc(func() { close(w.started) })
	w.informer = toolscache.NewSharedIndexInformer(listFirst{&toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			list, err := from.ListWithContext(ctx, metav1.ListOptions{}) // With no version, the answer is current.
			if err != nil {
				w.end(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := from.WatchWithContext(ctx, options)
			if err != nil {
				w.end(err)
				return nil, err
			}
			start()
			return reporting{events, w}, nil
		},
	}}, example, 0, nil)
	return quiet{w.informer}
}

// quiet is an informer that logs nothing. The View says what fails, once, and in words that hold no credential.
type quiet struct{ toolscache.SharedIndexInformer }

func (q quiet) RunWithContext(ctx context.Context) {
	q.SharedIndexInformer.RunWithContext(logr.NewContext(ctx, logr.Discard()))
}

func (w *bundleWatch) note(any) {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *bundleWatch) end(err error) {
	select {
	case w.ended <- err:
	default:
	}
}

func (w *bundleWatch) bundles() map[string]*Bundle {
	bundles := map[string]*Bundle{}
	for _, item := range w.informer.GetStore().List() {
		kept := item.(*summary)
		bundles[kept.Name] = kept.bundle
	}
	return bundles
}

// summary is what the cache holds in place of a bundle.
type summary struct {
	metav1.ObjectMeta
	bundle *Bundle
}

func reduce(item any) (any, error) {
	bundle, whole := item.(*v1alpha1.PlatformBundle)
	if !whole {
		return item, nil
	}
	return &summary{metav1.ObjectMeta{Name: bundle.Name, ResourceVersion: bundle.ResourceVersion}, Summarize(bundle)}, nil
}

// listFirst has a reflector list before it watches, so that it makes no other watch than the one that is followed.
type listFirst struct{ *toolscache.ListWatch }

func (listFirst) IsWatchListSemanticsUnSupported() bool { return true }

// reporting tells of the end of a watch. A reflector stops each one, however it has ended.
type reporting struct {
	watch.Interface
	to *bundleWatch
}

func (r reporting) Stop() {
	r.Interface.Stop()
	r.to.end(nil)
}
