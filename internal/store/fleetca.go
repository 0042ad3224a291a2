package store

import (
	"bytes"
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	contentFleetCA       = "fleet-authority"
	fleetCAKey           = "authority.json"
	fleetCAFormatVersion = 1
)

// FleetCA is the Secret that holds a fleet's CA. It outlives the fleet.
type FleetCA struct {
	// Data is JSON, and nil if none is stored.
	Data []byte

	fleet string
	// stored is the Secret as it was last read or written, or nil.
	stored *corev1.Secret
}

// FleetCAName returns the name of the Secret that holds a fleet's CA.
func FleetCAName(fleet string) string { return namePrefix + fleet + ".fleet-ca" }

// LoadFleetCA returns an empty one where there is none.
func (s *Store) LoadFleetCA(ctx context.Context, fleet string) (*FleetCA, error) {
	secret, err := s.secrets.Get(ctx, FleetCAName(fleet), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return &FleetCA{fleet: fleet}, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the fleet's CA: %w", err)
	}
	if err := checkFormat(secret, fleetCAFormatVersion); err != nil {
		return nil, err
	}
	return &FleetCA{Data: secret.Data[fleetCAKey], fleet: fleet, stored: secret}, nil
}

// SaveFleetCA writes data, unless it is stored. ErrStale means that another has written the Secret.
func (s *Store) SaveFleetCA(ctx context.Context, c *FleetCA, data []byte) error {
	if bytes.Equal(c.Data, data) {
		return nil
	}
	secret := newSecret(FleetCAName(c.fleet), c.fleet, contentFleetCA,
		map[string][]byte{formatKey: []byte(strconv.Itoa(fleetCAFormatVersion)), fleetCAKey: data})
	delete(secret.Labels, ownerLabel) // That label marks what goes with a bundle.
	if c.stored != nil {
		secret.ResourceVersion = c.stored.ResourceVersion
	}
	saved, err := s.put(ctx, secret)
	if err != nil {
		return s.unwritable("the fleet's CA", err)
	}
	c.Data, c.stored = data, saved
	return nil
}
