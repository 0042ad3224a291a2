package certs

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// secret is the content of a Secret or a ConfigMap, which the watches do not keep. The live Secret is a
// certificate's only store.
type secret struct {
	// version is what the watch showed when the content was read.
	version string
	// data is nil if there is no such Secret.
	data map[string][]byte
	ours bool
	// summary is nil with data.
	summary *live.Object

	// pair is the certificate in data, and pending one that has been issued to replace it.
	pair, pending *pki.Pair
}

// readSecrets reads those of the round's Secrets that have changed.
func (r *Round) readSecrets(ctx context.Context) error {
	used := map[manifest.ID]bool{}
	r.handouts = map[manifest.ID]*handout{}
	for _, i := range r.issuers {
		for _, certificate := range i.certificates {
			used[certificate.Secret] = true
			if r.certManagerHolds(certificate) && !r.secrets[certificate.Secret].ours {
				delete(r.secrets, certificate.Secret) // No watch shows it yet, and cert-manager may have renewed it.
			}
			s, changed, err := r.read(ctx, certificate.Secret, kube.DataRef(certificate.Secret).Target())
			if err != nil {
				return err
			} else if changed {
				s.pair = certificate.Layout().Read(s.data)
			}
			if certificate.Mesh {
				id := r.plan.RootConfigMap(certificate.Secret)
				used[id] = true
				if r.handouts[certificate.Secret], err = r.readHandout(ctx, id); err != nil {
					return err
				}
			}
		}
		for _, source := range slices.DeleteFunc(i.sources(), r.Store.Reserved) {
			used[source] = true
			if _, _, err := r.read(ctx, source, kube.DataRef(source).Alone()); err != nil {
				return err
			}
		}
	}
	maps.DeleteFunc(r.secrets, func(id manifest.ID, _ *secret) bool { return !used[id] })
	return nil
}

func (r *Round) read(ctx context.Context, id manifest.ID, target watch.Target) (s *secret, changed bool, err error) {
	ref := kube.DataRef(id)
	object, seen := r.cluster.Watches.Get(target, ref.Key())
	version := fmt.Sprint(seen)
	if object != nil {
		version = object.ResourceVersion
	}
	s = r.secrets[id]
	if s != nil && s.version == version && seen != watch.Broken {
		return s, false, nil
	}
	fields, err := r.cluster.Get(ctx, ref)
	if err != nil {
		return nil, false, fmt.Errorf("reading %s: %w", id, err)
	}
	s = &secret{version: version}
	if fields != nil {
		s.data, s.summary = manifest.DataOf(fields), live.Summarize(fields)
		s.ours = s.summary.Ours()
	}
	r.secrets[id] = s
	return s, true, nil
}
