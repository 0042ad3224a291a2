package issuer

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// istiodOwnCA is the Secret in which istiod keeps the root that it makes when it is given none.
const istiodOwnCA = "istio-ca-secret"

// guardMesh keeps a root from being put into a mesh that already trusts another. Workloads under different roots
// cannot talk to each other.
func (i *Issuer) guardMesh(read ReadSecret) (conflict bool, err error) {
	if i.Policy.External && i.Policy.CA == nil {
		return false, nil
	}
	requested := i.Policy.Token != "" && i.Policy.Token != lastRotation(i.in.Bundle)
	for _, c := range i.Certificates {
		if !c.Mesh {
			continue
		}
		id, theirs, err := c.meshCA(read)
		if err != nil {
			return false, err
		}
		managed := c.Applied || c.Live.Ours && id == c.Secret
		keep, taken := i.rootsToKeep(managed), c.taken(i.Authority)
		switch {
		case theirs != nil && !theirs.Under(keep) && !c.unused(i.Authority):
			i.found.block(rootConflictf("certificate %s: %s", c.Name, MeshHasCA(id)))
			return true, nil
		case (!managed || i.Authority == nil && i.Policy.External) && taken != nil && !taken.Overlaps(keep):
			i.found.block(c.otherRoot("If no istiod runs, delete the ConfigMap"))
			return true, nil
		case c.hasOtherRoot(i.Authority):
			i.found.block(c.otherRoot("Until then, delete " + c.Secret.String() +
				". Or, to leave that root at the cost of failed calls, restart istiod and then every workload"))
		case c.Applied && i.Authority == nil && !i.Policy.External && !requested:
			i.found.block(i.rootWouldChange()) // Both the root and its last published copy are gone.
			return true, nil
		}
	}
	return false, nil
}

// meshCA returns the CA that the certificate's istiod has now, if any, and the Secret in which it was looked for.
func (c *Certificate) meshCA(read ReadSecret) (manifest.ID, pki.Certificates, error) {
	if ca := caIn(c.Live.Data); ca != nil || c.Applied {
		return c.Secret, ca, nil
	}
	own := manifest.NewID(manifest.Secret, c.Secret.Namespace, istiodOwnCA)
	data, err := read(own)
	return own, caIn(data), err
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
func (i *Issuer) rootsToKeep(managed bool) pki.Certificates {
	switch {
	case i.Authority != nil && managed:
		return i.Published()
	case i.Authority != nil:
		return i.Active.Roots
	case i.Policy.CA != nil:
		return i.Policy.CA.Roots
	}
	return nil
}

// yieldsToMesh reports whether the user's CA can replace the authority with no rotation: nothing trusts the authority,
// and the mesh trusts that CA.
func (i *Issuer) yieldsToMesh() bool {
	return i.Policy.CA != nil && !slices.ContainsFunc(i.Certificates, func(c *Certificate) bool {
		return !c.hasOtherRoot(i.Authority) || !c.taken(i.Authority).Overlaps(i.Policy.CA.Roots)
	})
}

func rootConflictf(format string, args ...any) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonMeshRootConflict, format, args...)
}

func (c *Certificate) otherRoot(more string) *fault.Fault {
	return rootConflictf(
		"certificate %s: istiod hands out another root in %s, and a restart with the bundle's would split the mesh: "+
			"point spec.authority.secretRef at a copy of that root's CA, which istiod keeps in Secret %s "+
			"if it made it, and restart istiod once the bundle is Ready. %s",
		c.Name, c.Handout.ID, istiodOwnCA, more)
}

// MeshHasCA is the message for a mesh whose CA is in a Secret that is not the bundle's.
func MeshHasCA(secret manifest.ID) string {
	return fmt.Sprintf("the mesh already has a CA of its own in %s, and another root would split it: "+
		"copy that Secret under another name, point spec.authority.secretRef at the copy, and delete the original. "+
		"Then restart istiod once the bundle is Ready, since it ignores a cacerts that came after its start. "+
		"In a bundle that has other certificates, let that rotation finish before adding the mesh's", secret)
}

func (i *Issuer) rootWouldChange() *fault.Fault {
	const rotate = "set the annotation " + v1alpha1.RotateCAAnnotation +
		" to a new value to rotate the mesh to a new root"
	switch {
	case i.Policy.External:
		return rootConflictf("the CA in %s has another root than the mesh: put the old CA back, or %s",
			i.source, rotate)
	case i.Authority != nil && i.Active.External:
		return rootConflictf("the mesh's root is your own CA's: set spec.authority.secretRef again, or %s", rotate)
	case i.Authority != nil && !i.in.Now.Before(i.Active.NotAfter()):
		return rootConflictf("the mesh's root has expired: %s", rotate)
	}
	return rootConflictf("the key of the mesh's root is lost: restore Secret %s from a backup, or %s",
		i.in.CASecret, rotate)
}
