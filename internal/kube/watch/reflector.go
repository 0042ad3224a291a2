package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	kwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// run fills a feed until ctx ends.
func run(ctx context.Context, client rest.Interface, target Target, f *feed) {
	namespace := cmp.Or(target.Namespace, target.Within)
	narrow := func(options metav1.ListOptions) metav1.ListOptions {
		options.LabelSelector = target.Selector
		if !target.narrow() && !target.shared() && !target.unfiltered() {
			options.LabelSelector = v1alpha1.BundleLabel
		}
		if target.Name != "" {
			options.FieldSelector = fields.OneTermEqualSelector("metadata.name", target.Name).String()
		}
		return options
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := dynamic.New(client).Resource(target.Resource).Namespace(namespace).List(ctx, narrow(options))
			if err != nil {
				f.report(err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (kwatch.Interface, error) {
			w, err := stream(ctx, client, target.Resource, namespace, narrow(options))
			// A streaming list that fails is followed by a plain one, and one that works by Replace.
			if options.SendInitialEvents == nil {
				f.report(err)
			}
			return w, err
		},
	}
	cache.NewReflectorWithOptions(source, &unstructured.Unstructured{}, store{f}, cache.ReflectorOptions{
		Name: target.Resource.String(),
		// The default, 800 ms to 30 s, is slow to come back after a CRD changes, which ends the watches of its kind.
		Backoff: &wait.Backoff{
			Duration: 100 * time.Millisecond, Factor: 2, Jitter: 1, Steps: math.MaxInt32, Cap: 5 * time.Second,
		},
	}).RunWithContext(ctx)
}

// store lets a reflector write to a feed.
type store struct{ feed *feed }

// summary is an object that has been reduced while a streaming list is still arriving.
type summary struct {
	metav1.ObjectMeta
	object *live.Object
}

func (s store) summarize(item any) *live.Object {
	if reduced, ok := item.(*summary); ok {
		return reduced.object
	}
	object := item.(*unstructured.Unstructured) // The reflector checks the type.
	if spec, isRaw := object.Object["spec"].(json.RawMessage); isRaw {
		known, _ := s.feed.get(types.NamespacedName{Name: object.GetName()})
		if same := known.WithStatus(object.Object); same != nil {
			return same
		}
		object.Object["spec"], _ = manifest.Parse(spec) // The stream's decoder has checked it.
	}
	return live.Summarize(object.Object)
}

func (s store) Transformer() cache.TransformFunc {
	return func(item any) (any, error) {
		object := s.summarize(item)
		return &summary{
			ObjectMeta: metav1.ObjectMeta{Namespace: object.Key.Namespace, Name: object.Key.Name}, object: object,
		}, nil
	}
}

func (s store) Add(item any) error { return s.Update(item) }

func (s store) Update(item any) error {
	s.feed.observe(s.summarize(item), false)
	return nil
}

func (s store) Delete(item any) error {
	s.feed.observe(s.summarize(item), true)
	return nil
}

func (s store) Replace(items []any, version string) error {
	objects := make([]*live.Object, len(items))
	for i, item := range items {
		objects[i] = s.summarize(item)
	}
	s.feed.replace(objects, version)
	return nil
}

func (store) Resync() error { return nil }
