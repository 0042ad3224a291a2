package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/operator"
)

// Request asks for a cluster to be listed.
type Request struct {
	Name string
	// Labels are laid over those that it has.
	Labels map[string]string
	// Context is the user's name for the cluster, and Member their own way to it.
	Context string
	Member  *rest.Config
	// Server is the hub's way to it. The default is the last one that was given, or else the user's.
	Server string
	// Needs are granted besides those of the fleets that select it.
	Needs Needs
}

// Joined is how a cluster is listed.
type Joined struct {
	// Again is set if it was listed before.
	Again bool
	// Account is the hub's ServiceAccount there, as NAMESPACE/NAME.
	Account string
	Server  string
	// Fleets select it.
	Fleets []string
	Needs  Needs
}

// Join lists a cluster, or brings its listing and the hub's rights up to date. It makes every check before its first
// write, and writes the hub's Secret last.
func (h *Hub) Join(ctx context.Context, r Request) (*Joined, error) {
	fleets, err := h.fleets(ctx)
	if err != nil {
		return nil, err
	}
	secret, err := h.secretFor(ctx, r.Name)
	if err != nil {
		return nil, err
	}
	r.Server = cmp.Or(r.Server, secret.Annotations[serverAnnotation])
	way, err := r.hubsWay()
	if err != nil {
		return nil, r.inMember(err)
	}
	m, err := connect(ctx, r.Member)
	if err != nil {
		return nil, r.inMember(err)
	}
	records, err := h.records(ctx, fleets)
	if err != nil {
		return nil, err
	}
	ids := h.identities(ctx, records, way)
	old := &rest.Config{}
	if listed, _ := h.listing(r.Name); listed != nil && listed.Access != nil {
		old = listed.Access.Config()
	}
	if err := r.checkIdentity(m.id, ids, old.Host == way.Host); err != nil {
		return nil, err
	}
	found, err := m.inspect(ctx)
	if err != nil {
		return nil, r.inMember(err)
	}
	set := labels.Merge(labels.Merge(secret.Labels, r.Labels), labels.Set{v1alpha1.ClusterLabel: r.Name})
	fleets = selecting(fleets, h.namespace, set)
	joined := &Joined{Again: secret.UID != "", Server: way.Host, Needs: r.Needs.with(fleets, records[r.Name], found)}
	for _, fleet := range fleets {
		joined.Fleets = append(joined.Fleets, fleet.Name)
	}

	home, err := ensureNamespace(ctx, h.client, h.namespace)
	if err != nil {
		return nil, err
	}
	account := accountOf(home, r.Name, secret)
	joined.Account = operator.Namespace + "/" + account
	if err := m.grant(ctx, account, joined.Needs.rules()); err != nil {
		return nil, r.inMember(err)
	}
	if ids[r.Name] != m.id {
		old.BearerToken = "" // It is another cluster's, and is not shown to this one.
	}
	if way.BearerToken, err = m.token(ctx, account, old.BearerToken); err != nil {
		return nil, r.inMember(err)
	}
	notes := map[string]string{idAnnotation: string(m.id), accountAnnotation: account, contextAnnotation: r.Context}
	if r.Server != "" {
		notes[serverAnnotation] = r.Server
	}
	_, err = controllerutil.CreateOrUpdate(ctx, h.client, secret, func() (err error) {
		secret.Labels, secret.Annotations = labels.Merge(secret.Labels, set), labels.Merge(secret.Annotations, notes)
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[v1alpha1.KubeconfigKey], err = kubeconfig(r.Name, way)
		return err
	})
	return joined, err
}

func (r Request) inMember(err error) error { return fmt.Errorf("context %s: %w", r.Context, err) }

// hubsWay returns the server and the CA for the hub, if the hub will accept them.
func (r Request) hubsWay() (*rest.Config, error) {
	own := rest.CopyConfig(r.Member)
	if err := rest.LoadTLSFiles(own); err != nil {
		return nil, err
	}
	if own.Insecure || len(own.CAData) == 0 {
		return nil, errors.New("it has no CA by which the hub could verify the server: " +
			"add one with `kubectl config set-cluster CLUSTER --certificate-authority=FILE`")
	}
	way := &rest.Config{
		Host: cmp.Or(r.Server, own.Host), BearerToken: "to-come",
		TLSClientConfig: rest.TLSClientConfig{CAData: own.CAData, ServerName: own.ServerName},
	}
	file, err := kubeconfig(r.Name, way)
	if err == nil {
		_, err = inventory.ParseKubeconfig(file, anyAddress)
	}
	return way, err
}

// checkIdentity refuses to list a cluster twice, and to give a listed name, with its labels, to another cluster. One
// that was rebuilt at the same address keeps its name.
func (r Request) checkIdentity(id types.UID, listed map[string]types.UID, sameAddress bool) error {
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		if listed[name] == id && name != r.Name {
			return fmt.Errorf("the cluster of context %s is already listed as %s: join it under that name, "+
				"or run `kubectl bundle leave %[2]s` first", r.Context, name)
		}
	}
	if known, taken := listed[r.Name]; taken && known != id && !sameAddress {
		return fmt.Errorf("the name %s is that of another cluster than context %s: choose another name, "+
			"or run `kubectl bundle leave %[1]s` first", r.Name, r.Context)
	}
	return nil
}

func kubeconfig(name string, way *rest.Config) ([]byte, error) {
	return clientcmd.Write(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: way.Host, CertificateAuthorityData: way.CAData, TLSServerName: way.ServerName},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: way.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}
