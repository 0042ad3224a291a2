package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/model/pki"
)

const (
	caSecretSuffix     = ".ca"
	contentAuthorities = "authorities"
	authoritiesKey     = "authorities.json"
	accountKey         = "account"
)

// CASecret holds a bundle's CAs. It outlives the rest of the bundle's state.
type CASecret struct {
	// Authorities holds the bundle's own under "", and any other under the namespace/name of its Secret.
	Authorities map[string]*pki.Authority
	// Account is the user for whom they were last used, and empty for the operator.
	Account string

	bundle string
	// stored is the Secret as it was last read or written, or nil.
	stored *corev1.Secret
}

// CASecretName returns the name of the Secret that holds a bundle's CAs.
func CASecretName(bundle string) string { return namePrefix + bundle + caSecretSuffix }

// LoadCASecret returns an empty CA Secret where there is none, or a damaged one.
func (s *Store) LoadCASecret(ctx context.Context, bundle string) (*CASecret, error) {
	caSecret := &CASecret{bundle: bundle, Authorities: map[string]*pki.Authority{}}
	secret, err := s.secrets.Get(ctx, CASecretName(bundle), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return caSecret, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the bundle's CA: %w", err)
	}
	if err := checkFormat(secret, caFormatVersion); err != nil {
		return nil, err
	}
	caSecret.stored, caSecret.Account = secret, string(secret.Data[accountKey])
	var stored map[string]*pki.Authority
	if json.Unmarshal(secret.Data[authoritiesKey], &stored) != nil {
		// The error might quote a key.
		log.FromContext(ctx).Info("The stored CA is unreadable, and counts as lost")
		return caSecret, nil //nolint:nilerr // A damaged CA is rotated away from, as a lost one is.
	}
	maps.Copy(caSecret.Authorities, stored)
	maps.DeleteFunc(caSecret.Authorities, func(_ string, a *pki.Authority) bool { return !a.Whole() })
	return caSecret, nil
}

// Lose notes which Secrets are gone. If this one is, the next SaveCASecret writes it again.
func (c *CASecret) Lose(gone func(types.UID) bool) {
	if c.stored != nil && gone(c.stored.UID) {
		c.stored = nil
	}
}

// SaveCASecret writes a CA Secret that has changed.
func (s *Store) SaveCASecret(ctx context.Context, c *CASecret) error {
	data, err := json.Marshal(c.Authorities)
	if err != nil {
		return fmt.Errorf("encoding the bundle's CA: %w", err)
	}
	if len(c.Authorities) == 0 || c.stored != nil && bytes.Equal(c.stored.Data[authoritiesKey], data) &&
		string(c.stored.Data[accountKey]) == c.Account {
		return nil
	}
	secret := newSecret(CASecretName(c.bundle), c.bundle, contentAuthorities,
		map[string][]byte{formatKey: []byte(strconv.Itoa(caFormatVersion)), authoritiesKey: data})
	if c.Account != "" {
		secret.Data[accountKey] = []byte(c.Account)
	}
	delete(secret.Labels, ownerLabel) // That label marks what goes with the bundle.
	if c.stored != nil {
		secret.ResourceVersion = c.stored.ResourceVersion
	}
	saved, err := s.put(ctx, secret)
	if err != nil {
		return s.unwritable("the bundle's CA", err)
	}
	c.stored = saved
	return nil
}

// DeleteCASecret deletes a bundle's CAs for good.
func (s *Store) DeleteCASecret(ctx context.Context, bundle string) error {
	err := s.secrets.Delete(ctx, CASecretName(bundle), metav1.DeleteOptions{})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the bundle's CA: %w", err)
	}
	return nil
}
