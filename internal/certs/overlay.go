package certs

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// Hold is why an object cannot be given its certificate or its CA.
type Hold struct {
	// Detail completes a sentence that begins with the object's name.
	Detail string
	// Final means that waiting will not help.
	Final bool
}

// Overlay returns what to lay over one of the bundle's objects, issuing a certificate if need be. actual may be nil.
func (r *Round) Overlay(ctx context.Context, object *manifest.Object, actual *live.Object) (apply.Overlay, *Hold) {
	if object.ID.Is(order.CertManagerCertificate) {
		return apply.Overlay{}, r.handOver(ctx, object)
	}
	if len(object.Sites) > 0 {
		own := caller{id: object.ID, labels: object.Labels, Caller: object.Caller, live: actual, own: true}
		overlay, hold := r.caBundles(own)
		if object.Injector != manifest.CAInjector {
			return overlay, hold
		}
	}
	for _, i := range r.issuers {
		for _, certificate := range i.certificates {
			if certificate.Secret == object.ID {
				return r.secretData(ctx, i, certificate, object)
			}
		}
	}
	return r.keep(ctx, object, actual)
}

func (r *Round) secretData(
	ctx context.Context, i *issuer, certificate *release.Certificate, object *manifest.Object,
) (apply.Overlay, *Hold) {
	if i.Authority == nil {
		return apply.Overlay{}, &Hold{Detail: i.lacks}
	}
	s, profile := r.secrets[certificate.Secret], i.profile(certificate)
	pair := s.pair
	if s.data == nil && r.hasOtherRoot(i, certificate) {
		return apply.Overlay{}, &Hold{Detail: "is not put back while istiod has another root"}
	}
	if pair != nil && !r.record.Complete && pair.Chain.Under(i.Published()) {
		// Until the rollout is over, something may still call the server by its old name.
		profile = profile.Keeping(pair)
	}
	if why := i.Fault(pair, profile, r.now); why != "" && !r.keepsPair(certificate) {
		// A write that is refused is tried again with the same certificate.
		if i.Fault(s.pending, profile, r.now) != "" {
			issued, err := i.Issue(profile, r.now)
			if err != nil {
				return apply.Overlay{}, &Hold{
					Detail: "cannot be issued: " + err.Error() + "; change the certificate or the CA", Final: true,
				}
			}
			s.pending = issued
			log.FromContext(ctx).Info("Issued a certificate",
				"certificate", certificate.Name, "because", "the last one "+why)
		}
		pair = s.pending
	}
	if pair == nil {
		return apply.Overlay{}, &Hold{Detail: i.lacks}
	}
	layout, roots := certificate.Layout(), r.rootsBeside(i, certificate, pair)
	standard, data := pki.TLSLayout.Write(pair, i.Published()), layout.Write(pair, i.Published())
	standard[pki.TLSLayout.Roots], data[layout.Roots] = roots, roots
	if certificate.Mesh && manifest.Text(object.Fields(), "type") == string(corev1.SecretTypeTLS) {
		maps.Copy(data, standard) // That type demands these keys.
	}
	for key, source := range certificate.Keys {
		data[key] = standard[string(source)]
	}
	return apply.Overlay{Data: data}, nil
}

func (r *Round) caBundles(c caller) (apply.Overlay, *Hold) {
	overlay := apply.Overlay{CABundles: map[string][]byte{}}
	for _, site := range r.match(c) {
		if site.issuer.Authority == nil {
			return apply.Overlay{}, &Hold{Detail: site.issuer.lacks}
		}
		overlay.CABundles[site.Key] = site.roots()
	}
	return overlay, nil
}
