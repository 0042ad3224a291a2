package certs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// outsider is what is remembered of the writes to one object outside the bundle.
type outsider struct {
	// writes paces both the retries of a refused write and a field conflict with another writer.
	writes *rate.Limiter
	// problem is the last refusal.
	problem string
	// effective is when the API server can be trusted to use the first CA that it was given.
	effective time.Time
}

// outsiderPace is the pace of an outsider's writes once their burst is spent.
const outsiderPace = 6 * time.Second

func (k *Keeper) outsider(id manifest.ID) *outsider {
	if k.outsiders[id] == nil {
		k.outsiders[id] = &outsider{writes: rate.NewLimiter(rate.Every(outsiderPace), 30)}
	}
	return k.outsiders[id]
}

// injectOutside brings the CA to the targets that are not the bundle's own, and returns them as they then are.
func (r *Round) injectOutside(ctx context.Context, changes Changes) ([]caller, error) {
	callers, whole := r.outsideCallers()
	r.unsure = !whole
	var wanted []manifest.ID
	for n, c := range callers {
		overlay, hold := r.caBundles(c)
		recorded := slices.Contains(r.record.Injected, c.id)
		if hold != nil || len(overlay.CABundles) > 0 {
			wanted = append(wanted, c.id)
		}
		if hold != nil || len(overlay.CABundles) == 0 || !recorded && (!changes.Inject || !r.issued(c)) {
			continue
		}
		if !recorded {
			r.record.Injected = append(r.record.Injected, c.id)
			if err := changes.Save(ctx); err != nil {
				r.record.Injected = r.record.Injected[:len(r.record.Injected)-1]
				return nil, err
			}
		}
		callers[n] = r.inject(ctx, c, overlay)
	}
	if !changes.Release || !whole {
		return callers, nil
	}
	before := len(r.record.Injected)
	err := r.Release(ctx, r.record, wanted)
	if err != nil || len(r.record.Injected) == before {
		return callers, err
	}
	return callers, changes.Save(ctx)
}

// issued reports whether the certificates that answer an object's calls exist. Until then its old CA may be right.
func (r *Round) issued(c caller) bool {
	return !slices.ContainsFunc(r.match(c), func(site matchedSite) bool {
		pair := r.secrets[site.certificate.Secret].pair
		return pair == nil || !pair.Chain.Under(site.issuer.Published())
	})
}

func (r *Round) inject(ctx context.Context, c caller, overlay apply.Overlay) caller {
	o := r.outsider(c.id)
	manager := live.GuestManager(r.bundle.Name)
	if !holds(c.live, overlay, manager) {
		if !o.writes.Allow() {
			r.waitFor(c, cmp.Or(o.problem, "keeps having its caBundle changed by someone else: stop that writer"),
				r.now.Add(outsiderPace))
			return c
		}
		first := !slices.ContainsFunc(c.Sites, func(s manifest.Site) bool {
			return slices.Contains(c.live.Trust[s.Key].Managers, manager)
		})
		object, err := apply.Inject(ctx, r.cluster, r.bundle.Name, c.id, c.live, overlay)
		o.problem = ""
		if err != nil {
			o.problem = apply.Classify(err).Detail
			r.waitFor(c, o.problem, r.now.Add(time.Second))
			return c
		}
		r.recordEverywhere(c, object)
		c = liveCaller(c.id, object, false)
		if first {
			o.effective = time.Now().Add(apply.AdmissionLag)
		}
	}
	if time.Now().Before(o.effective) {
		r.waitFor(c, "waits for its CA to take effect", o.effective)
	}
	return c
}

// recordEverywhere tells each watch that shows an object of our write to it.
func (r *Round) recordEverywhere(c caller, object *live.Object) {
	for _, certificate := range r.plan.Certificates {
		for _, target := range certificate.InjectInto {
			if selects(target, c) {
				r.cluster.Watches.Record(watchOf(target), object)
			}
		}
	}
}

func (r *Round) waitFor(c caller, detail string, until time.Time) {
	r.Waiting = append(r.Waiting, c.id.String()+" "+detail)
	r.wakeAt(until)
}

// holds reports whether a manager owns exactly the overlay's caBundles, with their values.
func holds(object *live.Object, overlay apply.Overlay, manager string) bool {
	return !slices.ContainsFunc(object.Sites, func(site manifest.Site) bool {
		field, roots := object.Trust[site.Key], overlay.CABundles[site.Key]
		owned := slices.Contains(field.Managers, manager)
		return owned != (roots != nil) || owned && field.Value != manifest.CABundleValue(roots)
	})
}

// Release takes the bundle's CA out of every outside object but those to keep, and drops them from the record.
func (k *Keeper) Release(ctx context.Context, record *store.Record, keep []manifest.ID) error {
	for _, id := range slices.Clone(record.Injected) {
		if slices.Contains(keep, id) {
			continue
		}
		object, err := k.cluster.Read(ctx, kube.Ref{Resource: manifest.Injectable[id.Kind], Name: id.Name})
		if err == nil && object != nil && object.Fingerprints[live.GuestManager(record.Bundle)] != "" {
			_, err = apply.Inject(ctx, k.cluster, record.Bundle, id, object, apply.Overlay{})
		}
		if err != nil {
			return fmt.Errorf("taking the bundle's CA out of %s: %w", id, err)
		}
		record.Injected = slices.DeleteFunc(record.Injected, func(other manifest.ID) bool { return other == id })
		delete(k.outsiders, id)
	}
	return nil
}

// Injections returns the objects outside the bundle that Finish would give the CA, and those that it would release.
func (r *Round) Injections() (given, released []manifest.ID) {
	callers, whole := r.outsideCallers()
	var wanted []manifest.ID
	for _, c := range callers {
		overlay, hold := r.caBundles(c)
		if hold == nil && len(overlay.CABundles) == 0 {
			continue
		}
		wanted = append(wanted, c.id)
		outdated := hold == nil && !holds(c.live, overlay, live.GuestManager(r.bundle.Name))
		if outdated || !slices.Contains(r.record.Injected, c.id) {
			given = append(given, c.id)
		}
	}
	for _, id := range r.record.Injected {
		if whole && !slices.Contains(wanted, id) {
			released = append(released, id)
		}
	}
	return given, released
}
