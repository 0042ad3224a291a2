package source

import (
	"cmp"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// References lists the ConfigMaps and Secrets that a source reads.
func References(s v1alpha1.Source) (ids []manifest.ID) {
	if ref := s.ConfigMap; ref != nil {
		ids = append(ids, manifest.NewID(manifest.ConfigMap, ref.Namespace, ref.Name))
	}
	if ref := s.SecretRef; ref != nil {
		ids = append(ids, manifest.NewID(manifest.Secret, ref.Namespace, ref.Name))
	}
	if id, named := TrustOf(s); named {
		ids = append(ids, id)
	}
	return ids
}

// TrustOf returns the object that holds the keys, or the trusted root, that a source is verified by.
func TrustOf(s v1alpha1.Source) (id manifest.ID, named bool) {
	switch v := s.Verify; {
	case v == nil:
	case len(v.Identities) == 0 || v.Provider == v1alpha1.VerificationHelm:
		return manifest.NewID(manifest.Secret, v.SecretRef.Namespace, v.SecretRef.Name), true
	case v.TrustedRootRef != nil:
		ref := v.TrustedRootRef
		return manifest.ID{Kind: cmp.Or(ref.Kind, manifest.Secret.Kind), Namespace: ref.Namespace, Name: ref.Name}, true
	}
	return manifest.ID{}, false
}
