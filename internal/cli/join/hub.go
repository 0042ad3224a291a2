package join

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/model/digest"
)

// What a cluster's Secret notes, so that it can join again and leave.
const (
	idAnnotation      = "platformbundle.io/cluster-id"
	accountAnnotation = "platformbundle.io/member-account"
	contextAnnotation = "platformbundle.io/member-context"
	serverAnnotation  = "platformbundle.io/member-server"
)

const accountPrefix = "platformbundle-hub-"

// accountPattern keeps a Secret on the hub from directing the user's rights at any other object of a member.
var accountPattern = regexp.MustCompile("^" + accountPrefix + "[0-9a-f]{10}$")

// Whether the hub may reach loopback is for its own flag to say.
var anyAddress = inventory.Options{AllowLoopback: true}

// Hub is one namespace of a hub, with the clusters that it lists.
type Hub struct {
	client    client.Client
	namespace string
	clusters  []inventory.Cluster
	// secrets are those that list a cluster, by their origin.
	secrets map[string]*corev1.Secret
}

// OpenHub reads the clusters of a namespace, which need not exist.
func OpenHub(ctx context.Context, config *rest.Config, namespace string) (*Hub, error) {
	c, err := newClient(config)
	if err != nil {
		return nil, err
	}
	h := &Hub{client: c, namespace: namespace, secrets: map[string]*corev1.Secret{}}
	var secrets corev1.SecretList
	err = c.List(ctx, &secrets, client.InNamespace(namespace), client.HasLabels{v1alpha1.ClusterLabel})
	if err != nil {
		return nil, err
	}
	for i, secret := range secrets.Items {
		h.secrets["Secret "+namespace+"/"+secret.Name] = &secrets.Items[i]
	}
	h.clusters, err = inventory.List(ctx, c, namespace, anyAddress)
	return h, err
}

// listing returns the cluster of a name, if there is one, and the Secret that lists it, if one does.
func (h *Hub) listing(name string) (*inventory.Cluster, *corev1.Secret) {
	i := slices.IndexFunc(h.clusters, func(c inventory.Cluster) bool { return c.Name == name })
	if i < 0 {
		return nil, nil
	}
	return &h.clusters[i], h.secrets[h.clusters[i].Origin]
}

// accountOf names the ServiceAccount of a listing. It differs by hub, so that no hub's leaving affects another.
func accountOf(home *corev1.Namespace, name string, secret *corev1.Secret) string {
	if secret != nil && accountPattern.MatchString(secret.Annotations[accountAnnotation]) {
		return secret.Annotations[accountAnnotation]
	}
	return accountPrefix + digest.Short([]byte(string(home.UID) + "/" + name))[:10]
}

func (h *Hub) fleets(ctx context.Context) ([]v1alpha1.PlatformFleet, error) {
	var list v1alpha1.PlatformFleetList
	err := h.client.List(ctx, &list)
	if meta.IsNoMatchError(err) {
		return nil, errors.New(
			"the cluster has no PlatformFleet API: upgrade its operator, or name the hub with --context")
	}
	return list.Items, err
}

// records returns the PlatformFleetMembers of the namespace's clusters, by cluster.
func (h *Hub) records(
	ctx context.Context, fleets []v1alpha1.PlatformFleet,
) (map[string][]v1alpha1.PlatformFleetMember, error) {
	var list v1alpha1.PlatformFleetMemberList
	if err := h.client.List(ctx, &list); err != nil {
		return nil, err
	}
	here := map[string]bool{}
	for _, fleet := range fleets {
		here[fleet.Name] = fleet.Spec.Clusters.Namespace == h.namespace
	}
	records := map[string][]v1alpha1.PlatformFleetMember{}
	for _, record := range list.Items {
		if here[record.Spec.Fleet] {
			records[record.Spec.Cluster] = append(records[record.Spec.Cluster], record)
		}
	}
	return records, nil
}

// identities tells which cluster each name stands for, where that can be learnt without dialling all of them: from the
// Secret's note, from the fleets' records, or from a server that has the address or the CA of like.
func (h *Hub) identities(
	ctx context.Context, records map[string][]v1alpha1.PlatformFleetMember, like *rest.Config,
) map[string]types.UID {
	ids := map[string]types.UID{}
	for _, cluster := range h.clusters {
		ids[cluster.Name] = ""
		for _, record := range records[cluster.Name] {
			ids[cluster.Name] = cmp.Or(ids[cluster.Name], record.Status.ClusterID)
		}
		if id := noteOf(h.secrets[cluster.Origin], idAnnotation); id != "" {
			ids[cluster.Name] = types.UID(id)
		} else if cluster.Access != nil && resembles(cluster.Access.Config(), like) {
			if id, err := ask(ctx, cluster.Access); err == nil {
				ids[cluster.Name] = id
			}
		}
	}
	return ids
}

func noteOf(secret *corev1.Secret, annotation string) string {
	if secret == nil {
		return ""
	}
	return secret.Annotations[annotation]
}

func resembles(a, b *rest.Config) bool {
	return a.Host == b.Host || bytes.Equal(bytes.TrimSpace(a.CAData), bytes.TrimSpace(b.CAData))
}

func ask(ctx context.Context, access *inventory.Access) (types.UID, error) {
	config := member.Config(access, member.Options{AllowLoopback: true})
	config.Timeout = 5 * time.Second
	m, err := connect(ctx, config)
	if err != nil {
		return "", err
	}
	return m.id, nil
}

// secretFor returns the Secret that is to list a name: the one that does, or a new one.
func (h *Hub) secretFor(ctx context.Context, name string) (*corev1.Secret, error) {
	switch cluster, secret := h.listing(name); {
	case secret != nil:
		return secret, nil
	case cluster != nil:
		return nil, fmt.Errorf("the name %s is taken by %s: choose another", name, cluster.Origin)
	}
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: name}}
	err := h.client.Get(ctx, client.ObjectKeyFromObject(secret), &corev1.Secret{})
	if err == nil {
		return nil, fmt.Errorf("the hub's Secret %s/%s lists no cluster: choose another name, or delete it",
			h.namespace, name)
	}
	return secret, client.IgnoreNotFound(err)
}
