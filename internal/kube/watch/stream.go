package watch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	kjson "sigs.k8s.io/json"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// stream starts a watch. client-go's own goes over the bytes of each event a dozen times, and a CRD, which can be a
// megabyte, has three events before it is established.
func stream(
	ctx context.Context, client rest.Interface, resource schema.GroupVersionResource,
	namespace string, options metav1.ListOptions,
) (kwatch.Interface, error) {
	root := path.Join("apis", resource.Group)
	if resource.Group == "" {
		root = "api"
	}
	options.Watch = true
	body, err := client.Get().AbsPath(root, resource.Version).
		NamespaceIfScoped(namespace, namespace != "").Resource(resource.Resource).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).
		SetHeader("Accept", runtime.ContentTypeJSON).Stream(ctx)
	if err != nil {
		return nil, err
	}
	return kwatch.NewStreamWatcherWithLogger(klog.FromContext(ctx),
		&events{body: body, decoder: kjson.NewDecoderCaseSensitivePreserveInts(body), crds: resource == CRDs.Resource},
		apierrors.NewClientErrorReporter(http.StatusInternalServerError, http.MethodGet, "ClientWatchDecoding")), nil
}

var (
	eventTypes = []kwatch.EventType{kwatch.Added, kwatch.Modified, kwatch.Deleted, kwatch.Bookmark, kwatch.Error}
	errNoEvent = errors.New("it has no known type, or no object")
)

// events decodes the body of a watch.
type events struct {
	body    io.Closer
	decoder kjson.Decoder
	// crds leaves each object's spec as a json.RawMessage, since most events of a CRD are about its status.
	crds bool
}

type event[T any] struct {
	Type   kwatch.EventType `json:"type"`
	Object T                `json:"object"`
}

func (e *events) next() (next event[manifest.Fields], err error) {
	if !e.crds {
		err = e.decoder.Decode(&next)
		return next, err
	}
	var shallow event[map[string]json.RawMessage]
	err = e.decoder.Decode(&shallow)
	next.Type, next.Object = shallow.Type, manifest.Fields{}
	for key, raw := range shallow.Object {
		var value any = raw
		if key != "spec" {
			err = cmp.Or(err, kjson.UnmarshalCaseSensitivePreserveInts(raw, &value))
		}
		next.Object[key] = value
	}
	return next, err
}

func (e *events) Decode() (kwatch.EventType, runtime.Object, error) {
	event, err := e.next()
	if err != nil {
		return "", nil, err
	}
	object := &unstructured.Unstructured{Object: event.Object}
	// A reflector would log such an event whole, or lose its place in the stream to it.
	if !slices.Contains(eventTypes, event.Type) || object.GetKind() == "" {
		return "", nil, errNoEvent
	}
	return event.Type, object, nil
}

func (e *events) Close() { _ = e.body.Close() } // Nothing was written.
