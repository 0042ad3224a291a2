package certs

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Changes says what a round may do to objects outside the bundle, besides keeping their CA current.
type Changes struct {
	// Inject allows a first injection, and Release frees objects that are no targets any more.
	Inject, Release bool
	// Save stores the record, which lists an object before it is injected.
	Save func(context.Context) error
}

// injector writes, in one pass, the caBundles that the rollout does not.
type injector struct {
	matcher
	cluster   *kube.Cluster
	outsiders outsiders
	record    *store.Record
	plan      *order.Plan
	now       time.Time
	report    *Report
	lookout   *lookout
	// unverified holds the APIServices that still skip verification.
	unverified []manifest.ID
}

// injectOutside brings the CA to the targets that are not the bundle's own, and returns them as they then are.
func (j *injector) injectOutside(ctx context.Context, outside callers, changes Changes) (callers, error) {
	var wanted []manifest.ID
	for n, c := range outside.list {
		overlay, hold := j.caBundles(c)
		recorded := slices.Contains(j.record.Injected, c.id)
		if hold != nil || len(overlay.CABundles) > 0 {
			wanted = append(wanted, c.id)
		}
		if hold != nil || len(overlay.CABundles) == 0 || !recorded && (!changes.Inject || !j.issued(c)) {
			continue
		}
		if hold := j.awaitServer(ctx, c); hold != nil {
			j.report.Waiting = append(j.report.Waiting, c.id.String()+" "+hold.Detail)
			continue
		}
		if !recorded {
			j.record.Injected = append(j.record.Injected, c.id)
			if err := changes.Save(ctx); err != nil {
				j.record.Injected = j.record.Injected[:len(j.record.Injected)-1]
				return outside, err
			}
		}
		outside.list[n] = j.inject(ctx, c, overlay)
	}
	if !changes.Release || outside.unsure {
		return outside, nil
	}
	before := len(j.record.Injected)
	err := j.outsiders.release(ctx, j.cluster, j.record, wanted)
	if err != nil || len(j.record.Injected) == before {
		return outside, err
	}
	return outside, changes.Save(ctx)
}

func (j *injector) inject(ctx context.Context, c caller, overlay apply.Overlay) caller {
	o := j.outsiders.of(c.id)
	manager := live.GuestManager(j.bundle)
	if !holds(c.live, overlay, manager) {
		if !o.writes.Allow() {
			j.waitFor(c, cmp.Or(o.problem, "keeps having its caBundle changed by someone else: stop that writer"),
				j.now.Add(outsiderPace))
			return c
		}
		first := !slices.ContainsFunc(c.Sites, func(s manifest.Site) bool {
			return slices.Contains(c.live.Trust[s.Key].Managers, manager)
		})
		object, err := apply.Inject(ctx, j.cluster, j.bundle, c.id, c.live, overlay)
		o.problem = ""
		if err != nil {
			o.problem = apply.Classify(err).Detail
			j.waitFor(c, o.problem, j.now.Add(time.Second))
			return c
		}
		j.recordEverywhere(c, object)
		c = liveCaller(c.id, object, false)
		if first {
			o.effective = time.Now().Add(apply.AdmissionLag)
		}
	}
	if time.Now().Before(o.effective) {
		j.waitFor(c, "waits for its CA to take effect", o.effective)
	}
	return c
}

// recordEverywhere tells each watch that shows an object of our write to it.
func (j *injector) recordEverywhere(c caller, object *live.Object) {
	for _, certificate := range j.plan.Certificates {
		for _, target := range certificate.InjectInto {
			if selects(target, c) {
				j.cluster.Watches.Record(watchOf(target), object)
			}
		}
	}
}

func (j *injector) waitFor(c caller, detail string, until time.Time) {
	j.report.Waiting = append(j.report.Waiting, c.id.String()+" "+detail)
	j.report.WakeAt(until)
}

// holds reports whether a manager owns exactly the overlay's caBundles, with their values.
func holds(object *live.Object, overlay apply.Overlay, manager string) bool {
	return !slices.ContainsFunc(object.Sites, func(site manifest.Site) bool {
		field, roots := object.Trust[site.Key], overlay.CABundles[site.Key]
		owned := slices.Contains(field.Managers, manager)
		return owned != (roots != nil) || owned && field.Value != manifest.CABundleValue(roots)
	})
}

// preview returns the objects that injectOutside would give the CA, and those that it would release.
func (j *injector) preview() (given, released []manifest.ID) {
	outside := outsideCallers(j.cluster.Watches, j.record, j.plan, j.report)
	var wanted []manifest.ID
	for _, c := range outside.list {
		overlay, hold := j.caBundles(c)
		if hold == nil && len(overlay.CABundles) == 0 {
			continue
		}
		wanted = append(wanted, c.id)
		outdated := hold == nil && !holds(c.live, overlay, live.GuestManager(j.bundle))
		if outdated || !slices.Contains(j.record.Injected, c.id) {
			given = append(given, c.id)
		}
	}
	for _, id := range j.record.Injected {
		if !outside.unsure && !slices.Contains(wanted, id) {
			released = append(released, id)
		}
	}
	return given, released
}

// catchUp gives the roots of a rotation to those of the bundle's objects that the rollout could not apply whole: one
// has a hot fix under suspend, or waits to be pruned. Without them the rotation would stand still until the old
// certificates expire. It returns the bundle's callers as they then are.
func (j *injector) catchUp(ctx context.Context) callers {
	own := ownCallers(j.cluster.Watches, j.record)
	for n, c := range own.list {
		lacks := func(site matchedSite) bool { return site.issuer.SpreadsRoots() && site.lacksRoots(c) }
		if !overlaid(j.record, c.id) || c.live.Paused || !slices.ContainsFunc(j.match(c), lacks) {
			continue
		}
		j.report.WakeAt(j.now.Add(outsiderPace))
		overlay, hold := j.caBundles(c)
		if hold != nil || !j.outsiders.of(c.id).writes.Allow() {
			continue
		}
		// A refusal leaves the object behind, which the rotation's status says.
		object, err := apply.PatchCABundles(ctx, j.cluster, c.id, c.live, overlay)
		if err == nil {
			own.list[n] = liveCaller(c.id, object, true)
		}
	}
	return own
}
