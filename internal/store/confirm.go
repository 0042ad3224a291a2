package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

var (
	// ErrRestored means that the cluster has gone back in time, as it does when etcd is restored from a snapshot.
	// Nothing that the process has cached can be trusted.
	ErrRestored = errors.New("the cluster has been restored to an earlier time")
	// ErrGone means that a record which was stored no longer is.
	ErrGone = errors.New("the stored state is gone")
)

// confirmedFor is how long the knowledge that a record is the stored one lasts. A change of leader or a restore of etcd
// takes longer.
const confirmedFor = 250 * time.Millisecond

// Confirm returns nil if a record is still the stored one. It asks the API server unless it has just heard so, and is
// safe for concurrent use.
func (s *Store) Confirm(ctx context.Context, r *Record) error {
	// Concurrent callers share an answer, however slow it is.
	_, err, _ := s.confirming.Do(r.Bundle, func() (any, error) { return nil, s.confirm(ctx, r) })
	return err
}

func (s *Store) confirm(ctx context.Context, r *Record) error {
	r.head.Lock()
	defer r.head.Unlock()
	asked := time.Now() // The monotonic clock stands still while the machine is suspended, so both are read.
	if max(asked.Sub(r.head.confirmed), asked.Round(0).Sub(r.head.confirmed)) < confirmedFor {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stored := ""
	head, err := s.secretMetadata().Get(ctx, headName(r.Bundle), metav1.GetOptions{})
	if err == nil {
		stored = head.ResourceVersion
	} else if !apierrors.IsNotFound(err) {
		return fmt.Errorf("checking the bundle's state: %w", err)
	}
	if err := compareHeads(r.head.version, stored); err != nil {
		return err
	}
	r.head.confirmed = asked
	return nil
}

// compareHeads judges the stored version of a head by the one that is known. Each is empty if there is no head.
func compareHeads(known, stored string) error {
	switch {
	case stored == known:
		return nil
	case stored == "":
		return ErrGone
	case older(stored, known):
		return ErrRestored
	}
	return ErrStale
}

func older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
