package certs

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// expectedCallers returns the objects that get the CA in a rollout of the plan, as far as the watches show them.
func (j *injector) expectedCallers() []caller {
	all := outsideCallers(j.cluster.Watches, j.record, j.plan, &Report{}).list
	for step := range j.plan.InOrder() {
		if len(step.Sites) > 0 {
			ref := callerRef(step.ID)
			actual, _ := j.cluster.Watches.Get(ref.Target(), ref.Key())
			all = append(all, caller{id: step.ID, labels: step.Labels, Caller: step.Caller, live: actual, own: true})
		}
	}
	return all
}

func callerRef(id manifest.ID) kube.Ref {
	return kube.Ref{Resource: manifest.Injectable[id.Kind], Name: id.Name}
}

// takeOver tells the issuers of the callers' sites, and of what those trust that have yet to get the bundle's CA. The
// authorities must be stored before any of them is written, as that is the last copy.
func (j *injector) takeOver(ctx context.Context, callers []caller) error {
	quiet := matcher{bundle: j.bundle, issuers: j.issuers, found: &issuer.Findings{}}
	for _, c := range callers {
		sites := slices.DeleteFunc(quiet.match(c), func(s matchedSite) bool {
			return s.issuer.Authority == nil || s.certificate.Mesh
		})
		if slices.ContainsFunc(sites, func(s matchedSite) bool { return j.mayTrustAnother(c, s) }) {
			object, err := j.cluster.Get(ctx, callerRef(c.id))
			if err != nil {
				return fmt.Errorf("reading %s: %w", c.id, err)
			}
			if skipsVerification(object) {
				j.unverified = append(j.unverified, c.id)
			}
			inherit(sites, object)
		}
		// A call that inherits no root has the certificate replaced at once. This one can do with any, unless its wait
		// for the new one would keep the others from getting the CA.
		if slices.Contains(j.unverified, c.id) && !j.precedesAny(quiet, c, sites, callers) {
			continue
		}
		for _, site := range sites {
			site.certificate.CallerLags = site.certificate.CallerLags || c.live == nil || site.lacksRoots(c)
			if !slices.Contains(site.certificate.Calls, site.call) {
				site.certificate.Calls = append(site.certificate.Calls, site.call)
			}
		}
	}
	return nil
}

// precedesAny reports whether another caller of the same certificate gets the CA only after an APIService is ready.
func (j *injector) precedesAny(m matcher, api caller, sites []matchedSite, callers []caller) bool {
	shares := func(other matchedSite) bool {
		return slices.ContainsFunc(sites, func(s matchedSite) bool { return s.certificate == other.certificate })
	}
	return api.own && slices.ContainsFunc(callers, func(other caller) bool {
		later := !other.own || j.plan.Steps[other.id].Phase > j.plan.Steps[api.id].Phase
		return later && slices.ContainsFunc(m.match(other), shares)
	})
}

func inherit(sites []matchedSite, object manifest.Fields) {
	trusted := map[string][]byte{}
	for _, field := range manifest.TrustFields(object) {
		trusted[field.Key], _ = base64.StdEncoding.DecodeString(field.Text()) // The server encoded a caBundle.
	}
	for _, site := range sites {
		site.issuer.TakeOver(site.certificate, site.call, pki.ParseCertificates(trusted[site.Key]))
	}
}

// mayTrustAnother is false once the certificate is in place and the object has had its CA: another is then drift. An
// APIService with no caBundle may trust anyone.
func (j *injector) mayTrustAnother(c caller, site matchedSite) bool {
	entry := j.record.Inventory[c.id]
	switch {
	case site.certificate.Applied && (overlaid(j.record, c.id) || slices.Contains(j.record.Injected, c.id)):
		return false
	case c.live != nil:
		return (c.live.Trust[site.Key].Value != "" || c.id.Is(manifest.APIService)) && site.lacksRoots(c)
	}
	return entry != nil && (entry.Existed || entry.UID != "") // No watch shows what is to be adopted.
}
