package pki

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// The roots that ownRoot makes on days 0, 1 and 2.
const (
	first  = "mesh root 2030-01-01 00:00:00.000"
	second = "mesh root 2030-01-02 00:00:00.000"
	third  = "mesh root 2030-01-03 00:00:00.000"
)

func (r *rig) issuerOn(day int) string {
	return must(r.Issue(server, onDay(day))).Chain[0].Issuer.CommonName
}

func TestARotationGoesThroughItsStages(t *testing.T) {
	r, policy := newRig(t, ownRoot), requesting(ownRoot, "once")
	r.follow(policy, onDay(1))
	r.expectStage("Trusting", first, second)
	r.Expect(r.StageEnds(2*day)).To(BeZero(), "the overlap counts from when every target has both roots")
	r.Since = onDay(2)

	r.Authority = restarted(r.Authority)
	r.follow(policy, onDay(3))
	r.Expect(r.StageEnds(2 * day)).To(Equal(onDay(4)))
	r.Expect(r.StageEnds(1000*day)).To(Equal(onDay(451)), "Trusting takes at most half of what is left of the old root")
	r.Expect(r.Fault(r.pair, server, onDay(3))).To(BeEmpty())
	r.Expect(r.issuerOn(3)).To(Equal(first))

	r.Switch(onDay(90))
	r.expectStage("Switching", first, second)
	r.Expect(r.Authority).To(And(HaveField("RetiredUntil", onDay(90)), HaveField("Since", BeZero())))
	r.Expect(r.Fault(r.pair, server, onDay(4))).To(Equal("is from the old signer"))
	r.Expect(r.issuerOn(4)).To(Equal(second))

	r.Settle()
	r.follow(policy, onDay(6))
	r.expectStage("Stable", second)
}

func TestWhatStartsARotation(t *testing.T) {
	due := onDay(600).Add(-100 * time.Second)
	onRequest := changed(ownRoot, func(p *Policy) { p.OnRequest = true })
	for name, c := range map[string]struct {
		policy Policy
		now    time.Time
		stage  string
	}{
		"a root that is not due":         {ownRoot, due.Add(-time.Second), "Stable"},
		"a root at two thirds":           {ownRoot, due, "Trusting"},
		"room for two long overlaps":     {changed(ownRoot, func(p *Policy) { p.Overlap = 200 * day }), onDay(500), "Trusting"},
		"a young root, whatever overlap": {changed(ownRoot, func(p *Policy) { p.Overlap = 900 * day }), onDay(299), "Stable"},
		"another algorithm":              {changed(ownRoot, func(p *Policy) { p.Algorithm = Ed25519 }), onDay(1), "Trusting"},
		"another duration":               {changed(ownRoot, func(p *Policy) { p.Duration = day }), onDay(1), "Stable"},
		"an old root, on request only":   {onRequest, onDay(899), "Stable"},
		"the request":                    {requesting(onRequest, "now"), onDay(1), "Trusting"},
	} {
		r := newRig(t, ownRoot)
		r.follow(c.policy, c.now)
		r.Expect(r.Stage).To(BeEquivalentTo(c.stage), name)
	}
}

func TestARequestWaitsForTheRotationUnderWay(t *testing.T) {
	r, again := newRig(t, ownRoot), requesting(ownRoot, "again")
	r.follow(requesting(ownRoot, "once"), onDay(1))
	r.follow(again, onDay(2))
	r.expectStage("Trusting", first, second)
	r.Switch(onDay(1000))
	r.Expect(r.RetiredUntil).To(Equal(onDay(900)), "no certificate outlives its root")
	r.follow(again, onDay(2))
	r.expectStage("Switching", first, second)
	r.Expect(r.Token).To(Equal("once"))

	r.Expect(r.Follow(again, true, onDay(2))).To(Succeed(), "unless that one lingers")
	r.expectStage("Trusting", first, second, third)
	r.Expect(r.Token).To(Equal("again"))
}

func TestALostKeyRotatesFromThePublishedRoot(t *testing.T) {
	for name, lose := range map[string]func(*Authority) *Authority{
		"with its Secret": func(a *Authority) *Authority { return Recovered(a.Published(), "") },
		"by damage":       func(a *Authority) *Authority { a.Active.Key = "damaged"; return restarted(a) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, ownRoot)
			r.Authority = lose(r.Authority)
			r.follow(ownRoot, onDay(1))
			r.expectStage("Trusting", first, second)
			r.Expect(r.Fault(r.pair, server, onDay(70))).To(BeEmpty(), "a renewal waits until the new root is trusted")
			r.Expect(r.Fault(r.pair, server, onDay(90))).To(Equal("has expired"))
			r.Since = onDay(70)
			r.Expect(r.Fault(r.pair, server, onDay(70))).To(Equal("is due for renewal"))
			r.Expect(r.issuerOn(70)).To(Equal(second))
		})
	}
}

func TestARootOnRequestIsNotReplacedUnasked(t *testing.T) {
	for next, policy := range map[string]Policy{second: ownRoot, "theirs": signedBy(userCA("theirs", nil))} {
		r := newRig(t, ownRoot)
		r.Authority, policy.OnRequest = Recovered(r.Published(), "served"), true
		r.Expect(r.Follow(requesting(policy, "served"), false, onDay(1))).To(MatchError(ErrNotRequested))
		r.expectStage("Stable", first)
		r.follow(requesting(policy, "new"), onDay(1))
		r.expectStage("Trusting", first, next)
	}
}

func TestTheUsersCA(t *testing.T) {
	root := userCA("root", nil)
	original, other := signedBy(userCA("ca", root), root), signedBy(userCA("other", nil))
	for name, test := range map[string]func(*rig){
		"is never stored with its key": func(r *rig) {
			r.Expect(restarted(r.Authority).Active.Key).To(BeEmpty())
		},
		"needs no rotation for a new intermediate": func(r *rig) {
			r.follow(signedBy(userCA("renewed", root), root), onDay(1))
			r.expectStage("Stable", "root")
			r.Expect(r.Fault(r.pair, server, onDay(1))).To(Equal("is from the old signer"))
			r.Expect(r.issuerOn(1)).To(Equal("renewed"))
		},
		"rotates to a new root, and back": func(r *rig) {
			r.follow(other, onDay(1))
			r.expectStage("Trusting", "root", "other")
			r.Expect(r.Fault(r.pair, server, onDay(70))).To(BeEmpty())
			r.follow(original, onDay(2))
			r.Switch(onDay(90))
			r.expectStage("Switching", "root", "other")
			r.Settle()
			r.expectStage("Stable", "root")
		},
		"gives way to a root of the operator's": func(r *rig) {
			r.follow(ownRoot, onDay(1))
			r.expectStage("Trusting", "root", second)
		},
		"changes nothing while it is unusable": func(r *rig) {
			r.follow(Policy{External: true}, onDay(1))
			r.expectStage("Stable", "root")
			r.Expect(r.Fault(nil, server, onDay(1))).To(BeEmpty())
			r.Expect(New(Policy{External: true}, epoch)).To(BeNil())
		},
		"declines a request": func(r *rig) {
			r.follow(requesting(original, "now"), onDay(1))
			r.expectStage("Stable", "root")
			r.Expect(r.Authority).To(And(HaveField("Token", "now"), HaveField("Declined", true)))
		},
	} {
		t.Run(name, func(t *testing.T) { test(newRig(t, original)) })
	}
}

func TestWhatIsNotWhole(t *testing.T) {
	signer := must(NewRoot("root", day, ECDSA, epoch))
	for name, a := range map[string]*Authority{
		"none": nil, "no signer": {Stage: stable}, "no roots": {Stage: stable, Active: &Signer{}},
		"an unknown stage": {Stage: "Other", Active: signer}, "nothing to trust": {Stage: trusting, Active: signer},
		"a stray signer": {Stage: stable, Active: signer, Next: signer},
		"no next roots":  {Stage: trusting, Active: signer, Next: &Signer{}},
	} {
		NewWithT(t).Expect(a.Whole()).To(BeFalse(), name)
	}
}
