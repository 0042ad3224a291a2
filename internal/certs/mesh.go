package certs

import (
	"context"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// istiodOwnCA is the Secret in which istiod keeps the root that it makes when it is given none.
const istiodOwnCA = "istio-ca-secret"

// guardMesh keeps a root from being put into a mesh that already trusts another. Workloads under different roots
// cannot talk to each other.
func (r *Round) guardMesh(ctx context.Context, i *issuer) (conflict bool, err error) {
	if !i.policy.OnRequest || i.external() && i.policy.CA == nil {
		return false, nil
	}
	requested := i.policy.Token != "" && i.policy.Token != r.lastRotation()
	for _, certificate := range i.certificates {
		if !certificate.Mesh {
			continue
		}
		issued := r.overlaid(certificate.Secret)
		id, data := certificate.Secret, r.secrets[certificate.Secret].data
		if caIn(data) == nil && !issued {
			id = manifest.NewID(manifest.Secret, id.Namespace, istiodOwnCA)
			fields, err := r.cluster.Get(ctx, kube.DataRef(id))
			if err != nil {
				return false, fmt.Errorf("reading %s: %w", id, err)
			}
			data = manifest.DataOf(fields)
		}
		managed := issued || r.secrets[certificate.Secret].ours && id == certificate.Secret
		keep, taken := i.rootsToKeep(managed), r.taken(i, certificate)
		switch theirs := caIn(data); {
		case theirs != nil && !theirs.Under(keep) && !r.unused(certificate, taken):
			r.stall(fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
				"certificate %s: %s", certificate.Name, MeshHasCA(id)), true)
			return true, nil
		case (!managed || i.Authority == nil && i.external()) && taken != nil && !taken.Overlaps(keep):
			r.stall(r.otherRoot(certificate, "If no istiod runs, delete the ConfigMap"), true)
			return true, nil
		case r.hasOtherRoot(i, certificate):
			r.stall(r.otherRoot(certificate, "Until then, delete "+certificate.Secret.String()+
				". Or, to leave that root at the cost of failed calls, restart istiod and then every workload"), true)
		case issued && i.Authority == nil && !i.external() && !requested:
			r.stall(r.rootWouldChange(i), true) // Both the root and its last published copy are gone.
			return true, nil
		}
	}
	return false, nil
}

// unused reports whether a Secret holds a CA of the bundle's making that is under none of the roots which istiod has.
func (r *Round) unused(certificate *release.Certificate, taken pki.Certificates) bool {
	s := r.secrets[certificate.Secret]
	return taken != nil && s.pair != nil && r.overlaid(certificate.Secret) && !s.pair.Chain.Under(taken) &&
		s.summary.Fingerprints[v1alpha1.FieldManager] == r.record.Inventory[certificate.Secret].Fingerprint
}

// taken returns the roots that a certificate's istiod hands out, if they are known.
func (r *Round) taken(i *issuer, certificate *release.Certificate) pki.Certificates {
	if h := r.handoutOf(i, certificate); h != nil {
		return h.roots
	}
	return nil
}

// hasOtherRoot reports whether a certificate came too late for its istiod, which would swap roots when it restarts.
func (r *Round) hasOtherRoot(i *issuer, certificate *release.Certificate) bool {
	return i.Authority != nil && i.LagOf(r.taken(i, certificate)) == pki.OtherRoot
}

// yieldsToMesh reports whether the user's CA can replace an authority with no rotation: nothing trusts the authority,
// and the mesh trusts that CA.
func (r *Round) yieldsToMesh(i *issuer) bool {
	return i.policy.CA != nil && !slices.ContainsFunc(i.certificates, func(c *release.Certificate) bool {
		return !r.hasOtherRoot(i, c) || !r.taken(i, c).Overlaps(i.policy.CA.Roots)
	})
}

func (r *Round) otherRoot(certificate *release.Certificate, more string) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
		"certificate %s: istiod hands out another root in %s, and a restart with the bundle's would split the mesh: "+
			"point spec.authority.secretRef at a copy of that root's CA, which istiod keeps in Secret %s "+
			"if it made it, and restart istiod once the bundle is Ready. %s",
		certificate.Name, r.handouts[certificate.Secret].id, istiodOwnCA, more)
}

// caIn returns the CA that istiod would read from a Secret, in either of its layouts.
func caIn(data map[string][]byte) pki.Certificates {
	if pair := pki.LayoutOf(data).Read(data); pair != nil && pair.Chain[0].IsCA {
		return pair.Chain
	}
	return nil
}

// rootsToKeep returns the roots under which a mesh's present CA is safe. One that is new to the bundle is about to be
// replaced by whoever signs now, so only that signer's roots will do.
func (i *issuer) rootsToKeep(managed bool) pki.Certificates {
	switch {
	case i.Authority != nil && managed:
		return i.Published()
	case i.Authority != nil:
		return i.Active.Roots
	case i.policy.CA != nil:
		return i.policy.CA.Roots
	}
	return nil
}

// MeshHasCA is the message for a mesh whose CA is in a Secret that is not the bundle's.
func MeshHasCA(secret manifest.ID) string {
	return fmt.Sprintf("the mesh already has a CA of its own in %s, and another root would split it: "+
		"copy that Secret under another name, point spec.authority.secretRef at the copy, and delete the original. "+
		"Then restart istiod once the bundle is Ready, since it ignores a cacerts that came after its start. "+
		"In a bundle that has other certificates, let that rotation finish before adding the mesh's", secret)
}

func (r *Round) rootWouldChange(i *issuer) *fault.Fault {
	const rotate = "set the annotation " + v1alpha1.RotateCAAnnotation +
		" to a new value to rotate the mesh to a new root"
	switch {
	case i.external():
		return fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
			"the CA in %s has another root than the mesh: put the old CA back, or %s", i.source, rotate)
	case i.Authority != nil && i.Active.External:
		return fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
			"the mesh's root is your own CA's: set spec.authority.secretRef again, or %s", rotate)
	case i.Authority != nil && !r.now.Before(i.Active.NotAfter()):
		return fault.Blockedf(v1alpha1.ReasonMeshRootConflict, "the mesh's root has expired: %s", rotate)
	}
	return fault.Blockedf(v1alpha1.ReasonMeshRootConflict,
		"the key of the mesh's root is lost: restore Secret %s/%s from a backup, or %s",
		r.Store.Namespace(), store.CASecretName(r.bundle.Name), rotate)
}
