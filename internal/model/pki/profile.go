package pki

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"time"
)

// Profile is a certificate to be issued. It is part of the stored format.
type Profile struct {
	CommonName    string   `json:"commonName,omitempty"`
	Organizations []string `json:"organizations,omitempty"`
	Units         []string `json:"units,omitempty"`
	// Hosts are DNS names and IP addresses.
	Hosts  []string `json:"hosts,omitempty"`
	URIs   []string `json:"uris,omitempty"`
	Emails []string `json:"emails,omitempty"`
	CA     bool     `json:"ca,omitempty"`
	Server bool     `json:"server,omitempty"`
	Client bool     `json:"client,omitempty"`

	Duration time.Duration `json:"duration"`
	// RenewBefore is how long before its expiry the certificate is renewed. Zero means a third of its life.
	RenewBefore time.Duration `json:"renewBefore,omitempty"`
	// Key has no algorithm where the authority's applies.
	Key KeySpec `json:"key,omitzero"`
}

// backdate allows for clocks that run behind ours, without eating into a short life.
func (p Profile) backdate() time.Duration {
	return min(5*time.Minute, p.Duration/100).Truncate(time.Second)
}

func (p Profile) template(now time.Time) (*x509.Certificate, error) {
	now = now.Truncate(time.Second)
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: p.CommonName, Organization: p.Organizations, OrganizationalUnit: p.Units},
		NotBefore: now.Add(-p.backdate()), NotAfter: now.Add(p.Duration.Truncate(time.Second)),
		KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true, IsCA: p.CA, EmailAddresses: p.Emails,
	}
	if p.CA {
		template.KeyUsage |= x509.KeyUsageCertSign | x509.KeyUsageCRLSign
	} else if p.Key.Algorithm == RSA {
		template.KeyUsage |= x509.KeyUsageKeyEncipherment
	}
	if p.Server {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	if p.Client {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageClientAuth)
	}
	for _, host := range p.Hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	for _, text := range p.URIs {
		uri, err := url.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%q is not a URI", text)
		}
		template.URIs = append(template.URIs, uri)
	}
	return template, nil
}

// Keeping returns the profile with the hosts of a certificate in use added to its own.
func (p Profile) Keeping(pair *Pair) Profile {
	leaf := pair.Chain[0]
	p.Hosts = slices.Clone(p.Hosts)
	for _, name := range leaf.DNSNames {
		if !slices.Contains(p.Hosts, name) {
			p.Hosts = append(p.Hosts, name)
		}
	}
	for _, ip := range leaf.IPAddresses {
		if !p.Covers(ip.String()) {
			p.Hosts = append(p.Hosts, ip.String())
		}
	}
	return p
}

// Covers reports whether a client that calls host would accept the certificate.
func (p Profile) Covers(host string) bool {
	template, err := p.template(time.Time{})
	return err == nil && template.VerifyHostname(host) == nil
}

// issue makes a new key and its certificate, which is self-signed if signer is nil and never outlives its signer.
func issue(p Profile, signer *Signer, now time.Time) (*Pair, error) {
	template, err := p.template(now)
	if err != nil {
		return nil, err
	}
	key, err := p.Key.generate()
	if err != nil {
		return nil, err
	}
	parent, parentKey := template, key
	if signer != nil {
		parent, parentKey = signer.Chain[0], signer.private
		if signer.NotAfter().Before(template.NotAfter) {
			template.NotAfter = signer.NotAfter()
		}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), parentKey)
	if err != nil {
		return nil, fmt.Errorf("signing: %w", err)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, fmt.Errorf("reading the new certificate: %w", err)
	}
	pair := &Pair{Chain: Certificates{certificate}, private: key}
	pair.KeyPEM, err = encodeKey(key, p.Key.PKCS8)
	if err != nil || signer == nil {
		return pair, err
	}
	pair.Chain = slices.Concat(pair.Chain, signer.Chain.without(signer.Roots))
	return pair, signer.permits(pair, now)
}

// permits catches a user's CA whose constraints make what it signs worthless.
func (s *Signer) permits(pair *Pair, now time.Time) error {
	if pair.Chain.verify(s.Roots, now) == nil {
		return errors.New("the CA's constraints do not allow this certificate's names")
	}
	if pair.Chain[0].IsCA && !s.Allows(1) {
		return errors.New("the CA's path length allows no further CA below it")
	}
	return nil
}
