package content

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// Copy is a Secret or a ConfigMap that each member gets.
type Copy struct {
	Kind string `json:"kind"`
	// Namespace is the one in the member.
	Namespace string            `json:"namespace"`
	Name      string            `json:"name"`
	Type      corev1.SecretType `json:"type,omitempty"`
	Data      map[string][]byte `json:"data,omitempty"`
	// Binary lists the keys of Data that a ConfigMap has in binaryData.
	Binary []string `json:"binary,omitempty"`
	// Salt keeps whoever sees a digest of the copy from trying guesses at its data. Only those who may read the
	// original know it.
	Salt types.UID `json:"salt,omitempty"`
}

// ID identifies the copy in a member.
func (c Copy) ID() manifest.ID {
	return manifest.ID{Kind: c.Kind, Namespace: c.Namespace, Name: c.Name}
}

// Object returns the Secret or ConfigMap to write, with no labels or annotations.
func (c Copy) Object() client.Object {
	kind := metav1.TypeMeta{APIVersion: "v1", Kind: c.Kind}
	meta := metav1.ObjectMeta{Namespace: c.Namespace, Name: c.Name}
	if c.ID().Is(manifest.Secret) {
		return &corev1.Secret{TypeMeta: kind, ObjectMeta: meta, Type: c.Type, Data: maps.Clone(c.Data)}
	}
	object := &corev1.ConfigMap{
		TypeMeta: kind, ObjectMeta: meta, Data: map[string]string{}, BinaryData: map[string][]byte{},
	}
	for key, value := range c.Data {
		if slices.Contains(c.Binary, key) {
			object.BinaryData[key] = value
		} else {
			object.Data[key] = string(value)
		}
	}
	return object
}

func (c Copy) equal(other Copy) bool {
	return c.ID() == other.ID() && c.Type == other.Type && maps.EqualFunc(c.Data, other.Data, bytes.Equal)
}

// Ends returns what a fleet's copy is called on the hub, and in a member.
func Ends(spec *v1alpha1.PlatformFleetSpec, wanted v1alpha1.FleetCopy) (from, to manifest.ID) {
	from = manifest.ID{Kind: wanted.Kind, Namespace: spec.Clusters.Namespace, Name: wanted.Name}
	to = from
	to.Namespace = cmp.Or(wanted.ToNamespace, from.Namespace)
	return from, to
}

// BuildsFrom reports whether a cluster's bundle takes manifests, values or vars from a copy.
func (c *Content) BuildsFrom(copied Copy, clusterLabels map[string]string) bool {
	spec, err := c.For("", clusterLabels)
	if err != nil {
		return false
	}
	var read []manifest.ID
	for _, ref := range spec.VarsFrom {
		read = append(read, manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
	}
	for _, component := range components(spec) {
		if ref := component.Source.ConfigMap; ref != nil {
			read = append(read, manifest.NewID(manifest.ConfigMap, ref.Namespace, ref.Name))
		}
		for _, ref := range component.ValuesFrom {
			read = append(read, manifest.ID{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name})
		}
	}
	return slices.Contains(read, copied.ID())
}

// readCopies returns the copies in an order of their own, so that moving one in the list is no revision.
func (in Inputs) readCopies(ctx context.Context) (copies []Copy, faults []*fault.Fault) {
	for i, wanted := range in.Fleet.Spec.Copy {
		from, to := Ends(&in.Fleet.Spec, wanted)
		read, err := in.read(ctx, from)
		if apierrors.IsNotFound(err) {
			err = fault.Blockedf(v1alpha1.ReasonReferenceMissing,
				"%s does not exist on the hub: create it, or correct its name", from)
		}
		if err != nil {
			faults = append(faults, fault.From(err).At(fmt.Sprintf("spec.copy[%d]", i)))
			continue
		}
		read.Namespace = to.Namespace
		// An original that is made again with the same data is no change.
		if same := slices.IndexFunc(in.Previous.Copies, read.equal); same >= 0 {
			read.Salt = in.Previous.Copies[same].Salt
		}
		copies = append(copies, read)
	}
	slices.SortFunc(copies, func(a, b Copy) int { return a.ID().Compare(b.ID()) })
	return copies, faults
}

// read returns a Secret or ConfigMap of the hub, unless it is one that may not leave it.
func (in Inputs) read(ctx context.Context, id manifest.ID) (Copy, error) {
	if store.Reserved(in.OperatorNamespace, id) {
		return Copy{}, invalidf("%s is part of the operator's state, which stays on the hub: name another", id)
	}
	read := Copy{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
	key := client.ObjectKey{Namespace: id.Namespace, Name: id.Name}
	if id.Is(manifest.ConfigMap) {
		var object corev1.ConfigMap
		if err := in.Reader.Get(ctx, key, &object); err != nil {
			return Copy{}, fmt.Errorf("reading %s: %w", id, err)
		}
		read.Salt, read.Binary, read.Data = object.UID, slices.Sorted(maps.Keys(object.BinaryData)), map[string][]byte{}
		maps.Copy(read.Data, object.BinaryData)
		for name, text := range object.Data {
			read.Data[name] = []byte(text)
		}
		return read, nil
	}
	var object corev1.Secret
	if err := in.Reader.Get(ctx, key, &object); err != nil {
		return Copy{}, fmt.Errorf("reading %s: %w", id, err)
	}
	if opensCluster(&object) {
		return Copy{}, invalidf("%s holds the credentials of a cluster, which stay on the hub: name another", id)
	}
	read.Salt, read.Type, read.Data = object.UID, object.Type, object.Data
	return read, nil
}

// opensCluster reports whether a Secret is a member's kubeconfig, one of Cluster API's kubeconfigs and CAs, or a token
// of the hub itself.
func opensCluster(secret *corev1.Secret) bool {
	_, listsMember := secret.Labels[v1alpha1.ClusterLabel]
	ofClusterAPI := secret.Type == "cluster.x-k8s.io/secret" ||
		strings.HasSuffix(secret.Name, "-kubeconfig") && secret.Data["value"] != nil
	return listsMember || ofClusterAPI || secret.Type == corev1.SecretTypeServiceAccountToken
}
