package certs

import (
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// sighting is the latest look at which certificates an authority's servers present. Looks run beside the passes.
type sighting struct {
	// ended is when the last look finished, and doubt why it could not rule the old root out.
	ended time.Time
	doubt string
	// running delivers the doubt of the look under way.
	running chan string
}

// sight takes in a look that has finished, and starts the next one when it is due.
func (r *Round) sight(ctx context.Context, i *issuer, callers []caller) *sighting {
	s := r.sightings[i.key]
	if s == nil {
		s = &sighting{}
		r.sightings[i.key] = s
	}
	select {
	case s.doubt = <-s.running:
		s.ended, s.running = r.now, nil
		r.wakeAt(r.now) // A rotation that is requested may be free to start now.
	default:
	}
	if due := s.ended.Add(min(i.policy.Overlap, time.Minute)); s.running == nil && r.now.Before(due) {
		r.wakeAt(due)
	} else if s.running == nil {
		s.running = make(chan string, 1)
		sites, doubt := r.servers(i, callers)
		go r.look(context.WithoutCancel(ctx), r.bundle.Name, sites, doubt, i.Outgoing(), s.running)
	}
	return s
}

// servers returns the calls at which an authority's certificates can be seen, or why some cannot.
func (r *Round) servers(i *issuer, callers []caller) (sites []manifest.Site, doubt string) {
	var matched []matchedSite
	for _, c := range callers {
		matched = append(matched, r.match(c)...)
	}
	for _, certificate := range i.certificates {
		// In a fleet, the lockstep decides when a mesh is done with a root.
		seen := certificate.Idle || certificate.Mesh && i.fleet != nil
		for _, site := range matched {
			// Only a host that the bundle names is dialled.
			if site.issuer == i && certificate.Profile.Covers(site.Host) {
				site.Key, seen = "", true
				if !slices.Contains(sites, site.Site) {
					sites = append(sites, site.Site)
				}
			}
		}
		if !seen {
			return nil, "the users of certificate " + certificate.Name + " cannot be seen"
		}
	}
	return sites, ""
}

func (k *Keeper) look(
	ctx context.Context, bundle string, sites []manifest.Site,
	doubt string, retired pki.Certificates, result chan<- string,
) {
	defer func() {
		result <- doubt
		k.Wake(bundle)
	}()
	defer fault.Recover(func(err error) { doubt = err.Error() })
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for _, site := range sites {
		switch chains, ok := k.presented(ctx, site); {
		case slices.ContainsFunc(chains, func(chain pki.Certificates) bool { return chain.Under(retired) }):
			doubt = site.Host + " still presents one"
			return
		case !ok:
			doubt = "the certificate of " + site.Host + " cannot be seen"
		}
	}
}
