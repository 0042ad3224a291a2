package controllers

import (
	"cmp"
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/notify"
	"github.com/platformbundle/operator/internal/store"
)

// notifications connects a Notifier to the operator's own cluster.
type notifications struct {
	*notify.Notifier
	cluster *kube.Cluster
	options Options
}

func newNotifications(ctx context.Context, c *kube.Cluster, options Options, wake func(string)) *notifications {
	n := &notifications{cluster: c, options: options}
	n.Notifier = notify.New(ctx, notify.Options{
		ReadSecret: n.readSecret, ClusterID: n.clusterID, Wake: wake,
		AllowLoopback: options.AllowLoopbackSources, UserAgent: options.UserAgent,
	})
	return n
}

func (n *notifications) readSecret(
	ctx context.Context, account string, ref v1alpha1.ObjectReference,
) (map[string][]byte, error) {
	id := manifest.NewID(manifest.Secret, ref.Namespace, ref.Name)
	switch {
	case account == "" && n.options.RequireServiceAccount:
		return nil, errors.New("this operator reads Secrets only as a ServiceAccount; set spec.serviceAccountRef")
	case store.Reserved(n.options.Namespace, id):
		return nil, errors.New("that name is reserved for the operator's state; choose another")
	}
	c, err := n.cluster.As(account)
	if err != nil {
		return nil, err
	}
	secret, err := c.Get(ctx, kube.DataRef(id))
	switch {
	case apierrors.IsForbidden(err):
		return nil, errors.New(cmp.Or(account, "the operator") + " may not get its Secret; grant that")
	case err != nil:
		return nil, errors.New("its Secret cannot be read; check the API server if this lasts")
	case secret == nil:
		return nil, errors.New("its Secret does not exist; create it, with the key url")
	}
	return manifest.DataOf(secret), nil
}

// clusterID is the UID of kube-system, which is all the name that a cluster has of itself.
func (n *notifications) clusterID(ctx context.Context) string {
	system, _ := n.cluster.Get(ctx, kube.Ref{Resource: watch.Namespaces.Resource, Name: metav1.NamespaceSystem})
	return cmp.Or(manifest.Text(system, "metadata", "uid"), "unknown") // A message is worth sending without it.
}

func (n *notifications) ofBundle(bundle *v1alpha1.PlatformBundle) notify.Subject {
	return notify.Subject{
		Cluster: cmp.Or(bundle.Spec.Vars["cluster.name"], n.options.ClusterName), // A fleet sets that variable.
		Kind:    "PlatformBundle", Name: bundle.Name, UID: bundle.UID,
		Account: kube.AccountOf(&bundle.Spec), Receivers: bundle.Spec.Notify,
	}
}

// enter puts in a bundle's next status the messages that it calls for, and what has come of earlier ones.
func (n *notifications) enter(
	bundle *v1alpha1.PlatformBundle, next *v1alpha1.PlatformBundleStatus, corrections []string,
) {
	if len(bundle.Spec.Notify) == 0 && bundle.Status.Notifications == nil {
		return
	}
	before, after := notify.OfBundle(bundle.Name, &bundle.Status, nil), notify.OfBundle(bundle.Name, next, corrections)
	settled := n.Settle(n.ofBundle(bundle), bundle.Status.Notifications)
	next.Notifications = notify.Advance(settled, bundle.Spec.Notify, before, after, time.Now())
	next.Warnings = notify.Warn(next.Warnings, next.Notifications)
}

// deliver sends what a bundle's stored status has pending.
func (n *notifications) deliver(bundle *v1alpha1.PlatformBundle, stored v1alpha1.PlatformBundleStatus) {
	n.Deliver(n.ofBundle(bundle), stored.Notifications)
}

func (n *notifications) ofFleet(fleet *v1alpha1.PlatformFleet) notify.Subject {
	return notify.Subject{
		Cluster: n.options.ClusterName, Kind: "PlatformFleet", Name: fleet.Name, UID: fleet.UID,
		Receivers: fleet.Spec.Notify,
		Account:   kube.AccountOf(&v1alpha1.PlatformBundleSpec{ServiceAccountRef: fleet.Spec.ServiceAccountRef}),
	}
}

// enterFleet is enter for a fleet.
func (n *notifications) enterFleet(fleet *v1alpha1.PlatformFleet, next *v1alpha1.PlatformFleetStatus) {
	if len(fleet.Spec.Notify) == 0 && fleet.Status.Notifications == nil {
		return
	}
	before, after := notify.OfFleet(fleet.Name, &fleet.Status), notify.OfFleet(fleet.Name, next)
	settled := n.Settle(n.ofFleet(fleet), fleet.Status.Notifications)
	next.Notifications = notify.Advance(settled, fleet.Spec.Notify, before, after, time.Now())
	next.Warnings = notify.Warn(next.Warnings, next.Notifications)
}
