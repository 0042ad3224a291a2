package store

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	namePrefix = "platformbundle."
	secretType = "platformbundle.io/state"
	// ownerLabel names the bundle. It is not the bundle label, since these Secrets are no managed objects.
	ownerLabel = "platformbundle.io/state-of"
	// contentLabel lets the states be listed without the releases, which are far larger.
	contentLabel   = "platformbundle.io/state"
	contentState   = "ledger"
	contentRelease = "release"

	formatKey     = "format"
	stateKey      = "ledger"
	statePartsKey = "ledger-parts"
	partKey       = "part"

	// partSize leaves room under the 1 MiB limit of a Secret.
	partSize = 900 << 10
)

var errDamaged = errors.New("a part is missing or damaged")

// blobRef names a packed document that is split over Secrets. They are named for their content, so writing one never
// disturbs what the head points at.
type blobRef struct {
	Digest string `json:"digest"`
	Parts  int    `json:"parts"`
}

func refTo(packed []byte) blobRef {
	return blobRef{Digest: digest.Short(packed), Parts: (len(packed) + partSize - 1) / partSize}
}

func (b blobRef) names(bundle string) []string {
	var names []string
	for i := range b.Parts {
		names = append(names, fmt.Sprintf("%s%s.%s-%d", namePrefix, bundle, b.Digest, i))
	}
	return names
}

// partOf returns the data of one of the Secrets that hold a packed document.
func partOf(packed []byte, index int) map[string][]byte {
	return map[string][]byte{partKey: packed[index*partSize : min((index+1)*partSize, len(packed))]}
}

// location is where a document is stored, with the pieces that it names.
type location struct {
	root   blobRef
	pieces []blobRef
}

func (at location) names(bundle string) []string {
	names := at.root.names(bundle)
	for _, piece := range at.pieces {
		names = append(names, piece.names(bundle)...)
	}
	return names
}

// blobSet holds packed documents that are to be stored.
type blobSet map[blobRef][]byte

func (b blobSet) add(packed []byte) blobRef {
	ref := refTo(packed)
	b[ref] = packed
	return ref
}

// listing holds, by name, Secrets that were read at one moment, and among them a bundle's.
type listing struct {
	bundle  string
	secrets map[string]*corev1.Secret
}

func (l listing) packed(ref blobRef) ([]byte, error) {
	var packed bytes.Buffer
	for _, name := range ref.names(l.bundle) {
		if secret := l.secrets[name]; secret != nil {
			packed.Write(secret.Data[partKey])
		}
	}
	if refTo(packed.Bytes()) != ref {
		return nil, errDamaged
	}
	return packed.Bytes(), nil
}

func headName(bundle string) string { return namePrefix + bundle + ".state" }

// newSecret sets no owner reference: state must outlive a bundle that is restored from a backup with a new UID.
func newSecret(name, bundle, content string, data map[string][]byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{ownerLabel: bundle, contentLabel: content}},
		Type:       secretType,
		Data:       data,
	}
}

func byName(secrets []corev1.Secret) map[string]*corev1.Secret {
	named := make(map[string]*corev1.Secret, len(secrets))
	for i := range secrets {
		named[secrets[i].Name] = &secrets[i]
	}
	return named
}

// Reserved reports whether an object is, or could become, part of the operator's state. No bundle may read or write it.
func (s *Store) Reserved(id manifest.ID) bool { return Reserved(s.namespace, id) }

// Reserved is Store.Reserved for the state in a namespace.
func Reserved(namespace string, id manifest.ID) bool {
	return id.Is(manifest.Secret) && id.Namespace == namespace && strings.HasPrefix(id.Name, namePrefix)
}
