package pki

import (
	"crypto/rand"
	"crypto/x509"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestHowIstiodLags(t *testing.T) {
	root := func(name string) *Signer { return must(NewRoot(name, day, ECDSA, epoch)) }
	old, next, other := root("old"), root("new"), root("other")
	template := must(Profile{CommonName: "old", CA: true, Duration: 2 * day}.template(epoch))
	der := must(x509.CreateCertificate(rand.Reader, template, template, old.private.Public(), old.private))
	resigned := must(x509.ParseCertificate(der))
	both := Union(old.Roots, next.Roots)
	before, during := &Authority{Active: old}, &Authority{Active: old, Next: next}
	switched, after := &Authority{Active: next, Retired: old.Roots}, &Authority{Active: next, Dropped: old.Roots}
	for name, c := range map[string]struct {
		authority *Authority
		taken     Certificates
		want      Lag
	}{
		"the root":                       {before, old.Roots, InStep},
		"the root, among others":         {before, Union(old.Roots, other.Roots), InStep},
		"a root of its own":              {before, other.Roots, OtherRoot},
		"the root, signed again":         {before, Certificates{resigned}, LacksRoot},
		"nothing, in a rotation":         {during, nil, LacksRoot},
		"the old root, in a rotation":    {during, old.Roots, LacksRoot},
		"both roots, in a rotation":      {during, both, InStep},
		"a root that does not sign yet":  {during, next.Roots, OtherRoot},
		"the old root, after the switch": {switched, old.Roots, LacksRoot},
		"both roots, after the rotation": {after, both, KeepsRoot},
		"the new root, afterwards":       {after, next.Roots, InStep},
	} {
		NewWithT(t).Expect(c.authority.LagOf(c.taken)).To(Equal(c.want), name)
	}
}

func TestWhichRootsGoBesideANewIntermediate(t *testing.T) {
	r := newRig(t, ownRoot)
	old := r.Published().PEM()
	r.follow(requesting(ownRoot, "once"), onDay(1))
	r.HoldRoots(server, onDay(1))
	both, other := r.Published().PEM(), userCA("other", nil).Chain.PEM()
	commented := append([]byte("# the root\n"), old...)
	for name, c := range map[string]struct {
		taken []byte
		after time.Duration
		want  []byte
	}{
		"those that istiod has":                 {old, time.Minute, old},
		"in its own spelling":                   {commented, time.Minute, commented},
		"the published ones, after the hold":    {old, 3 * time.Minute, both},
		"never a root that someone has added":   {append(other, old...), time.Minute, both},
		"never roots that it does not lead to":  {r.Next.Roots.PEM(), time.Minute, both},
		"the published ones, if it has nothing": {nil, time.Minute, both},
	} {
		r.Expect(r.RootsForIstiod(c.taken, r.pair, onDay(1).Add(c.after))).To(Equal(c.want), name)
	}

	r.HoldRoots(server, onDay(1).Add(time.Second))
	r.Expect(r.HeldUntil).To(Equal(onDay(1).Add(3*time.Minute)), "a retry stores nothing")
	r.HoldRoots(Profile{Duration: time.Minute}, onDay(1))
	r.Expect(r.HeldUntil).To(Equal(onDay(1).Add(10*time.Second)), "a short life has a short hold")
}
