package issuer

import (
	"maps"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/model/pki"
)

// caBundleLag is ample time for API servers to take up a caBundle.
const caBundleLag = time.Second

// Call is one caBundle whose server has one of the issuer's certificates.
type Call struct {
	// Field names the caBundle among all in the cluster.
	Field string
	Host  string
}

// TakeOver has a caBundle that is about to get the bundle's CA keep the roots that it has, as its server may present
// another CA's certificate for some time yet. No other caBundle gets them.
func (i *Issuer) TakeOver(c *Certificate, call Call, roots pki.Certificates) {
	i.InheritCABundle(call.Field, keyOf(c.Secret), roots, i.in.Now, i.Policy.Overlap+c.Profile.Duration)
}

// formerPair returns another CA's certificate in the Secret, with the roots that vouch for it, if every call trusts
// it.
func (i *Issuer) formerPair(c *Certificate) (*pki.Pair, pki.Certificates) {
	if len(c.Calls) == 0 || i.LastTakeover().IsZero() {
		return nil, nil
	}
	pair := c.Live.Pair
	if pair == nil { // Its maker may have written only the keys that the chart reads.
		data := map[string][]byte{}
		for _, key := range slices.Sorted(maps.Keys(c.Keys)) {
			if value := c.Live.Data[key]; value != nil {
				data[string(c.Keys[key])] = value
			}
		}
		pair = pki.TLSLayout.Read(data)
	}
	if pair == nil || !i.in.Now.Before(pair.Chain[0].NotAfter) {
		return nil, nil
	}
	for _, call := range c.Calls {
		if !pair.Chain.Under(i.Inherited[call.Field].Roots) || pair.Chain[0].VerifyHostname(call.Host) != nil {
			return nil, nil
		}
	}
	return pair, i.Inherited[c.Calls[0].Field].Roots
}

// awaitsCallers reports whether a call may not trust the bundle's CA yet.
func (i *Issuer) awaitsCallers(c *Certificate) bool {
	if c.CallerLags {
		c.Live.trustedSince = time.Time{}
		return true
	}
	if c.Live.trustedSince.IsZero() {
		c.Live.trustedSince = i.in.Now
	}
	effective := c.Live.trustedSince.Add(caBundleLag)
	if !i.in.Now.Before(effective) {
		return false
	}
	i.found.WakeAt(effective)
	return true
}

// endTakeovers drops the roots that caBundles have kept as a rotation does: after the overlap, once no server presents
// a certificate under them.
func (i *Issuer) endTakeovers(seen Sighting) Look {
	since := i.LastTakeover()
	switch ends := since.Add(i.Policy.Overlap); {
	case since.IsZero():
		return ForgetSighting
	case i.in.Now.Before(ends):
		i.found.WakeAt(ends)
		return ForgetSighting
	case seen.Doubt != "":
		i.found.Warnf("the CA that was taken over stays in the caBundles for now, since %s", seen.Doubt)
	case !seen.Ended.IsZero():
		i.EndTakeovers()
		i.found.WakeAt(i.in.Now)
		return ForgetSighting
	}
	return LookAgain
}
