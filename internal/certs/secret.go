package certs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs/issuer"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/store"
)

// secretReader reads the content of Secrets and ConfigMaps, which the watches do not keep, whenever a watch shows that
// one has changed.
type secretReader struct {
	cluster *kube.Cluster
	// reserved reports whether a Secret is part of the operator's state.
	reserved func(manifest.ID) bool
	contents map[watched]*content
}

// watched is an object as one watch shows it. A Secret that is one issuer's certificate and another's CA is under two,
// which need not show the same version.
type watched struct {
	id manifest.ID
	by watch.Target
}

type content struct {
	// version is what the watch showed when the content was read, and polled means that it is broken.
	version string
	polled  bool
	// data and summary are nil if there is no such object.
	data    map[string][]byte
	summary *live.Object
	// secret is set once the content has been read as a certificate.
	secret *issuer.Secret
	// used means that the last observation has needed it.
	used bool
}

// observe gives the issuers what their Secrets and ConfigMaps now hold, and forgets all others.
func (r *secretReader) observe(
	ctx context.Context, issuers []*issuer.Issuer, record *store.Record, p *order.Plan,
) error {
	for _, known := range r.contents {
		known.used = false
	}
	for _, i := range issuers {
		for _, c := range i.Certificates {
			if err := r.observeCertificate(ctx, c, record, p); err != nil {
				return err
			}
		}
		for _, source := range slices.DeleteFunc(i.Sources(), r.reserved) {
			found, err := r.read(ctx, watched{source, kube.DataRef(source).Alone()})
			if err != nil {
				return err
			}
			i.CAs[source] = found.data
		}
	}
	maps.DeleteFunc(r.contents, func(_ watched, known *content) bool { return !known.used })
	return nil
}

func (r *secretReader) observeCertificate(
	ctx context.Context, c *issuer.Certificate, record *store.Record, p *order.Plan,
) error {
	withCertManager := func(s *content) bool {
		return s != nil && s.summary != nil && p.TakesFromCertManager(c.Secret, s.summary.IssuedFor, record.Holds)
	}
	key := watched{c.Secret, kube.DataRef(c.Secret).Target()}
	if known := r.contents[key]; withCertManager(known) && !known.summary.Ours() {
		delete(r.contents, key) // No watch shows it yet, and cert-manager may have renewed it.
	}
	s, err := r.read(ctx, key)
	if err != nil {
		return err
	}
	if s.secret == nil {
		ours := s.summary != nil && s.summary.Ours()
		s.secret = &issuer.Secret{Data: s.data, Ours: ours, Pair: c.Layout().Read(s.data)}
	}
	c.Live, c.Applied, c.WithCertManager = s.secret, overlaid(record, c.Secret), withCertManager(s)
	c.Untouched = c.Applied && s.summary != nil &&
		s.summary.Fingerprints[v1alpha1.FieldManager] == record.Inventory[c.Secret].Fingerprint
	if c.Mesh {
		c.Handout, err = r.readHandout(ctx, p.RootConfigMap(c.Secret))
	}
	return err
}

// overlaid reports whether the bundle's last write gave an object a certificate or a CA.
func overlaid(record *store.Record, id manifest.ID) bool {
	entry := record.Inventory[id]
	return entry != nil && entry.Overlay != ""
}

// readHandout returns nil if there is no such ConfigMap.
func (r *secretReader) readHandout(ctx context.Context, id manifest.ID) (*issuer.Handout, error) {
	configMap, err := r.read(ctx, watched{id, kube.DataRef(id).Alone()})
	switch {
	case apierrors.IsForbidden(err):
		return &issuer.Handout{ID: id, Forbidden: true, Polled: true}, nil
	case err != nil || configMap.data == nil:
		return nil, err
	}
	text := configMap.data[pki.IstioLayout.Roots]
	return &issuer.Handout{ID: id, Text: text, Roots: pki.ParseCertificates(text), Polled: configMap.polled}, nil
}

func (r *secretReader) read(ctx context.Context, key watched) (*content, error) {
	object, seen := r.cluster.Watches.Get(key.by, kube.DataRef(key.id).Key())
	fresh := &content{version: fmt.Sprint(seen), polled: seen == watch.Broken, used: true}
	if object != nil {
		fresh.version = object.ResourceVersion
	}
	if known := r.contents[key]; known != nil && known.version == fresh.version && !fresh.polled {
		known.used, known.polled = true, false
		return known, nil
	}
	fields, err := r.get(ctx, key.id)
	if err != nil {
		return nil, err
	}
	if fields != nil {
		fresh.data, fresh.summary = manifest.DataOf(fields), live.Summarize(fields)
	}
	r.contents[key] = fresh
	return fresh, nil
}

// unwatched returns a way to read a Secret afresh.
func (r *secretReader) unwatched(ctx context.Context) issuer.ReadSecret {
	return func(id manifest.ID) (map[string][]byte, error) {
		fields, err := r.get(ctx, id)
		return manifest.DataOf(fields), err
	}
}

func (r *secretReader) get(ctx context.Context, id manifest.ID) (manifest.Fields, error) {
	fields, err := r.cluster.Get(ctx, kube.DataRef(id))
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", id, err)
	}
	return fields, nil
}
