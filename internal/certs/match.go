package certs

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// caller is an object that may need the CA.
type caller struct {
	manifest.Caller
	id     manifest.ID
	labels map[string]string
	// live is nil if the object does not exist yet.
	live *live.Object
	// own means that the object is the bundle's.
	own bool
}

func liveCaller(id manifest.ID, object *live.Object, own bool) caller {
	return caller{id: id, labels: object.Labels, Caller: object.Caller, live: object, own: own}
}

// matchedSite is a call that one of the bundle's certificates answers.
type matchedSite struct {
	manifest.Site
	issuer      *issuer
	certificate *release.Certificate
}

// roots returns the site's caBundle.
func (s matchedSite) roots() []byte { return s.issuer.rootsOf(s.certificate).PEM() }

// match returns the sites of an object that get a CA, and warns of those that would if they were not another's.
func (r *Round) match(c caller) []matchedSite {
	var matched []matchedSite
	for _, site := range c.Sites {
		found, ok := r.answerer(c, site)
		if !ok {
			continue
		}
		if other := r.otherInjector(c, site); other != "" {
			r.warn(fmt.Sprintf("certificate %s: %s gets no CA, since %s manages its caBundle",
				found.certificate.Name, c.id, other))
			continue
		}
		matched = append(matched, found)
	}
	return matched
}

// answerer prefers the certificate that has the site's name to one that only selects the whole object.
func (r *Round) answerer(c caller, site manifest.Site) (found matchedSite, ok bool) {
	for _, i := range r.issuers {
		for _, certificate := range i.certificates {
			candidate := matchedSite{Site: site, issuer: i, certificate: certificate}
			covers := func(s manifest.Site) bool { return certificate.Profile.Covers(s.Host) }
			byService := certificate.Service != "" &&
				site.Service == manifest.NewID(manifest.Service, certificate.Secret.Namespace, certificate.Service)
			selected := slices.ContainsFunc(certificate.InjectInto, func(t v1alpha1.InjectionTarget) bool {
				return selects(t, c)
			})
			switch {
			case c.own && byService, selected && covers(site):
				return candidate, true
			// Other webhooks of a configuration may have other servers. cainjector's annotation means all of them.
			case selected && !ok && (certificate.Component != "" || !slices.ContainsFunc(c.Sites, covers)):
				found, ok = candidate, true
			}
		}
	}
	return found, ok
}

func selects(target v1alpha1.InjectionTarget, c caller) bool {
	selector, err := labels.Parse(target.LabelSelector)
	return err == nil && target.Kind == c.id.Kind &&
		(target.Name == "" || target.Name == c.id.Name) && selector.Matches(labels.Set(c.labels))
}

// otherInjector names the controller that would write its own CA straight back.
func (r *Round) otherInjector(c caller, site manifest.Site) string {
	if c.Injector != "" || c.live == nil {
		return c.Injector
	}
	for _, manager := range c.live.Trust[site.Key].Managers {
		switch {
		case manager == "pilot-discovery":
			return "istiod"
		// In our own object, the annotation says whether cainjector still does.
		case !c.own && strings.HasSuffix(manager, manifest.CAInjector):
			return manifest.CAInjector
		case c.own || manager == live.GuestManager(r.bundle.Name):
		case strings.HasPrefix(manager, live.GuestManager("")):
			return "PlatformBundle " + strings.TrimPrefix(manager, live.GuestManager(""))
		case manager == v1alpha1.FieldManager:
			return "PlatformBundle " + c.live.Bundle
		}
	}
	return ""
}

func (r *Round) warn(warning string) {
	if !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}
