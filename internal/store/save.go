package store

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
)

// ErrStale means that the stored record is no longer the one that was loaded. The caller must load it again.
var ErrStale = errors.New("the stored state has changed")

// replacesAnnotation is never read.
const replacesAnnotation = "platformbundle.io/replaces"

// Save stores a record. The write of the head is the commit: parts are created before it and deleted after it, so a
// crash leaves the old record or the new one, and at worst spare parts that the next Save deletes.
func (s *Store) Save(ctx context.Context, r *Record) error {
	r.saved = nil // A save that fails may have taken effect.
	if err := s.save(ctx, r); err != nil {
		return s.unwritable("the bundle's state", err)
	}
	r.freeRenders()
	r.MarkSaved()
	return nil
}

func (s *Store) save(ctx context.Context, r *Record) error {
	if err := s.saveReleases(ctx, r); err != nil {
		return err
	}
	r.locateSuccesses()
	needed, err := s.saveState(ctx, r)
	if err != nil {
		return err
	}
	for _, held := range r.held() {
		needed.Insert(r.locations[held].names(r.Bundle)...)
	}
	for _, success := range r.Successes {
		needed.Insert(success.at.names(r.Bundle)...)
	}
	return s.sweep(ctx, r, needed)
}

func (s *Store) saveReleases(ctx context.Context, r *Record) (err error) {
	held, blobs := r.held(), blobSet{}
	releases := sets.New(held[:]...)
	for _, success := range r.Successes {
		releases.Insert(success.Release)
	}
	for stored := range releases.Delete(nil) {
		if r.has(r.locations[stored]) {
			continue
		}
		if r.locations[stored], err = packRelease(stored, blobs); err != nil {
			return err
		}
	}
	return s.saveBlobs(ctx, r, contentRelease, blobs)
}

// saveState returns the names of the Secrets that hold the state.
func (s *Store) saveState(ctx context.Context, r *Record) (sets.Set[string], error) {
	blobs := blobSet{}
	packed, err := packState(r, blobs)
	if err != nil {
		return nil, err
	}
	data := map[string][]byte{formatKey: []byte(strconv.Itoa(formatVersion))}
	if len(packed) <= partSize {
		data[stateKey] = packed
	} else if data[statePartsKey], err = json.Marshal(blobs.add(packed)); err != nil {
		return nil, err
	}
	if err := s.saveBlobs(ctx, r, contentState, blobs); err != nil {
		return nil, err
	}
	names := sets.New(headName(r.Bundle))
	for ref := range blobs {
		names.Insert(ref.names(r.Bundle)...)
	}
	return names, s.saveHead(ctx, r, newSecret(headName(r.Bundle), r.Bundle, contentState, data))
}

// saveBlobs writes the parts that are not stored yet.
func (s *Store) saveBlobs(ctx context.Context, r *Record, content string, blobs blobSet) error {
	var parts []*corev1.Secret
	for ref, packed := range blobs {
		for i, name := range ref.names(r.Bundle) {
			if r.secrets[name] == "" {
				parts = append(parts, newSecret(name, r.Bundle, content, partOf(packed, i)))
			}
		}
	}
	uids, errs := make([]types.UID, len(parts)), make([]error, len(parts))
	kube.Concurrently(parts, func(i int, part *corev1.Secret) { uids[i], errs[i] = s.overwrite(ctx, part) })
	for i, part := range parts {
		r.secrets[part.Name] = uids[i] // It may have come to exist even if the answer is lost.
	}
	return cmp.Or(errs...)
}

func (s *Store) overwrite(ctx context.Context, part *corev1.Secret) (types.UID, error) {
	saved, err := s.create(ctx, part)
	if apierrors.IsAlreadyExists(err) {
		saved, err = s.secrets.Update(ctx, part, metav1.UpdateOptions{FieldManager: v1alpha1.FieldManager})
	}
	if err != nil {
		return "", err
	}
	return saved.UID, nil
}

func (s *Store) saveHead(ctx context.Context, r *Record, head *corev1.Secret) error {
	r.head.Lock()
	defer r.head.Unlock()
	head.ResourceVersion = r.head.version
	if r.HasSpareSecrets() {
		// They may be those of a predecessor whose commit is on its way. A write that changed nothing would let it land.
		head.Annotations = map[string]string{replacesAnnotation: r.head.version}
	}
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
			"saving %s: %v; let the operator write Secrets in namespace %s", what, err, s.namespace)
	}
	return fmt.Errorf("saving %s in namespace %s: %w", what, s.namespace, err)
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

func (s *Store) sweep(ctx context.Context, r *Record, needed sets.Set[string]) error {
	spare := sets.KeySet(r.secrets).Difference(needed).UnsortedList()
	errs := make([]error, len(spare))
	kube.Concurrently(spare, func(i int, name string) {
		errs[i] = client.IgnoreNotFound(s.secrets.Delete(ctx, name, metav1.DeleteOptions{}))
	})
	for i, name := range spare {
		if errs[i] == nil {
			delete(r.secrets, name)
		} else {
			r.secrets[name] = "" // It may be gone even so.
		}
	}
	return cmp.Or(errs...)
}
