package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Left is what became of a cluster that was taken off the hub.
type Left struct {
	// Kept names the Secret, if Join did not make it. It has only lost its label.
	Kept string
	// Remains is why the hub's ServiceAccount is still in the member, or nil.
	Remains error
}

var errOtherCluster = errors.New("it is another cluster")

// Leave takes a cluster off the hub, and then deletes the hub's ServiceAccount there. It touches no bundle. The member
// is reached through open, by memberContext or else by the context that it joined with. With memberContext, it also
// finishes for a member that did not answer when it left.
func (h *Hub) Leave(
	ctx context.Context, name, memberContext string, open func(context string) (*rest.Config, error),
) (*Left, error) {
	unlisted := fmt.Errorf("namespace %s of the hub lists no cluster %s", h.namespace, name)
	cluster, secret := h.listing(name)
	switch {
	case cluster == nil && memberContext == "":
		return nil, unlisted
	case cluster != nil && secret == nil:
		return nil, fmt.Errorf("%s is listed by %s: change its labels so that no fleet selects it",
			name, cluster.Origin)
	case secret != nil && noteOf(secret, accountAnnotation) == "":
		delete(secret.Labels, v1alpha1.ClusterLabel)
		return &Left{Kept: cluster.Origin}, h.client.Update(ctx, secret)
	}
	var home corev1.Namespace
	if err := h.client.Get(ctx, client.ObjectKey{Name: h.namespace}, &home); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	used := cmp.Or(memberContext, noteOf(secret, contextAnnotation))
	config, trouble := open(used)
	if trouble != nil && memberContext != "" {
		return nil, trouble
	}
	var m *memberCluster
	if trouble == nil {
		m, trouble = reach(ctx, config, types.UID(noteOf(secret, idAnnotation)))
	}
	if errors.Is(trouble, errOtherCluster) && memberContext != "" {
		return nil, fmt.Errorf("context %s is not the cluster that joined as %s: name its own context, "+
			"or none if it is gone", used, name)
	}

	if secret != nil {
		err := h.client.Delete(ctx, secret, client.Preconditions{UID: &secret.UID})
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
	}
	deleted := 0
	if trouble == nil {
		deleted, trouble = m.deleteOf(ctx, accountOf(&home, name, secret), allOfAccount, nil)
	}
	if trouble != nil {
		trouble = fmt.Errorf("context %s: %w", used, trouble)
	}
	if secret == nil && deleted == 0 {
		return nil, cmp.Or(trouble, unlisted)
	}
	return &Left{Remains: trouble}, nil
}

// reach connects to a cluster that must have the given identity, if there is one.
func reach(ctx context.Context, config *rest.Config, id types.UID) (*memberCluster, error) {
	m, err := connect(ctx, config)
	if err == nil && id != "" && m.id != id {
		return nil, errOtherCluster
	}
	return m, err
}
