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
	vaultSuffix        = ".ca"
	contentAuthorities = "authorities"
	authoritiesKey     = "authorities.json"
	accountKey         = "account"
)

// Vault holds a bundle's CAs. It has a Secret of its own, which outlives the rest of the bundle's state.
type Vault struct {
	// Authorities holds the bundle's own under "", and any other under the namespace/name of its Secret.
	Authorities map[string]*pki.Authority
	// Account is the user for whom they were last used, and empty for the operator.
	Account string

	bundle string
	// stored is the Secret as it was last read or written, or nil.
	stored *corev1.Secret
}

// VaultName returns the name of the Secret that holds a bundle's CAs.
func VaultName(bundle string) string { return namePrefix + bundle + vaultSuffix }

// LoadVault returns an empty vault where there is none, or a damaged one.
func (s *Store) LoadVault(ctx context.Context, bundle string) (*Vault, error) {
	vault := &Vault{bundle: bundle, Authorities: map[string]*pki.Authority{}}
	secret, err := s.secrets.Get(ctx, VaultName(bundle), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return vault, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the bundle's CA: %w", err)
	}
	if err := checkFormat(secret); err != nil {
		return nil, err
	}
	vault.stored, vault.Account = secret, string(secret.Data[accountKey])
	var stored map[string]*pki.Authority
	if json.Unmarshal(secret.Data[authoritiesKey], &stored) != nil {
		log.FromContext(ctx).Info("The stored CA is unreadable, and counts as lost") // The error might quote a key.
		return vault, nil                                                            //nolint:nilerr // A damaged CA is rotated away from, as a lost one is.
	}
	maps.Copy(vault.Authorities, stored)
	maps.DeleteFunc(vault.Authorities, func(_ string, a *pki.Authority) bool { return !a.Whole() })
	return vault, nil
}

// Lose notes which Secrets are gone. If the vault's is, the next SaveVault writes it again.
func (v *Vault) Lose(gone func(types.UID) bool) {
	if v.stored != nil && gone(v.stored.UID) {
		v.stored = nil
	}
}

// SaveVault writes a vault that has changed.
func (s *Store) SaveVault(ctx context.Context, v *Vault) error {
	data, err := json.Marshal(v.Authorities)
	if err != nil {
		return fmt.Errorf("encoding the bundle's CA: %w", err)
	}
	if len(v.Authorities) == 0 || v.stored != nil && bytes.Equal(v.stored.Data[authoritiesKey], data) &&
		string(v.stored.Data[accountKey]) == v.Account {
		return nil
	}
	secret := newSecret(VaultName(v.bundle), v.bundle, contentAuthorities,
		map[string][]byte{formatKey: []byte(strconv.Itoa(formatVersion)), authoritiesKey: data})
	if v.Account != "" {
		secret.Data[accountKey] = []byte(v.Account)
	}
	delete(secret.Labels, ownerLabel) // That label marks what goes with the bundle.
	if v.stored != nil {
		secret.ResourceVersion = v.stored.ResourceVersion
	}
	saved, err := s.put(ctx, secret)
	if err != nil {
		return s.unwritable("CA", err)
	}
	v.stored = saved
	return nil
}

// DeleteVault deletes a bundle's CAs for good.
func (s *Store) DeleteVault(ctx context.Context, bundle string) error {
	if err := s.secrets.Delete(ctx, VaultName(bundle), metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting the bundle's CA: %w", err)
	}
	return nil
}
