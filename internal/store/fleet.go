package store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// fleetLabel names the fleet. A bundle of the same name has state of its own.
	fleetLabel   = "platformbundle.io/state-of-fleet"
	contentFleet = "fleet"

	// fleetFormatVersion is written to every head of a fleet.
	fleetFormatVersion = 1

	progressKey  = "progress.json"
	revisionsKey = "revisions.json"
)

// Fleet is a fleet's stored state: one head, and the parts of each revision.
type Fleet struct {
	// Progress is JSON, and nil if none is stored.
	Progress []byte
	// Revisions holds JSON by digest. One that is damaged is left out.
	Revisions map[string][]byte

	name string
	// head is as it was last read or written, or nil.
	head *corev1.Secret
}

// FleetSecretName returns the name of the Secret that holds a fleet's progress.
func FleetSecretName(fleet string) string { return namePrefix + fleet + ".fleet" }

func ofFleet(fleet string) metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: fleetLabel + "=" + fleet}
}

// LoadFleet returns empty state where there is none.
func (s *Store) LoadFleet(ctx context.Context, name string) (*Fleet, error) {
	list, err := s.secrets.List(ctx, ofFleet(name))
	if err != nil {
		return nil, fmt.Errorf("reading the fleet's state: %w", err)
	}
	l := listing{name, byName(list.Items)}
	f := &Fleet{name: name, Revisions: map[string][]byte{}, head: l.secrets[FleetSecretName(name)]}
	if f.head == nil {
		return f, nil
	}
	if err := checkFormat(f.head, fleetFormatVersion); err != nil {
		return nil, err
	}
	f.Progress = f.head.Data[progressKey]
	var refs map[string]blobRef
	_ = json.Unmarshal(f.head.Data[revisionsKey], &refs) // What is damaged counts as lost.
	for digest, ref := range refs {
		packed, err := l.packed(ref)
		if err != nil {
			continue
		}
		if data, err := decompressor.DecodeAll(packed, nil); err == nil {
			f.Revisions[digest] = data
		}
	}
	return f, nil
}

// SaveFleet writes what is missing or differs. As with Save, the write of the head is the commit, and ErrStale means
// that another has written it.
func (s *Store) SaveFleet(ctx context.Context, f *Fleet) error {
	if err := s.saveFleet(ctx, f); err != nil {
		return s.unwritable("the fleet's state", err)
	}
	return nil
}

func (s *Store) saveFleet(ctx context.Context, f *Fleet) error {
	list, err := s.secretMetadata().List(ctx, ofFleet(f.name))
	if err != nil {
		return err
	}
	spare := sets.New[string]()
	for _, secret := range list.Items {
		spare.Insert(secret.Name)
	}
	head, parts := f.secrets()
	for _, part := range parts {
		if spare.Has(part.Name) {
			spare.Delete(part.Name)
		} else if _, err := s.overwrite(ctx, part); err != nil {
			return err
		}
	}
	if f.head == nil || !spare.Has(head.Name) || !maps.EqualFunc(head.Data, f.head.Data, bytes.Equal) {
		if f.head != nil {
			head.ResourceVersion = f.head.ResourceVersion
		}
		saved, err := s.put(ctx, head)
		if err != nil {
			return err
		}
		f.head = saved
	}
	for name := range spare.Delete(head.Name) {
		if err := s.secrets.Delete(ctx, name, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (f *Fleet) secrets() (head *corev1.Secret, parts []*corev1.Secret) {
	refs := map[string]blobRef{}
	for digest, data := range f.Revisions {
		packed := compressor.EncodeAll(data, nil)
		refs[digest] = refTo(packed)
		for i, name := range refs[digest].names(f.name) {
			parts = append(parts, f.newSecret(name, partOf(packed, i)))
		}
	}
	index, _ := json.Marshal(refs) // Strings and numbers always encode.
	return f.newSecret(FleetSecretName(f.name), map[string][]byte{
		formatKey: []byte(strconv.Itoa(fleetFormatVersion)), progressKey: f.Progress, revisionsKey: index,
	}), parts
}

func (f *Fleet) newSecret(name string, data map[string][]byte) *corev1.Secret {
	secret := newSecret(name, f.name, contentFleet, data)
	secret.Labels = map[string]string{fleetLabel: f.name, contentLabel: contentFleet}
	return secret
}

// DeleteFleet removes all that is stored for a fleet.
func (s *Store) DeleteFleet(ctx context.Context, name string) error {
	if err := s.secrets.DeleteCollection(ctx, metav1.DeleteOptions{}, ofFleet(name)); err != nil {
		return fmt.Errorf("deleting the fleet's state: %w", err)
	}
	return nil
}
