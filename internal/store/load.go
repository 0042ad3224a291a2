package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/release"
)

// Load reads a bundle's record in one request. What is missing or damaged is left out, to be rebuilt. A record of a
// newer format is an error, and is never overwritten.
func (s *Store) Load(ctx context.Context, bundle string) (*Record, error) {
	list, err := s.secrets.List(ctx, of(bundle))
	if err != nil {
		return nil, fmt.Errorf("reading the bundle's state: %w", err)
	}
	return open(ctx, bundle, byName(list.Items))
}

func open(ctx context.Context, bundle string, secrets map[string]*corev1.Secret) (*Record, error) {
	r := NewRecord(bundle)
	for name := range secrets {
		r.secrets[name] = "" // Not to be relied on until it has been read whole.
	}
	head := secrets[headName(bundle)]
	if head == nil {
		return r, nil
	}
	if err := checkFormat(head); err != nil {
		return nil, err
	}
	r.secrets[head.Name], r.head.version = head.UID, head.ResourceVersion
	stored, parts, err := readState(head, secrets)
	if err != nil {
		log.FromContext(ctx).Error(err, "The stored state is unreadable and will be rebuilt")
		return r, nil
	}
	r.trust(parts, secrets)
	r.Found, r.State = true, stored.State
	for _, entry := range stored.Inventory {
		r.Inventory[entry.ID] = entry
	}
	r.Current = r.readRelease(ctx, stored.Current, secrets)
	if r.Current == nil && stored.Current.Parts > 0 {
		// With no render to compare with, a source that has turned empty would pass for a removal.
		r.Unproven = true
	}
	r.Previous = r.readRelease(ctx, stored.Previous, secrets)
	r.Pending = r.readRelease(ctx, stored.Pending, secrets)
	return r, nil
}

func checkFormat(secret *corev1.Secret) error {
	if version, _ := strconv.Atoi(string(secret.Data[formatKey])); version > formatVersion {
		return fault.Blockedf(v1alpha1.ReasonStateUnreadable,
			"Secret %s/%s has state format %d, and this operator reads up to %d: run the newer operator again",
			secret.Namespace, secret.Name, version, formatVersion)
	}
	return nil
}

func readState(head *corev1.Secret, secrets map[string]*corev1.Secret) (stored storedState, parts blobRef, err error) {
	packed := head.Data[stateKey]
	if pointer := head.Data[statePartsKey]; pointer != nil {
		if err = json.Unmarshal(pointer, &parts); err != nil {
			return stored, parts, err
		}
		if packed, err = parts.read(head.Labels[ownerLabel], secrets); err != nil {
			return stored, parts, err
		}
	}
	stored, err = unpack[storedState](packed)
	return stored, parts, err
}

func (r *Record) readRelease(ctx context.Context, ref blobRef, secrets map[string]*corev1.Secret) *release.Release {
	if ref.Parts == 0 {
		return nil
	}
	var read *release.Release
	packed, err := ref.read(r.Bundle, secrets)
	if err == nil {
		read, err = unpackRelease(packed, r.Current)
	}
	if err != nil {
		log.FromContext(ctx).Error(err, "A stored release is unreadable and is dropped", "digest", ref.Digest)
		return nil
	}
	r.trust(ref, secrets)
	r.blobs[read] = ref
	return read
}

func (r *Record) trust(ref blobRef, secrets map[string]*corev1.Secret) {
	for _, name := range ref.names(r.Bundle) {
		r.secrets[name] = secrets[name].UID
	}
}
