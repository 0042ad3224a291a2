package kube

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Read asks the API server for an object's state, and returns nil if there is no such object.
func (c *Cluster) Read(ctx context.Context, ref Ref) (*live.Object, error) {
	fields, err := c.Get(ctx, ref)
	return c.Seen(ref, fields), err
}

// Seen summarises an object from a response, and tells the watch cache. It returns nil for nil.
func (c *Cluster) Seen(ref Ref, fields manifest.Fields) *live.Object {
	if fields == nil {
		return nil
	}
	object := live.Summarize(fields)
	c.Watches.Record(ref.Target(), object)
	return object
}

// Find is Read for a caller that takes nil as proof. Where the resource itself is not served, it returns that error.
func (c *Cluster) Find(ctx context.Context, ref Ref) (*live.Object, error) {
	fields, err := c.Fetch(ctx, ref)
	if Absent(err, ref) {
		return nil, nil
	}
	return c.Seen(ref, fields), err
}

// Absent tells the server's word that an object does not exist from a 404 for a path that it does not serve.
func Absent(err error, ref Ref) bool {
	return apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) && DetailsOf(err).Name == ref.Name
}

// DetailsOf returns what a refusal says of its object and its causes. It is zero for any other error.
func DetailsOf(err error) metav1.StatusDetails {
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && status.ErrStatus.Details != nil {
		return *status.ErrStatus.Details
	}
	return metav1.StatusDetails{}
}

// Watched returns an object as a watch of the given version shows it, or nil.
func (c *Cluster) Watched(id manifest.ID, version string) *live.Object {
	kind := c.Kind(id.GroupKind())
	if !kind.Serves(version) {
		return nil
	}
	ref := kind.Ref(version, id)
	actual, _ := c.Watches.Get(ref.Target(), ref.Key())
	return actual
}

// NamespaceGone reports whether an object's Namespace, or the Namespace that it is, no longer exists.
func (c *Cluster) NamespaceGone(id manifest.ID) bool {
	if id.Is(manifest.Namespace) {
		id.Namespace = id.Name
	}
	return id.Namespace != "" && c.Watches.Namespace(id.Namespace) == nil
}

// Answered tells a refusal by the API server from a failure to reach it.
func Answered(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	return answered
}
