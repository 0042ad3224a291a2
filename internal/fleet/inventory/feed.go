package inventory

import (
	"context"
	"math"
	"reflect"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// feed holds what one watch has seen, as a T for each name. The lock of its Watcher guards it.
type feed[T any] struct {
	watcher *Watcher
	reduce  func(metav1.Object) T

	items  map[string]T
	synced bool
	err    error
}

// resource is what the dynamic client and the metadata client have in common.
type resource[L runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (L, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// listFirst has a reflector list before it watches, so that a watch that has started proves the items current.
type listFirst struct{ *cache.ListWatch }

func (listFirst) IsWatchListSemanticsUnSupported() bool { return true }

// follow fills a new feed until ctx ends. The selector is one of fields.
func follow[L runtime.Object, T any](
	ctx context.Context, w *Watcher, from resource[L], selector string, reduce func(metav1.Object) T,
) *feed[T] {
	f := &feed[T]{watcher: w, reduce: reduce}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// An old answer would show a cluster as unlisted.
			options.FieldSelector, options.ResourceVersion = selector, ""
			list, err := from.List(ctx, options)
			if err != nil {
				f.report(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.FieldSelector = selector
			events, err := from.Watch(ctx, options)
			if !apierrors.IsResourceExpired(err) {
				f.report(err)
			}
			return events, err
		},
	}
	// Failures reach the fleet's status, and would fill the log at each retry.
	go cache.NewReflectorWithOptions(listFirst{source}, nil, f, cache.ReflectorOptions{
		Name: "inventory",
		Backoff: &wait.Backoff{
			Duration: 100 * time.Millisecond, Factor: 2, Jitter: 1, Steps: math.MaxInt32, Cap: 5 * time.Second,
		},
	}).RunWithContext(logr.NewContext(ctx, logr.Discard()))
	return f
}

// state returns nil if the items are complete and current.
func (f *feed[T]) state() error {
	if f.err == nil && !f.synced {
		return ErrNotSynced
	}
	return f.err
}

func (f *feed[T]) report(err error) {
	f.watcher.change(func() bool {
		differs := (f.err == nil) != (err == nil) || apierrors.ReasonForError(f.err) != apierrors.ReasonForError(err)
		f.err = err
		return differs
	})
}

func (f *feed[T]) Add(item any) error { return f.Update(item) }

func (f *feed[T]) Update(item any) error {
	object := item.(metav1.Object)
	reduced := f.reduce(object)
	f.watcher.change(func() bool {
		if before, known := f.items[object.GetName()]; known && reflect.DeepEqual(before, reduced) {
			return false
		}
		f.items[object.GetName()] = reduced
		return true
	})
	return nil
}

func (f *feed[T]) Delete(item any) error {
	f.watcher.change(func() bool {
		delete(f.items, item.(metav1.Object).GetName())
		return true
	})
	return nil
}

func (f *feed[T]) Replace(list []any, _ string) error {
	items := make(map[string]T, len(list))
	for _, item := range list {
		object := item.(metav1.Object)
		items[object.GetName()] = f.reduce(object)
	}
	f.watcher.change(func() bool {
		differs := !f.synced || !reflect.DeepEqual(f.items, items)
		f.items, f.synced = items, true
		return differs
	})
	return nil
}

func (*feed[T]) Resync() error { return nil }
