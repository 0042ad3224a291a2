package build

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// maxCertificates is the bound of status.certificates in the CRD.
const maxCertificates = 64

func certificateOf(spec *v1alpha1.Certificate) release.Certificate {
	profile := pki.Profile{CommonName: spec.Name, CA: spec.CA, Server: !spec.CA, Duration: spec.GetDuration()}
	if spec.Service != "" {
		qualified := spec.Service + "." + spec.Namespace
		profile.Hosts = []string{spec.Service, qualified, qualified + ".svc", qualified + ".svc.cluster.local"}
	}
	for _, host := range spec.DNSNames {
		if !slices.Contains(profile.Hosts, host) {
			profile.Hosts = append(profile.Hosts, host)
		}
	}
	return release.Certificate{
		Name: spec.Name, Secret: manifest.NewID(manifest.Secret, spec.Namespace, spec.SecretName), Profile: profile,
		Keys: spec.Keys, Mesh: spec.CA, Service: spec.Service, InjectInto: spec.InjectInto,
	}
}

// checkCertificates finds what the CRD's schema cannot.
func checkCertificates(certificates []release.Certificate, reserved func(manifest.ID) bool) []*fault.Fault {
	var faults []*fault.Fault
	if len(certificates) > maxCertificates {
		faults = append(faults, fault.Invalidf(v1alpha1.ReasonCertificateInvalid,
			"the bundle has %d certificates, and the limit is %d: split it", len(certificates), maxCertificates))
	}
	writers := map[manifest.ID]string{}
	for _, c := range certificates {
		problems := problemsOf(c)
		if other, taken := writers[c.Secret]; taken {
			problems = append(problems,
				fmt.Sprintf("certificate %s also writes %s: keep one of the two", other, c.Secret))
		}
		writers[c.Secret] = c.Name
		for _, id := range []manifest.ID{c.Secret, c.Issuer} {
			if reserved(id) {
				problems = append(problems, reservedFault(v1alpha1.ReasonCertificateInvalid, id).Message)
			}
		}
		for _, problem := range problems {
			faults = append(faults,
				fault.Invalidf(v1alpha1.ReasonCertificateInvalid, "certificate %s: %s", c.Name, problem))
		}
	}
	return faults
}

func problemsOf(c release.Certificate) []string {
	var problems []string
	add := func(format string, args ...any) { problems = append(problems, fmt.Sprintf(format, args...)) }
	for _, key := range slices.Sorted(maps.Keys(c.Keys)) {
		if len(validation.IsConfigMapKey(key)) > 0 || c.Mesh && pki.IsIstioKey(key) {
			add("%q cannot be an extra key of its Secret: rename it", key)
		}
	}
	for _, host := range c.Profile.Hosts {
		if strings.Contains(host, ":") && len(validation.IsValidIPForLegacyField(nil, host, false, nil)) > 0 {
			add("%q is neither a DNS name nor an IP address: correct it", host)
		}
	}
	for i, target := range c.InjectInto {
		if _, err := labels.Parse(target.LabelSelector); err != nil {
			add("injectInto[%d].labelSelector: %v: write it as for kubectl --selector", i, err)
		}
		if group := manifest.Injectable[target.Kind].Group; target.Group != "" && target.Group != group {
			add("injectInto[%d]: %s is in group %s: correct the group, or leave it out", i, target.Kind, group)
		}
	}
	return problems
}
