package authority

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/pki"
)

func TestWhatAMemberLacks(t *testing.T) {
	terms := pki.Terms{ID: "ca", Step: 3}
	reporting := func(trust v1alpha1.FleetTrust) Member {
		return Member{Sight: Live, HasBundle: true, Follows: true, Granted: terms,
			Status: &v1alpha1.AuthorityStatus{Fleet: &trust, WaitingFor: "istiod"}}
	}
	for name, c := range map[string]struct {
		member Member
		want   string
	}{
		"done":                 {reporting(v1alpha1.FleetTrust{ID: "ca", Step: 3, Done: true}), ""},
		"at work":              {reporting(v1alpha1.FleetTrust{ID: "ca", Step: 3}), "to finish, which waits for istiod"},
		"done a step before":   {reporting(v1alpha1.FleetTrust{ID: "ca", Step: 2, Done: true}), "to take up the change"},
		"done for another":     {reporting(v1alpha1.FleetTrust{ID: "other", Step: 3, Done: true}), "to take up the change"},
		"unreachable":          {Member{Sight: Unreachable}, "to answer, or to be taken out of the fleet"},
		"not yet seen":         {Member{Sight: Connecting}, "to answer, or to be taken out of the fleet"},
		"waiting its turn":     {Member{Sight: Live}, ""},
		"being given a bundle": {Member{Sight: Live, Joining: true}, "to get its bundle"},
		"about to issue":       {Member{Sight: Live, HasBundle: true, Follows: true, Granted: terms}, "to take up the change"},
		"with no certificate":  {Member{Sight: Live, HasBundle: true, Follows: true, Granted: terms, Settled: true}, ""},
		"with a stale Secret": {
			Member{Sight: Live, HasBundle: true, Follows: true, Settled: true, Failure: "forbidden"},
			"to accept its intermediate: forbidden",
		},
		"with a CA of its own": {
			Member{Sight: Live, HasBundle: true, Settled: true, Status: &v1alpha1.AuthorityStatus{}},
			"to get the revision that has spec.authority",
		},
	} {
		NewWithT(t).Expect(c.member.lacks(terms)).To(Equal(c.want), name)
	}
}

// running returns a stable fleet of two.
func running(t *testing.T) (w *world, a, b *site) {
	w = newWorld(t)
	a, b = w.add("a", nil), w.add("b", nil)
	w.Expect(w.wait()).To(Equal(stable))
	return w, a, b
}

func TestAnUnreachableMemberHoldsAStageUntilItIsTakenOut(t *testing.T) {
	w, a, b := running(t)
	first := a.root
	b.Sight = Unreachable
	w.request("1")
	w.Expect([]v1alpha1.Stage{w.wait(), w.wait()}).To(HaveEach(trusting))
	w.Expect(w.outcome.Status.WaitingFor).To(HavePrefix("cluster b to answer"))
	w.sites = w.sites[:1]
	w.Expect([]v1alpha1.Stage{w.wait(), w.wait()}).To(HaveExactElements(switching, stable))
	w.Expect(a.handed).To(HaveExactElements(Not(Equal(first))))

	// When it is listed again, it trusts the new root for an overlap before it signs under it.
	b.Sight, w.sites = Live, append(w.sites, b)
	w.settle()
	w.Expect(b.root).To(Equal(first))
	w.Expect(b.trusts(a)).To(BeTrue())
	w.Expect([]v1alpha1.Stage{w.wait(), w.wait()}).To(HaveExactElements(switching, stable))
	w.Expect(b.handed).To(Equal(a.handed))
}

func TestAMemberThatIsListedAgainGetsAWholeOverlap(t *testing.T) {
	w, _, b := running(t)
	w.sites = w.sites[:1]
	w.request("1")
	w.settle()
	w.now, w.sites = w.now.Add(overlap), append(w.sites, b)
	w.settle()
	w.Expect(w.outcome.Status.Stage).To(Equal(trusting))
	w.Expect(w.wait()).To(Equal(switching))

	w.sites = nil
	w.Expect([]v1alpha1.Stage{w.wait(), w.wait()}).To(HaveEach(switching), "with no cluster listed")
}

func TestANewClusterAndMovingMeshesTrustEachOther(t *testing.T) {
	for overlaps := range 2 {
		w := newWorld(t)
		old := w.add("old", w.newCA("old"))
		first := old.root
		for range overlaps {
			w.wait()
		}
		old.InTurn = true
		joiner := w.add("new", nil)
		for range 4 {
			for _, s := range []*site{joiner, old} {
				w.deliver(s)
				w.operate(s)
				if joiner.pair != nil {
					w.Expect(joiner.trusts(old) && old.trusts(joiner) && joiner.handed.Has(first)).To(BeTrue())
				}
				s.handed = s.roots
			}
		}
		w.Expect(joiner.pair).NotTo(BeNil())
		w.wait()
		w.Expect(w.wait()).To(Equal(stable))
		w.Expect([]pki.Certificates{old.handed, joiner.handed}).To(HaveEach(Equal(w.state.CA.Active.Roots)))
	}
}

func TestABackupTakesNoMemberBack(t *testing.T) {
	w, a, b := running(t)
	backup, secret := w.state, a.secret
	reload(w, &backup)
	w.request("1")
	w.wait()
	w.wait()
	roots := a.roots
	a.secret = secret
	w.operate(a)
	w.Expect(a.roots).To(Equal(roots), "with its own Secret restored")

	w.state = backup
	w.add("joiner", nil)
	for _, sight := range []Sight{Connecting, Unreachable, Live} {
		a.Sight, b.Sight = sight, sight
		w.decide()
		w.Expect(w.outcome.Issuer).To(BeNil())
		w.Expect(w.state.CA.Next).To(BeNil(), "a request that was served makes no second root")
	}
}

func TestARequestDuringARotationQueuesAnother(t *testing.T) {
	w, _, _ := running(t)
	w.request("1")
	w.settle()
	w.request("2")
	w.Expect([]v1alpha1.Stage{w.wait(), w.wait(), w.wait(), w.wait()}).
		To(HaveExactElements(switching, trusting, switching, stable))
	w.Expect(w.outcome.Status.LastHandledRotation).To(Equal("2"))
}

func TestAMeshUnderTheSameCANeedsNoOverlap(t *testing.T) {
	w := newWorld(t)
	w.useCA(w.newCA("company"))
	a := w.add("a", w.userCA)
	w.settle()
	w.Expect(w.outcome.Status.Stage).To(Equal(stable))
	w.Expect(a.pair.Chain).To(HaveLen(2), "the mesh's CA and the member's")
}

func TestOnlyARequestChangesTheRoot(t *testing.T) {
	for name, c := range map[string]struct {
		harm    func(w *world)
		message string
	}{
		"lost": {func(w *world) { w.state = State{} }, "is lost: restore Secret system/ca"},
		"lost with the status": {
			func(w *world) { w.state, w.fleet.Status.Authority = State{}, nil }, "is lost: restore Secret system/ca",
		},
		"restored from before a rotation": {func(w *world) {
			backup := w.state
			reload(w, &backup)
			w.request("1")
			w.wait()
			w.state = backup
		}, "older than what its members have"},
		"restored with the user's earlier CA": {func(w *world) {
			earlier := w.newCA("earlier")
			w.useCA(earlier)
			w.request("1")
			w.wait()
			w.wait()
			backup := w.state
			reload(w, &backup)
			w.useCA(w.newCA("later"))
			w.request("2")
			w.wait()
			w.state, w.userCA = backup, earlier
		}, "older than what its members have"},
		"replaced by the user's": {func(w *world) { w.useCA(w.newCA("company")) }, "has another root than the mesh"},
		"expired":                {func(w *world) { w.now = w.now.Add(600 * time.Hour) }, "has expired"},
	} {
		t.Run(name, func(t *testing.T) {
			w, a, b := running(t)
			c.harm(w)
			before := a.root
			w.settle()
			w.Expect(w.outcome.Issuer).To(BeNil())
			w.Expect(w.outcome.Fault.Reason).To(Equal(v1alpha1.ReasonMeshRootConflict))
			w.Expect(w.outcome.Fault.Message).To(And(ContainSubstring(c.message), ContainSubstring("rotate-ca fleet/mesh")))

			w.request("remedy")
			w.wait()
			w.Expect(w.wait()).To(Equal(stable))
			w.Expect(a.root).NotTo(Equal(before))
			w.Expect([]pki.Certificates{a.handed, b.handed}).To(HaveEach(HaveExactElements(a.root)))
		})
	}
}

func TestARootWithNoMeshRotatesByItself(t *testing.T) {
	w, _, _ := running(t)
	w.Expect(w.outcome.Status.RenewsAt).To(BeNil())
	w.now = w.now.Add(401 * time.Hour)
	w.decide()
	w.Expect(w.outcome.Warnings).To(ConsistOf(ContainSubstring("rotates only on request")))
	w.fleet.Spec.Bundle.Certificates = nil
	w.decide()
	w.Expect(w.outcome.Status.Stage).To(Equal(trusting))
}

func TestAMemberFollowsTheFleetsAlgorithm(t *testing.T) {
	w := newWorld(t)
	w.fleet.Spec.Authority.Algorithm = "RSA"
	a := w.add("a", nil)
	w.deliver(a)
	w.operate(a)
	w.Expect(a.ca.Active.Algorithm()).To(Equal(pki.RSA))
	before := a.secret
	w.settle()
	w.Expect(a.secret).To(Equal(before))
}

func TestAUsersCAMustLeaveRoomBelowIt(t *testing.T) {
	w := newWorld(t)
	w.add("a", nil)
	w.useCA(w.newCA("company"))
	w.userCA.Chain[0].MaxPathLen = 1
	w.decide()
	w.Expect(w.outcome.Fault.Reason).To(Equal(v1alpha1.ReasonAuthorityInvalid))
	w.fleet.Spec.Bundle.Certificates = nil
	w.decide()
	w.Expect(w.outcome.Fault).NotTo(HaveOccurred())
}

func TestByDefaultAMemberHasTwoYearsInHand(t *testing.T) {
	const year = 365 * 24 * time.Hour
	w := newWorld(t)
	w.fleet.Spec.Authority = &v1alpha1.Authority{}
	w.add("a", nil)
	w.decide()
	grant, renewAt, err := w.outcome.Issuer.Grant("a", nil, w.now)
	w.Expect(err).NotTo(HaveOccurred())
	w.Expect(renewAt.Sub(w.now)).To(Equal(year))
	w.Expect(grant.Pair.Chain[0].NotAfter.Sub(renewAt)).To(Equal(2 * year))
	kept, _, _ := w.outcome.Issuer.Grant("a", grant, renewAt.Add(-time.Second))
	renewed, _, _ := w.outcome.Issuer.Grant("a", grant, renewAt)
	w.Expect(kept.Data()).To(Equal(grant.Data()))
	w.Expect(renewed.Pair.KeyPEM).NotTo(Equal(grant.Pair.KeyPEM))
}
