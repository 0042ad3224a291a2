package member

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
)

const (
	// listTimeout bounds the list of bundles and the start of their watch.
	listTimeout = 15 * time.Second
	bundlesPath = "/apis/platformbundle.io/v1alpha1/platformbundles"
)

// bundleWatch is one list of a member's bundles, and one watch from there.
//
// It stands in for controller-runtime's pkg/cluster, with which a hub of 1,000 members was measured at 555 MiB: each
// informer has its own queues and goroutines. An informer also goes on showing what it last saw while it retries.
type bundleWatch struct {
	// bundles is replaced at each change, since Views share it.
	bundles map[string]*Bundle
	// allowance is what is left to read for one event.
	allowance *io.LimitedReader
	events    *json.Decoder
}

// sent is a bundle whose spec is yet to be decoded. Most events change only the status.
type sent struct {
	v1alpha1.PlatformBundle
	Spec json.RawMessage `json:"spec"`
}

// startWatch returns once the bundles are listed and watched. The watch lasts until stop ends ctx, at the latest.
func (c *Connection) startWatch(ctx context.Context, stop context.CancelCauseFunc) (*bundleWatch, error) {
	defer time.AfterFunc(listTimeout, func() { stop(errSilent) }).Stop()
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []sent          `json:"items"`
	}
	if err := c.get(ctx, bundlesPath, &list); err != nil {
		return nil, err
	}
	body, err := c.reader.Get().AbsPath(bundlesPath).
		Param("watch", "true").Param("resourceVersion", list.Metadata.ResourceVersion).Stream(ctx)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = body.Close() }) // Nothing was written.
	w := &bundleWatch{bundles: map[string]*Bundle{}, allowance: &io.LimitedReader{R: body}}
	w.events = json.NewDecoder(w.allowance)
	for _, item := range list.Items {
		w.bundles[item.Name] = item.summarize(nil)
	}
	return w, nil
}

// next waits for an event and takes it in. It returns false once the watch is over, for whatever reason.
func (w *bundleWatch) next() bool {
	var event struct {
		Type   watch.EventType `json:"type"`
		Object sent            `json:"object"`
	}
	w.allowance.N = maxAnswerBytes
	if w.events.Decode(&event) != nil {
		return false
	}
	w.bundles = maps.Clone(w.bundles)
	switch name := event.Object.Name; event.Type {
	case watch.Added, watch.Modified:
		w.bundles[name] = event.Object.summarize(w.bundles[name])
	case watch.Deleted:
		delete(w.bundles, name)
	default:
		return event.Type == watch.Bookmark
	}
	return true
}

// summarize takes the bundle's summary from before, if there is one.
func (s *sent) summarize(before *Bundle) *Bundle {
	bundle := &s.PlatformBundle
	if before != nil && before.UID == s.UID && before.Generation == s.Generation {
		bundle.Spec.Suspend, bundle.Spec.FleetAuthority = before.Suspended, before.FleetAuthority
		return summarize(bundle, before.SpecDigest)
	}
	if json.Unmarshal(s.Spec, &bundle.Spec) != nil { // One such bundle must not hide the member's others.
		return summarize(bundle, digest.Short(s.Spec))
	}
	return Summarize(bundle)
}
