package source

import (
	"cmp"
	"context"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/platformbundle/operator/internal/model/memory"
)

type sized interface {
	comparable
	size() int
}

// store is what all bundles share of one kind of download. A key must hold the credentials that the download is made
// with, so that a bundle is given nothing that others fetched with theirs.
type store[V sized] struct {
	*cache[V]
	underWay memo[V]
}

func newStore[V sized](capacity int) *store[V] {
	return &store[V]{cache: newCache[V](capacity), underWay: memo[V]{brief: true}}
}

func (s *store[V]) renew(key string, l *memory.Lease, renew renewal[V]) (V, error) {
	held := s.get(key)
	value, err := renew(held, l.Grow)
	if err == nil && value != held {
		s.put(key, value, len(key)+value.size())
	}
	return value, cmp.Or(l.Refusal(), err)
}

// view is one Session's use of a store. It sees one outcome for each key.
type view[V sized] struct {
	store *store[V]
	*allowance
	seen memo[V]
	// paysForHits is unset for indexes, which are few and large, and which most bundles share.
	paysForHits bool
}

// renewal makes a value of the one that is held. It may be begun again, if it was refused room.
type renewal[V any] func(held V, room reserve) (V, error)

// once is get for what never changes under its key.
func (v *view[V]) once(ctx context.Context, key string, load func(reserve) (V, error)) (V, error) {
	return v.get(ctx, key, false, func(held V, room reserve) (none V, err error) {
		if held != none {
			return held, nil
		}
		return load(room)
	})
}

// get returns what renew makes of the value that is held, which may be the zero value. Of the Sessions that ask at
// the same time, one renews for all. Those that insist, and so accept less, do not join those that do not.
func (v *view[V]) get(ctx context.Context, key string, insist bool, renew renewal[V]) (V, error) {
	question := key + " " + strconv.FormatBool(insist)
	return v.seen.do(ctx, question, func() (none V, err error) {
		// The place is taken first, so that nobody waits for a Session that is itself waiting for one.
		if err := v.downloads.Acquire(ctx, 1); err != nil {
			return none, err
		}
		defer v.downloads.Release(1)
		if err := v.take(0); err != nil {
			return none, err
		}
		var found V
		err = v.load(ctx, func(l *memory.Lease) (kept int64, err error) {
			found, err = v.store.underWay.do(ctx, question, func() (V, error) { return v.store.renew(key, l, renew) })
			if err == nil && v.paysForHits {
				err = l.Cover(int64(found.size()))
			}
			if err != nil {
				return 0, err
			}
			return int64(found.size()), nil
		})
		if err == nil {
			err = v.take(int64(found.size()))
		}
		if err != nil {
			return none, err
		}
		return found, nil
	})
}

// allowance is what the views of one Session share.
type allowance struct {
	downloads *semaphore.Weighted
	memory    *memory.Account
	// room is the number of bytes that they may still hold.
	room atomic.Int64
}

var errSessionSize = invalidf("the bundle's sources together unpack to more than the limit of %d MiB; "+
	"use smaller ones, or split the bundle", maxSessionBytes>>20)

// take fails once the room is spent.
func (a *allowance) take(bytes int64) error {
	if a.room.Add(-bytes) < 0 {
		return errSessionSize
	}
	return nil
}

// reservation is the room that one download holds while it is under way.
type reservation struct {
	*allowance
	reserve reserve
	bytes   int64
	refusal error
}

func (r *reservation) grow(bytes int64) error {
	r.bytes, r.refusal = r.bytes+bytes, r.take(bytes)
	if r.refusal != nil {
		return r.refusal
	}
	return r.reserve(bytes)
}

func (r *reservation) release() { r.room.Add(r.bytes) }
