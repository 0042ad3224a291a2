package ui

import (
	"errors"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Forbidden is the error of a read that the user may not make. It is a sentence for that user.
type Forbidden string

func (f Forbidden) Error() string { return string(f) }

// Absent is the error of a cluster that does not serve a kind. It is a sentence for the user.
type Absent string

func (a Absent) Error() string { return string(a) }

// Cluster holds what the watches have last said. It is safe for concurrent use.
type Cluster struct {
	mu   sync.Mutex
	seen snapshot
	// changed is closed, and replaced, at each change.
	changed chan struct{}
}

// snapshot is the cluster at one moment. Nothing in it is ever modified.
type snapshot struct {
	bundles kind[v1alpha1.PlatformBundle]
	fleets  kind[v1alpha1.PlatformFleet]
	members kind[v1alpha1.PlatformFleetMember]
}

// kind is what is known of the objects of one kind.
type kind[T any] struct {
	objects map[string]*T
	err     error
	// lostAt is when the connection broke, while it is broken. The objects are from then.
	lostAt time.Time
}

// NewCluster returns a cluster of which nothing is known yet.
func NewCluster() *Cluster { return &Cluster{changed: make(chan struct{})} }

// SetBundles takes every bundle by name, or else the reason why they cannot be read.
func (c *Cluster) SetBundles(bundles map[string]*v1alpha1.PlatformBundle, err error) {
	c.change(func(s *snapshot) { s.bundles.set(bundles, err) })
}

// SetFleets is SetBundles for fleets.
func (c *Cluster) SetFleets(fleets map[string]*v1alpha1.PlatformFleet, err error) {
	c.change(func(s *snapshot) { s.fleets.set(fleets, err) })
}

// SetMembers is SetBundles for the members of all fleets.
func (c *Cluster) SetMembers(members map[string]*v1alpha1.PlatformFleetMember, err error) {
	c.change(func(s *snapshot) { s.members.set(members, err) })
}

func (c *Cluster) change(edit func(*snapshot)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.seen)
	close(c.changed)
	c.changed = make(chan struct{})
}

// wake has the open pages rendered again.
func (c *Cluster) wake() { c.change(func(*snapshot) {}) }

func (c *Cluster) read() (seen snapshot, changed <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.seen, c.changed
}

// loaded waits until every kind has an answer, but for no longer than patience.
func (c *Cluster) loaded(patience time.Duration) snapshot {
	timeout := time.After(patience)
	for {
		seen, changed := c.read()
		if !seen.bundles.loading() && !seen.fleets.loading() && !seen.members.loading() {
			return seen
		}
		select {
		case <-changed:
		case <-timeout:
			return seen
		}
	}
}

func (k *kind[T]) set(objects map[string]*T, err error) {
	switch {
	case err == nil || isForbidden(err) || isAbsent(err):
		*k = kind[T]{objects: objects, err: err}
	case k.lostAt.IsZero():
		k.err, k.lostAt = err, time.Now()
	default:
		k.err = err
	}
}

func (k kind[T]) loading() bool { return k.objects == nil && k.err == nil }

// gap says why there are no objects to show. It is nil if they are known.
func (k kind[T]) gap(plural string) *notice {
	switch {
	case k.objects != nil:
		return nil
	case k.loading():
		return &notice{Look: lookOf("Loading"), Text: "Reading the cluster's " + plural + "."}
	case !k.lostAt.IsZero():
		return &notice{Look: lookOf("Unknown"), Text: "The " + plural + " appear once the cluster answers."}
	}
	return noticeOf(k.err)
}

// lost is the banner of a broken connection, or nil.
func (s snapshot) lost() *notice {
	for _, k := range []struct {
		at  time.Time
		err error
	}{{s.bundles.lostAt, s.bundles.err}, {s.fleets.lostAt, s.fleets.err}, {s.members.lostAt, s.members.err}} {
		if !k.at.IsZero() {
			text := "Nothing here has been updated since " + k.at.Format(time.TimeOnly) + ". Trying to reconnect: "
			return &notice{Look: lookOf("Disconnected"), Text: text + k.err.Error()}
		}
	}
	return nil
}

func isForbidden(err error) bool { return errors.As(err, new(Forbidden)) }

func isAbsent(err error) bool { return errors.As(err, new(Absent)) }
