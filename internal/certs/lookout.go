package certs

import (
	"cmp"
	"context"
	"time"

	"github.com/platformbundle/operator/internal/certs/issuer"
)

// lookout finds out which certificates the servers of each issuer present. Its looks run beside the passes.
type lookout struct {
	prober prober
	wake   func(bundle string)
	// sightings are by the issuer's key.
	sightings map[string]*sighting
}

type sighting struct {
	issuer.Sighting
	// running delivers the doubt of the look under way.
	running chan string
}

func (l *lookout) of(i *issuer.Issuer) *sighting {
	if l.sightings[i.Key] == nil {
		l.sightings[i.Key] = &sighting{}
	}
	return l.sightings[i.Key]
}

func (l *lookout) latest(i *issuer.Issuer) issuer.Sighting { return l.of(i).Sighting }

func (l *lookout) forget(i *issuer.Issuer) { delete(l.sightings, i.Key) }

// collect takes in a look that has finished, and reports whether there was one.
func (l *lookout) collect(i *issuer.Issuer, now time.Time) bool {
	s := l.of(i)
	select {
	case s.Doubt = <-s.running:
		s.Ended, s.running = now, nil
		return true
	default:
		return false
	}
}

// lookAgain starts the next look if it is due. If it is not, it returns when it will be.
func (l *lookout) lookAgain(
	ctx context.Context, i *issuer.Issuer, m matcher, all []caller, now time.Time,
) (due time.Time) {
	s := l.of(i)
	switch due = s.Ended.Add(min(i.Policy.Overlap, time.Minute)); {
	case s.running != nil:
	case now.Before(due):
		return due
	default:
		sites, doubt := m.servers(i, all)
		result, outgoing := make(chan string, 1), i.Outgoing()
		s.running = result
		go func() {
			result <- cmp.Or(doubt, l.prober.doubt(context.WithoutCancel(ctx), sites, outgoing))
			l.wake(m.bundle)
		}()
	}
	return time.Time{}
}
