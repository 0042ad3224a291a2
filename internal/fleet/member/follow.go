package member

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
)

// A watch cannot tell a quiet member from a frozen one, and a ping would not notice a hung etcd or a revoked token.
const probeInterval, probeTimeout = 5 * time.Second, 10 * time.Second

// watchLifetime, and up to as much again, bounds how long a proxy that has stalled the watch alone goes unnoticed.
const watchLifetime = 5 * time.Minute

// errWatchOver ends a watch for no fault of the member's.
var errWatchOver = errors.New("the watch is over")

// follow identifies the member, lists its bundles, and keeps the View current for as long as one watch lasts. No watch
// is resumed, since the cluster behind the address may have been restored or rebuilt. watched reports whether the
// bundles were Live before it ended.
func (c *Connection) follow(attempt context.Context) (watched bool, err error) {
	id, err := c.identify(attempt)
	if err != nil {
		return false, err
	}
	c.publish(attempt, func(view *View) {
		if view.ID != "" && view.ID != id {
			*view = View{}
		}
		view.ID = id
	})

	ctx, stop := context.WithCancelCause(attempt)
	defer stop(nil)
	watch, err := c.startWatch(ctx, stop)
	if apierrors.IsNotFound(err) {
		c.publish(attempt, func(view *View) { *view = View{State: Live, ID: id} })
		return false, nil
	}
	if err != nil {
		return false, cmp.Or(context.Cause(ctx), err)
	}
	go func() { stop(c.probe(ctx, id)) }()
	for more := true; more; more = watch.next() {
		live := View{State: Live, ID: id, Served: true, Bundles: watch.bundles}
		c.publish(ctx, func(view *View) { *view = live })
	}
	return true, cmp.Or(context.Cause(ctx), errWatchOver)
}

// probe returns when the member fails to answer, another cluster answers, or the watch is old.
func (c *Connection) probe(ctx context.Context, id types.UID) error {
	for end := time.Now().Add(wait.Jitter(watchLifetime, 1)); time.Now().Before(end); {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(probeInterval):
		}
		now, err := c.identify(ctx)
		if err != nil || now != id {
			return cmp.Or(err, errWatchOver)
		}
	}
	return errWatchOver
}

func (c *Connection) identify(ctx context.Context) (types.UID, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var system struct {
		Metadata struct {
			UID types.UID `json:"uid"`
		} `json:"metadata"`
	}
	if err := c.get(ctx, "/api/v1/namespaces/"+metav1.NamespaceSystem, &system); err != nil {
		return "", err
	}
	if system.Metadata.UID == "" {
		return "", errNotKubernetes
	}
	return system.Metadata.UID, nil
}

// get asks for no resourceVersion, so the answer is current.
func (c *Connection) get(ctx context.Context, path string, into any) error {
	data, err := c.reader.Get().AbsPath(path).DoRaw(ctx)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}
