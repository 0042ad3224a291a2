package cli

import (
	"context"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const rewatchAfter = time.Second

// sighting is what the API server last said of the bundles, by name, or else why it cannot be asked.
type sighting struct {
	bundles map[string]*v1alpha1.PlatformBundle
	err     error
}

// observe reports each change of one bundle, or of all if name is empty, until ctx ends. When a watch ends, for
// whatever reason, it lists again: no sighting is older than the call, or than the sighting before it.
func (c *bundleClient) observe(ctx context.Context, name string) <-chan sighting {
	sightings := make(chan sighting)
	send := func(s sighting) {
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
		for ctx.Err() == nil {
			err := c.listAndWatch(ctx, options, send)
			if err != nil && ctx.Err() == nil {
				send(sighting{err: explainRequest(err)})
			}
			select {
			case <-ctx.Done():
			case <-time.After(rewatchAfter):
			}
		}
	}()
	return sightings
}

func (c *bundleClient) listAndWatch(ctx context.Context, options metav1.ListOptions, send func(sighting)) error {
	list, err := c.List(ctx, options)
	if err != nil {
		return err
	}
	bundles := map[string]*v1alpha1.PlatformBundle{}
	for i := range list.Items {
		bundles[list.Items[i].Name] = &list.Items[i]
	}
	send(sighting{bundles: maps.Clone(bundles)})

	options.ResourceVersion = list.ResourceVersion
	watcher, err := c.Watch(ctx, options)
	if err != nil {
		return nil // The next list tells whether the cluster is gone. One who may not watch thus polls.
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		bundle, ok := event.Object.(*v1alpha1.PlatformBundle)
		if !ok {
			break
		}
		bundles[bundle.Name] = bundle
		if event.Type == watch.Deleted {
			delete(bundles, bundle.Name)
		}
		send(sighting{bundles: maps.Clone(bundles)})
	}
	return nil
}
