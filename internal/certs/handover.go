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
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/readonly"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// retryHandover paces the requests of a handover that fail.
const retryHandover = 3 * time.Second

// kept is the part of one version of an object that cert-manager has yet to take over.
type kept struct {
	version string
	overlay apply.Overlay
}

// handovers gives to cert-manager what the operator has issued so far, with no gap between the two.
type handovers struct {
	cluster *kube.Cluster
	kept    map[manifest.ID]kept
	// prepared holds the hash of each Certificate whose Secret is prepared for it.
	prepared map[manifest.ID]string
}

// overlay serves an object to which the operator gives no certificate and no CA. The plan may be nil. A hold means that
// a request has failed.
func (h *handovers) overlay(
	ctx context.Context, record *store.Record, p *order.Plan, object *manifest.Object, actual *live.Object,
) (apply.Overlay, *issuer.Hold) {
	ref := kube.Ref{Resource: manifest.Injectable[object.ID.Kind], Name: object.ID.Name}
	switch {
	case object.ID.Is(order.CertManagerCertificate):
		return apply.Overlay{}, h.prepare(ctx, record, p, object)
	case actual == nil || !overlaid(record, object.ID):
		delete(h.kept, object.ID)
	case p.LeavesToCertManager(object.ID):
		return h.keep(ctx, kube.DataRef(object.ID), object, actual.ResourceVersion)
	case object.Injector == manifest.CAInjector:
		return h.keep(ctx, ref, object, actual.ResourceVersion)
	}
	return apply.Overlay{}, nil
}

// prepare annotates the Secret of a Certificate that is about to be created, if the operator has issued it so far.
func (h *handovers) prepare(
	ctx context.Context, record *store.Record, p *order.Plan, certificate *manifest.Object,
) *issuer.Hold {
	entry := record.Inventory[certificate.ID]
	if p == nil || entry == nil || entry.UID != "" {
		delete(h.prepared, certificate.ID)
		return nil
	}
	secret := order.SecretOf(certificate)
	if !overlaid(record, secret) || h.prepared[certificate.ID] == certificate.Hash {
		return nil
	}
	err := h.annotate(ctx, record, p, certificate)
	if err != nil && !errors.Is(err, readonly.ErrWrite) {
		cause := apply.Classify(err).Detail
		return &issuer.Hold{Detail: "waits for " + secret.String() + " to be handed over: " + cause}
	}
	h.prepared[certificate.ID] = certificate.Hash
	return nil
}

func (h *handovers) annotate(
	ctx context.Context, record *store.Record, p *order.Plan, certificate *manifest.Object,
) error {
	secret := order.SecretOf(certificate)
	ref := kube.DataRef(secret)
	fields, err := h.cluster.Get(ctx, ref)
	if fields == nil || live.Summarize(fields).UID != record.Inventory[secret].UID {
		return err
	}
	handover := certmanager.Handover{Bundle: record.Bundle, Certificate: certificate, Data: manifest.DataOf(fields)}
	for _, component := range record.Current.Components() {
		if component.Name == p.Steps[certificate.ID].Component {
			handover.Objects = component.Objects
		}
	}
	for _, issued := range record.Previous.AllCertificates() {
		if issued.Secret == secret {
			handover.Issued = &issued
		}
	}
	metadata := manifest.Fields{"annotations": handover.Annotations()}
	patch, _ := json.Marshal(manifest.Fields{"metadata": metadata}) // Strings always encode.
	fields, err = h.cluster.Patch(ctx, ref, types.MergePatchType, patch)
	h.cluster.Seen(ref, fields)
	return err
}

// keep lays over an object what the operator last gave it and cert-manager is to keep from now on, until cert-manager
// has written there. An apply that left it out sooner would remove it.
func (h *handovers) keep(
	ctx context.Context, ref kube.Ref, object *manifest.Object, version string,
) (apply.Overlay, *issuer.Hold) {
	if last := h.kept[object.ID]; last.version == version {
		return last.overlay, nil
	}
	fields, err := h.cluster.Get(ctx, ref)
	if err != nil {
		return apply.Overlay{}, &issuer.Hold{Detail: "cannot be read: " + apply.Classify(err).Detail}
	}
	h.kept[object.ID] = kept{version: version, overlay: notTakenOver(fields, object.Sites)}
	return h.kept[object.ID].overlay, nil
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
