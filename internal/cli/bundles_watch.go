package cli

import (
	"context"
	"errors"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// The pause before another list. It grows to the longest while the cluster refuses, or lacks the kind.
const (
	rewatchAfter   = time.Second
	longestRewatch = 30 * time.Second
)

// sighting is what the API server last said of the objects, by name, or else why it cannot be asked.
type sighting[T object] struct {
	objects map[string]T
	err     error
}

// observe reports each change of one object, or of all if name is empty, until ctx ends. When a watch ends, for
// whatever reason, it lists again: no sighting is older than the call, or than the sighting before it.
func (c objectClient[T, L]) observe(ctx context.Context, name string) <-chan sighting[T] {
	sightings := make(chan sighting[T])
	send := func(s sighting[T]) {
		select {
		case sightings <- s:
		case <-ctx.Done():
		}
	}
	var options metav1.ListOptions
	if name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", name).String()
	}
	go func() {
		pause := rewatchAfter
		for ctx.Err() == nil {
			err := c.listAndWatch(ctx, options, send)
			if err != nil && ctx.Err() == nil {
				send(sighting[T]{err: err})
			}
			if !apierrors.IsForbidden(err) && !errors.Is(err, c.unserved) {
				pause = rewatchAfter
			}
			select {
			case <-ctx.Done():
			case <-time.After(pause):
			}
			pause = min(2*pause, longestRewatch)
		}
	}()
	return sightings
}

func (c objectClient[T, L]) listAndWatch(
	ctx context.Context, options metav1.ListOptions, send func(sighting[T]),
) error {
	listed, version, err := c.list(ctx, options)
	if err != nil {
		return err
	}
	objects := map[string]T{}
	for _, o := range listed {
		objects[o.GetName()] = o
	}
	send(sighting[T]{objects: maps.Clone(objects)})

	options.ResourceVersion = version
	watcher, err := c.Watch(ctx, options)
	if err != nil {
		return nil // The next list tells whether the cluster is gone. One who may not watch thus polls.
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		o, ok := event.Object.(T)
		if !ok {
			break
		}
		objects[o.GetName()] = o
		if event.Type == watch.Deleted {
			delete(objects, o.GetName())
		}
		send(sighting[T]{objects: maps.Clone(objects)})
	}
	return nil
}
