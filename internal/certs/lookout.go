package certs

import (
	"cmp"
	"context"
	"time"

	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// lookout finds out which certificates the servers of each issuer present. Its looks run beside the passes.
type lookout struct {
	prober prober
	wake   func(bundle string)
	// sightings are by the issuer's key.
	sightings map[string]*sighting
	// ofCallers holds those of the servers that APIServices wait for.
	ofCallers map[manifest.ID]*sighting
}

type sighting struct {
	issuer.Sighting
	// running delivers the doubt of the look under way.
	running chan string
	// since is when a caller began to wait.
	since time.Time
}

func (l *lookout) of(i *issuer.Issuer) *sighting {
	if l.sightings[i.Key] == nil {
		l.sightings[i.Key] = &sighting{}
	}
	return l.sightings[i.Key]
}

func (l *lookout) ofCaller(id manifest.ID, now time.Time) *sighting {
	if l.ofCallers[id] == nil {
		l.ofCallers[id] = &sighting{since: now}
	}
	return l.ofCallers[id]
}

func (l *lookout) latest(i *issuer.Issuer) issuer.Sighting { return l.of(i).Sighting }

func (l *lookout) forget(i *issuer.Issuer) { delete(l.sightings, i.Key) }

// collect takes in a look that has finished, and reports whether there was one.
func (s *sighting) collect(now time.Time) bool {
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
		outgoing := i.Outgoing()
		l.start(s, m.bundle, func() string {
			return cmp.Or(doubt, l.prober.doubt(context.WithoutCancel(ctx), sites, outgoing))
		})
	}
	return time.Time{}
}

// start runs a look, and then asks for a pass.
func (l *lookout) start(s *sighting, bundle string, look func() (doubt string)) {
	result := make(chan string, 1)
	s.running = result
	go func() {
		result <- look()
		l.wake(bundle)
	}()
}
