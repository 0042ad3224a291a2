package certs

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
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
	call        issuer.Call
	issuer      *issuer.Issuer
	certificate *issuer.Certificate
}

// roots returns the site's caBundle.
func (s matchedSite) roots() []byte {
	return pki.Union(s.certificate.Roots(s.issuer.Authority), s.inherited()).PEM()
}

// inherited returns the roots that the site keeps from before it got the bundle's.
func (s matchedSite) inherited() pki.Certificates { return s.issuer.Inherited[s.call.Field].Roots }

// lacksRoots reports whether the site has another caBundle in an object that exists.
func (s matchedSite) lacksRoots(c caller) bool {
	return c.live.Trust[s.Key].Value != manifest.CABundleValue(s.roots())
}

// matcher tells which certificate answers which call. It makes no request.
type matcher struct {
	bundle  string
	issuers []*issuer.Issuer
	found   *issuer.Findings
}

// match returns the sites of an object that get a CA, and warns of those that would if they were not another's.
func (m matcher) match(c caller) []matchedSite {
	var matched []matchedSite
	for _, site := range c.Sites {
		found, ok := m.answerer(c, site)
		if !ok {
			continue
		}
		if other := m.otherInjector(c, site); other != "" {
			m.found.Warnf("certificate %s: %s gets no CA, since %s manages its caBundle",
				found.certificate.Name, c.id, other)
			continue
		}
		found.call = issuer.Call{Field: c.id.String() + " " + site.Key, Host: site.Host}
		matched = append(matched, found)
	}
	return matched
}

// answerer prefers the certificate that has the site's name to one that only selects the whole object.
func (m matcher) answerer(c caller, site manifest.Site) (found matchedSite, ok bool) {
	for _, i := range m.issuers {
		for _, certificate := range i.Certificates {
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
func (m matcher) otherInjector(c caller, site manifest.Site) string {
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
		case c.own || manager == live.GuestManager(m.bundle):
		case strings.HasPrefix(manager, live.GuestManager("")):
			return "PlatformBundle " + strings.TrimPrefix(manager, live.GuestManager(""))
		case manager == v1alpha1.FieldManager:
			return "PlatformBundle " + c.live.Bundle
		}
	}
	return ""
}

// caBundles returns the roots for each of an object's sites.
func (m matcher) caBundles(c caller) (apply.Overlay, *issuer.Hold) {
	overlay := apply.Overlay{CABundles: map[string][]byte{}}
	for _, site := range m.match(c) {
		if site.issuer.Authority == nil {
			return apply.Overlay{}, &issuer.Hold{Detail: site.issuer.Lacks}
		}
		overlay.CABundles[site.Key] = site.roots()
	}
	return overlay, nil
}

// issued reports whether the certificates that answer an object's calls exist. Until then its old CA may be right,
// which does not matter if it keeps that.
func (m matcher) issued(c caller) bool {
	missing := func(s matchedSite) bool { return !s.certificate.IsUnder(s.issuer.Authority) && s.inherited() == nil }
	return !slices.ContainsFunc(m.match(c), missing)
}

// lagging returns those of the callers that lack an issuer's roots.
func (m matcher) lagging(i *issuer.Issuer, all []caller) (ids []manifest.ID) {
	for _, c := range all {
		if slices.ContainsFunc(m.match(c), func(s matchedSite) bool { return s.issuer == i && s.lacksRoots(c) }) {
			ids = append(ids, c.id)
		}
	}
	return ids
}

// servers returns the calls at which an issuer's certificates can be seen, or why some cannot.
func (m matcher) servers(i *issuer.Issuer, all []caller) (sites []manifest.Site, doubt string) {
	var matched []matchedSite
	for _, c := range all {
		matched = append(matched, m.match(c)...)
	}
	for _, certificate := range i.Certificates {
		// In a fleet, the lockstep decides when a mesh is done with a root.
		seen := certificate.Idle || certificate.Mesh && i.InFleet()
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
