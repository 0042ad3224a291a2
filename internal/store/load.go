package store

import (
	"context"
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
	l, err := s.list(ctx, bundle)
	if err != nil {
		return nil, err
	}
	return open(ctx, bundle, l.secrets)
}

func (s *Store) list(ctx context.Context, bundle string) (listing, error) {
	list, err := s.secrets.List(ctx, of(bundle))
	if err != nil {
		return listing{}, fmt.Errorf("reading the bundle's state: %w", err)
	}
	return listing{bundle, byName(list.Items)}, nil
}

func open(ctx context.Context, bundle string, secrets map[string]*corev1.Secret) (*Record, error) {
	r, l := NewRecord(bundle), listing{bundle, secrets}
	for name := range secrets {
		r.secrets[name] = "" // Not to be relied on until it has been read whole.
	}
	head := secrets[headName(bundle)]
	if head == nil {
		return r, nil
	}
	if err := checkFormat(head, formatVersion); err != nil {
		return nil, err
	}
	r.secrets[head.Name], r.head.version = head.UID, head.ResourceVersion
	stored, at, err := l.readState(head)
	if err != nil {
		log.FromContext(ctx).Error(err, "The stored state is unreadable and will be rebuilt")
		return r, nil
	}
	r.trust(at, l)
	r.Found, r.State = true, stored.State
	for _, entry := range stored.Inventory {
		r.Inventory[entry.ID] = entry
	}
	r.Current = r.readRelease(ctx, stored.Current, l)
	if r.Current == nil && stored.Current.Parts > 0 {
		// With no render to compare with, a source that has turned empty would pass for a removal.
		r.Unproven = true
	}
	r.Previous = r.readRelease(ctx, stored.Previous, l)
	r.Pending = r.readRelease(ctx, stored.Pending, l)
	for _, success := range stored.Successes {
		if err := r.readSuccess(l, success); err != nil {
			log.FromContext(ctx).Error(err, "A stored revision is unreadable and is dropped",
				"revision", success.Revision)
		}
	}
	return r, nil
}

func checkFormat(secret *corev1.Secret, newest int) error {
	if version, _ := strconv.Atoi(string(secret.Data[formatKey])); version > newest {
		return fault.Blockedf(v1alpha1.ReasonStateUnreadable,
			"Secret %s/%s has state format %d, and this operator reads up to %d: run the newer operator again",
			secret.Namespace, secret.Name, version, newest)
	}
	return nil
}

func (r *Record) readRelease(ctx context.Context, ref blobRef, l listing) *release.Release {
	if ref.Parts == 0 {
		return nil
	}
	stored, at, err := l.readRelease(ref, r.Current)
	if err != nil {
		log.FromContext(ctx).Error(err, "A stored release is unreadable and is dropped", "digest", ref.Digest)
		return nil
	}
	r.trust(at, l)
	r.locations[stored] = at
	return stored
}

func (r *Record) trust(at location, l listing) {
	for _, name := range at.names(r.Bundle) {
		r.secrets[name] = l.secrets[name].UID
	}
}
