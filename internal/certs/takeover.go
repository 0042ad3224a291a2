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
		for _, site := range sites {
			site.certificate.CallerLags = site.certificate.CallerLags || c.live == nil || site.lacksRoots(c)
			if !slices.Contains(site.certificate.Calls, site.call) {
				site.certificate.Calls = append(site.certificate.Calls, site.call)
			}
		}
		if !slices.ContainsFunc(sites, func(s matchedSite) bool { return j.mayTrustAnother(c, s) }) {
			continue
		}
		object, err := j.cluster.Get(ctx, callerRef(c.id))
		if err != nil {
			return fmt.Errorf("reading %s: %w", c.id, err)
		}
		trusted := map[string][]byte{}
		for _, field := range manifest.TrustFields(object) {
			trusted[field.Key], _ = base64.StdEncoding.DecodeString(field.Text()) // The server encoded a caBundle.
		}
		for _, site := range sites {
			site.issuer.TakeOver(site.certificate, site.call, pki.ParseCertificates(trusted[site.Key]))
		}
	}
	return nil
}

// mayTrustAnother is false once the certificate is in place and the object has had its CA: another is then drift.
func (j *injector) mayTrustAnother(c caller, site matchedSite) bool {
	entry := j.record.Inventory[c.id]
	switch {
	case site.certificate.Applied && (overlaid(j.record, c.id) || slices.Contains(j.record.Injected, c.id)):
		return false
	case c.live != nil:
		return c.live.Trust[site.Key].Value != "" && site.lacksRoots(c)
	}
	return entry != nil && (entry.Existed || entry.UID != "") // No watch shows what is to be adopted.
}
