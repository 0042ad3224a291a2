package certs

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// retryHandover paces the requests of a handover that fail.
const retryHandover = 3 * time.Second

// kept is the part of one version of an object that cert-manager has yet to take over.
type kept struct {
	version string
	overlay apply.Overlay
}

// overlaid reports whether the bundle's last write gave an object a certificate or a CA.
func (r *Round) overlaid(id manifest.ID) bool {
	entry := r.record.Inventory[id]
	return entry != nil && entry.Overlay != ""
}

// handOver prepares the Secret of a Certificate that is about to be created, if the operator has issued it so far.
func (r *Round) handOver(ctx context.Context, certificate *manifest.Object) *Hold {
	entry := r.record.Inventory[certificate.ID]
	if r.plan == nil || entry == nil || entry.UID != "" {
		delete(r.handedOver, certificate.ID)
		return nil
	}
	secret := order.SecretOf(certificate)
	if !r.overlaid(secret) || r.handedOver[certificate.ID] == certificate.Hash {
		return nil
	}
	err := r.annotate(ctx, secret, certificate)
	if err != nil && !errors.Is(err, readonly.ErrWrite) {
		r.wakeAt(r.now.Add(retryHandover))
		return &Hold{Detail: "waits for " + secret.String() + " to be handed over: " + apply.Classify(err).Detail}
	}
	r.handedOver[certificate.ID] = certificate.Hash
	return nil
}

func (r *Round) annotate(ctx context.Context, secret manifest.ID, certificate *manifest.Object) error {
	ref := kube.DataRef(secret)
	fields, err := r.cluster.Get(ctx, ref)
	if fields == nil || live.Summarize(fields).UID != r.record.Inventory[secret].UID {
		return err
	}
	handover := certmanager.Handover{Bundle: r.bundle.Name, Certificate: certificate, Data: manifest.DataOf(fields)}
	for _, component := range r.record.Current.Components() {
		if component.Name == r.plan.Steps[certificate.ID].Component {
			handover.Objects = component.Objects
		}
	}
	for _, issued := range r.record.Previous.AllCertificates() {
		if issued.Secret == secret {
			handover.Issued = &issued
		}
	}
	metadata := manifest.Fields{"annotations": handover.Annotations()}
	patch, _ := json.Marshal(manifest.Fields{"metadata": metadata}) // Strings always encode.
	fields, err = r.cluster.Patch(ctx, ref, types.MergePatchType, patch)
	r.cluster.Seen(ref, fields)
	return err
}

// keep lays over an object what the operator last gave it and cert-manager is to keep from now on, until cert-manager
// has written there. An apply that left it out sooner would remove it.
func (r *Round) keep(ctx context.Context, object *manifest.Object, actual *live.Object) (apply.Overlay, *Hold) {
	ref := kube.Ref{Resource: manifest.Injectable[object.ID.Kind], Name: object.ID.Name}
	switch {
	case actual == nil || !r.overlaid(object.ID):
		delete(r.kept, object.ID)
		return apply.Overlay{}, nil
	case r.plan.LeavesToCertManager(object.ID):
		ref = kube.DataRef(object.ID)
	case object.Injector != manifest.CAInjector:
		return apply.Overlay{}, nil
	}
	if last := r.kept[object.ID]; last.version == actual.ResourceVersion {
		return last.overlay, nil
	}
	fields, err := r.cluster.Get(ctx, ref)
	if err != nil {
		r.wakeAt(r.now.Add(retryHandover))
		return apply.Overlay{}, &Hold{Detail: "cannot be read: " + apply.Classify(err).Detail}
	}
	r.kept[object.ID] = kept{version: actual.ResourceVersion, overlay: notTakenOver(fields, object.Sites)}
	return r.kept[object.ID].overlay, nil
}

// notTakenOver returns the data of a Secret, or the caBundles at some sites, that only the operator has written.
func notTakenOver(object manifest.Fields, sites []manifest.Site) apply.Overlay {
	if manifest.IDOf(object).Is(manifest.Secret) {
		tookOver := func(entry manifest.Fields) bool {
			return manifest.Text(entry, "manager") != v1alpha1.FieldManager &&
				manifest.Map(entry, "fieldsV1", "f:data", "f:tls.crt") != nil
		}
		if slices.ContainsFunc(manifest.Maps(object, "metadata", "managedFields"), tookOver) {
			return apply.Overlay{}
		}
		return apply.Overlay{Data: manifest.DataOf(object)}
	}
	overlay, trust := apply.Overlay{CABundles: map[string][]byte{}}, live.Summarize(object).Trust
	for _, field := range manifest.TrustFields(object) {
		wanted := slices.ContainsFunc(sites, func(site manifest.Site) bool { return site.Key == field.Key })
		if wanted && field.Text() != "" && !trust[field.Key].Foreign() {
			overlay.CABundles[field.Key], _ = base64.StdEncoding.DecodeString(field.Text()) // The server encoded it.
		}
	}
	return overlay
}

// certManagerHolds reports whether cert-manager still keeps a certificate's Secret, for a Certificate that waits to be
// pruned.
func (r *Round) certManagerHolds(certificate *release.Certificate) bool {
	s := r.secrets[certificate.Secret]
	return s != nil && s.summary != nil &&
		r.plan.TakesFromCertManager(certificate.Secret, s.summary.IssuedFor, r.record.Holds)
}

// keepsPair reports whether cert-manager's certificate stays for now. It would put its own straight back, and the
// callers have yet to trust the bundle's CA.
func (r *Round) keepsPair(certificate *release.Certificate) bool {
	pair := r.secrets[certificate.Secret].pair
	uncovered := func(host string) bool { return pair.Chain[0].VerifyHostname(host) != nil }
	return r.certManagerHolds(certificate) && pair != nil && r.now.Before(pair.Chain[0].NotAfter) &&
		!slices.ContainsFunc(certificate.Profile.Hosts, uncovered)
}

// inherit has callers go on trusting the certificates that an issuer takes over from cert-manager, until those expire:
// nothing tells when a server has reloaded.
func (r *Round) inherit(i *issuer) {
	for _, certificate := range i.certificates {
		s, key := r.secrets[certificate.Secret], keyOf(certificate.Secret)
		first := r.certManagerHolds(certificate) && s.pair != nil && i.Inherited[key].Roots == nil
		if first || r.keepsPair(certificate) {
			i.Inherit(key, s.pair, pki.ParseCertificates(s.data[pki.TLSLayout.Roots]))
		}
	}
	i.ExpireInherited(r.now)
	for _, inherited := range i.Inherited {
		r.wakeAt(inherited.Until.Add(time.Millisecond))
	}
}
