package member

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// A watch cannot tell a quiet member from a frozen one, and a ping would not notice a hung etcd or a revoked token.
	probeInterval, probeTimeout = 5 * time.Second, 10 * time.Second
	// listTimeout bounds the list of bundles and the start of their watch.
	listTimeout = 15 * time.Second
)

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

	ctx, stop := context.WithCancel(attempt)
	defer stop()
	watch, err := c.startWatch(ctx)
	defer c.stopWatch(ctx)
	if apierrors.IsNotFound(err) {
		c.publish(attempt, func(view *View) { *view = View{State: Live, ID: id, LastContact: time.Now()} })
		return false, nil
	}
	if err != nil {
		return false, err
	}
	go func() { watch.end(c.probe(ctx, id)) }()
	for {
		live := View{State: Live, ID: id, Served: true, LastContact: time.Now(), Bundles: watch.bundles()}
		c.publish(attempt, func(view *View) { *view = live })
		select {
		case <-watch.changed:
		case err := <-watch.ended:
			return true, err
		}
	}
}

// probe returns when the member fails to answer, and with nil when another cluster answers.
func (c *Connection) probe(ctx context.Context, id types.UID) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(probeInterval):
		}
		if now, err := c.identify(ctx); err != nil || now != id {
			return err
		}
		c.publish(ctx, func(view *View) { view.LastContact = time.Now() })
	}
}

func (c *Connection) identify(ctx context.Context) (types.UID, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var system corev1.Namespace
	if err := c.Client().Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system); err != nil {
		return "", err
	}
	if system.UID == "" {
		return "", errNotKubernetes
	}
	return system.UID, nil
}
