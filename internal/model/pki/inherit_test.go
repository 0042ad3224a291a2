package pki

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnInheritedRoot(t *testing.T) {
	root := userCA("theirs", nil)
	theirs := must(must(New(signedBy(root), epoch)).Issue(server, epoch))
	for name, test := range map[string]func(*rig){
		"is trusted only by the clients of its Secret": func(r *rig) {
			r.Expect(names(restarted(r.Authority).RootsOf("ns/tls"))).To(ConsistOf(first, "theirs"))
			r.Expect(names(r.RootsOf("ns/other"))).To(ConsistOf(first))
		},
		"lasts as long as its certificate": func(r *rig) {
			r.ExpireInherited(onDay(90))
			r.Expect(r.RootsOf("ns/tls")).To(HaveLen(2))
			r.ExpireInherited(onDay(91))
			r.Expect(r.RootsOf("ns/tls")).To(HaveLen(1))
		},
		"ends with a rotation": func(r *rig) {
			r.follow(requesting(ownRoot, "once"), onDay(1))
			r.Switch(onDay(90))
			r.Expect(names(r.Outgoing())).To(ConsistOf(first, "theirs"))
			r.Settle()
			r.Expect(names(r.RootsOf("ns/tls"))).To(ConsistOf(second))
		},
		"is the certificate itself where no root came with it": func(r *rig) {
			r.Inherit("ns/bare", theirs, nil)
			r.Expect(names(r.RootsOf("ns/bare"))).To(ConsistOf(first, "web"))
		},
		"is not needed for the authority's own certificate": func(r *rig) {
			r.Inherit("ns/own", r.pair, root.Chain)
			r.Expect(names(r.RootsOf("ns/own"))).To(ConsistOf(first))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ownRoot)
			r.Inherit("ns/tls", theirs, root.Chain)
			test(r)
		})
	}
}
