package certmanager

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	kjson "sigs.k8s.io/json"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// certificateSpec is the part of cert-manager's Certificate that is served. Any other field is refused, not ignored.
type certificateSpec struct {
	SecretName     string `json:"secretName"`
	SecretTemplate struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"secretTemplate"`
	CommonName string `json:"commonName"`
	Subject    struct {
		Organizations       []string `json:"organizations"`
		OrganizationalUnits []string `json:"organizationalUnits"`
	} `json:"subject"`
	DNSNames              []string         `json:"dnsNames"`
	IPAddresses           []string         `json:"ipAddresses"`
	URIs                  []string         `json:"uris"`
	EmailAddresses        []string         `json:"emailAddresses"`
	IsCA                  bool             `json:"isCA"`
	Usages                []string         `json:"usages"`
	Duration              *metav1.Duration `json:"duration"`
	RenewBefore           *metav1.Duration `json:"renewBefore"`
	RenewBeforePercentage int64            `json:"renewBeforePercentage"`
	PrivateKey            struct {
		Algorithm pki.Algorithm `json:"algorithm"`
		Size      int           `json:"size"`
		Encoding  string        `json:"encoding"`
		// RotationPolicy is read and not followed: every certificate gets a new key.
		RotationPolicy string `json:"rotationPolicy"`
	} `json:"privateKey"`

	// These say nothing about the certificate itself.
	IssuerRef             json.RawMessage `json:"issuerRef"`
	RevisionHistoryLimit  json.RawMessage `json:"revisionHistoryLimit"`
	EncodeUsagesInRequest json.RawMessage `json:"encodeUsagesInRequest"`
}

var servedUsages = []string{
	"server auth", "client auth", "digital signature", "signing", "key encipherment", "cert sign", "crl sign", "any",
}

func translate(id manifest.ID, fields manifest.Fields) (release.Certificate, error) {
	var spec certificateSpec
	data, _ := json.Marshal(fields) // It was decoded from JSON.
	unknown, err := kjson.UnmarshalStrict(data, &spec, kjson.DisallowUnknownFields)
	switch {
	case err != nil:
		return release.Certificate{}, fmt.Errorf("its spec is malformed: %w", err)
	case len(unknown) > 0:
		return release.Certificate{}, fmt.Errorf("its spec has what only cert-manager can serve: %w", unknown[0])
	case len(validation.IsDNS1123Subdomain(spec.SecretName)) > 0:
		return release.Certificate{}, errors.New("its spec.secretName is missing or not a valid name")
	}
	profile, err := spec.profile()
	return release.Certificate{
		Secret: manifest.NewID(manifest.Secret, id.Namespace, spec.SecretName), Profile: profile,
		Labels: spec.SecretTemplate.Labels, Annotations: spec.SecretTemplate.Annotations,
	}, err
}

// profile keeps cert-manager's defaults, on which a chart's server may rely: RSA, 90 days, and good for any use.
func (s *certificateSpec) profile() (pki.Profile, error) {
	p := pki.Profile{
		CommonName: s.CommonName, Organizations: s.Subject.Organizations, Units: s.Subject.OrganizationalUnits,
		Hosts: slices.Concat(s.DNSNames, s.IPAddresses), URIs: s.URIs, Emails: s.EmailAddresses, CA: s.IsCA,
		Server: slices.Contains(s.Usages, "server auth"), Client: slices.Contains(s.Usages, "client auth"),
		Duration: v1alpha1.DefaultCertificateDuration,
		Key: pki.KeySpec{
			Algorithm: cmp.Or(s.PrivateKey.Algorithm, pki.RSA),
			Size:      s.PrivateKey.Size, PKCS8: s.PrivateKey.Encoding == "PKCS8",
		},
	}
	if s.Duration != nil {
		p.Duration = s.Duration.Duration
	}
	p.RenewBefore = p.Duration / 100 * time.Duration(s.RenewBeforePercentage)
	if s.RenewBefore != nil {
		p.RenewBefore = s.RenewBefore.Duration
	}
	i := slices.IndexFunc(s.Usages, func(usage string) bool { return !slices.Contains(servedUsages, usage) })
	if i >= 0 {
		return p, fmt.Errorf("its usage %q can be served only by cert-manager", s.Usages[i])
	}
	if p.Duration < 3*time.Second {
		return p, errors.New("its spec.duration is under 3s")
	}
	if p.CommonName == "" && len(p.Hosts)+len(p.URIs)+len(p.Emails) == 0 {
		return p, errors.New("it has no names")
	}
	return p, p.Key.Validate()
}
