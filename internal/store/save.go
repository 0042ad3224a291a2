package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/release"
)

// ErrStale means that the stored record is no longer the one that was loaded. The caller must load it again.
var ErrStale = errors.New("the stored state has changed")

// Save stores a record. The write of the head is the commit: parts are created before it and deleted after it, so a
// crash leaves the old record or the new one, and at worst spare parts that the next Save deletes.
func (s *Store) Save(ctx context.Context, r *Record) error {
	r.saved = nil // A save that fails may have taken effect.
	if err := s.save(ctx, r); err != nil {
		return s.unwritable("state", err)
	}
	r.MarkSaved()
	return nil
}

func (s *Store) save(ctx context.Context, r *Record) error {
	releases := []*release.Release{r.Current, r.Previous, r.Pending}
	maps.DeleteFunc(r.blobs, func(stored *release.Release, _ blobRef) bool {
		return !slices.Contains(releases, stored)
	})
	needed := []string{headName(r.Bundle)}
	for _, stored := range releases {
		if stored == nil {
			continue
		}
		if err := s.saveRelease(ctx, r, stored); err != nil {
			return err
		}
		needed = append(needed, r.blobs[stored].names(r.Bundle)...)
	}
	parts, err := s.saveState(ctx, r)
	if err != nil {
		return err
	}
	return s.sweep(ctx, r, append(needed, parts.names(r.Bundle)...))
}

func (s *Store) saveRelease(ctx context.Context, r *Record, stored *release.Release) error {
	ref, known := r.blobs[stored]
	if known && !slices.ContainsFunc(ref.names(r.Bundle), func(name string) bool { return r.secrets[name] == "" }) {
		return nil
	}
	packed, err := packRelease(stored)
	if err != nil {
		return err
	}
	r.blobs[stored] = refTo(packed)
	return s.saveParts(ctx, r, contentRelease, packed)
}

func (s *Store) saveState(ctx context.Context, r *Record) (blobRef, error) {
	packed, err := packState(r)
	if err != nil {
		return blobRef{}, err
	}
	data := map[string][]byte{formatKey: []byte(strconv.Itoa(formatVersion))}
	var parts blobRef
	if len(packed) <= partSize {
		data[stateKey] = packed
	} else {
		parts = refTo(packed)
		if data[statePartsKey], err = json.Marshal(parts); err != nil {
			return parts, err
		}
		if err := s.saveParts(ctx, r, contentState, packed); err != nil {
			return parts, err
		}
	}
	return parts, s.saveHead(ctx, r, newSecret(headName(r.Bundle), r.Bundle, contentState, data))
}

func (s *Store) saveParts(ctx context.Context, r *Record, content string, packed []byte) error {
	for i, name := range refTo(packed).names(r.Bundle) {
		if r.secrets[name] != "" {
			continue
		}
		part := newSecret(name, r.Bundle, content,
			map[string][]byte{partKey: packed[i*partSize : min((i+1)*partSize, len(packed))]})
		r.secrets[name] = "" // It may come to exist even if the answer is lost.
		saved, err := s.create(ctx, part)
		if apierrors.IsAlreadyExists(err) {
			saved, err = s.secrets.Update(ctx, part, metav1.UpdateOptions{FieldManager: v1alpha1.FieldManager})
		}
		if err != nil {
			return err
		}
		r.secrets[name] = saved.UID
	}
	return nil
}

func (s *Store) saveHead(ctx context.Context, r *Record, head *corev1.Secret) error {
	r.head.Lock()
	defer r.head.Unlock()
	head.ResourceVersion = r.head.version
	sent := time.Now()
	saved, err := s.put(ctx, head)
	if err != nil {
		r.head.confirmed = time.Time{}
		return err
	}
	r.secrets[head.Name], r.head.version, r.head.confirmed = saved.UID, saved.ResourceVersion, sent
	return nil
}

// put replaces the given version of a Secret or, if there is none, creates it.
func (s *Store) put(ctx context.Context, secret *corev1.Secret) (saved *corev1.Secret, err error) {
	if secret.ResourceVersion != "" {
		saved, err = s.secrets.Update(ctx, secret, metav1.UpdateOptions{FieldManager: v1alpha1.FieldManager})
	}
	if secret.ResourceVersion == "" || apierrors.IsNotFound(err) {
		secret.ResourceVersion = ""
		saved, err = s.create(ctx, secret)
	}
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
		return nil, ErrStale
	}
	return saved, err
}

// unwritable tells a store that refuses us, which a person must fix, from one that is out of reach.
func (s *Store) unwritable(what string, err error) error {
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		return fault.Blockedf(v1alpha1.ReasonStateUnwritable,
			"saving the bundle's %s: %v; let the operator write Secrets in namespace %s", what, err, s.namespace)
	}
	return fmt.Errorf("saving the bundle's %s in namespace %s: %w", what, s.namespace, err)
}

// create also creates the namespace, if it is missing.
func (s *Store) create(ctx context.Context, secret *corev1.Secret) (*corev1.Secret, error) {
	options := metav1.CreateOptions{FieldManager: v1alpha1.FieldManager}
	saved, err := s.secrets.Create(ctx, secret, options)
	if !apierrors.IsNotFound(err) {
		return saved, err
	}
	if err := s.EnsureNamespace(ctx); err != nil {
		return nil, err
	}
	return s.secrets.Create(ctx, secret, options)
}

func (s *Store) sweep(ctx context.Context, r *Record, needed []string) error {
	for name := range r.secrets {
		if slices.Contains(needed, name) {
			continue
		}
		err := s.secrets.Delete(ctx, name, metav1.DeleteOptions{})
		if client.IgnoreNotFound(err) != nil {
			r.secrets[name] = "" // It may be gone even so.
			return err
		}
		delete(r.secrets, name)
	}
	return nil
}
