package issuer

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/internal/model/pki"
)

// Hold is why an object cannot be given its certificate or its CA.
type Hold struct {
	// Detail completes a sentence that begins with the object's name.
	Detail string
	// Final means that waiting will not help.
	Final bool
}

// Content is what a certificate's Secret is to hold.
type Content struct {
	Data map[string][]byte
	// Because is set if a certificate has just been issued, and says what was wrong with the last.
	Because string
}

// Write is what the rollout knows when it comes to a certificate's Secret.
type Write struct {
	Type corev1.SecretType
	// Creates means that the Secret does not exist. It may have been deleted since it was read for the issuer.
	Creates bool
	// RolledOut is false while something may still call the server by an old name.
	RolledOut bool
}

// SecretData issues a certificate if need be.
func (i *Issuer) SecretData(c *Certificate, w Write) (Content, *Hold) {
	switch {
	case i.Authority == nil:
		return Content{}, &Hold{Detail: i.Lacks}
	case (w.Creates || c.Live.Data == nil) && c.hasOtherRoot(i.Authority):
		return Content{}, &Hold{Detail: "is not put back while istiod has another root"}
	}
	// Another CA's certificate stays no longer than need be, as the rest of the rollout may need the new one.
	former, vouching := i.formerPair(c)
	if former != nil && !w.RolledOut && i.awaitsCallers(c) {
		return Content{Data: i.dataOf(c, w, former, pki.Union(c.Roots(i.Authority), vouching).PEM())}, nil
	}
	pair, because, err := i.pairFor(c, w.RolledOut)
	switch {
	case err != nil:
		detail := "cannot be issued: " + err.Error() + "; change the certificate or the CA"
		return Content{}, &Hold{Detail: detail, Final: true}
	case pair == nil:
		return Content{}, &Hold{Detail: i.Lacks}
	}
	return Content{Data: i.dataOf(c, w, pair, c.rootsBeside(i.Authority, pair, i.in.Now)), Because: because}, nil
}

func (i *Issuer) dataOf(c *Certificate, w Write, pair *pki.Pair, roots []byte) map[string][]byte {
	layout := c.Layout()
	standard, data := pki.TLSLayout.Write(pair, i.Published()), layout.Write(pair, i.Published())
	standard[pki.TLSLayout.Roots], data[layout.Roots] = roots, roots
	if c.Mesh && w.Type == corev1.SecretTypeTLS {
		maps.Copy(data, standard) // That type demands these keys.
	}
	for key, source := range c.Keys {
		data[key] = standard[string(source)]
	}
	return data
}

// pairFor returns nil if there is no certificate, and nobody can sign one.
func (i *Issuer) pairFor(c *Certificate, rolledOut bool) (pair *pki.Pair, because string, err error) {
	s, profile, now := c.Live, c.profile(i.Policy.Algorithm), i.in.Now
	if !rolledOut && c.IsUnder(i.Authority) {
		profile = profile.Keeping(s.Pair)
	}
	why := i.Fault(s.Pair, profile, now)
	switch {
	case why == "" || c.keepsPair(now):
		return s.Pair, "", nil
	case i.Fault(s.pending, profile, now) == "": // A write that is refused is tried again with the same certificate.
		return s.pending, "", nil
	}
	if pair, err = i.Issue(profile, now); err != nil {
		return nil, "", err
	}
	s.pending = pair
	return pair, "the last one " + why, nil
}
