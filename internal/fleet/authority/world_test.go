package authority

import (
	"crypto/x509"
	"encoding/json"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/pki"
)

const overlap = time.Hour

var meshProfile = pki.Profile{CommonName: "mesh", CA: true, Duration: 200 * time.Hour, Key: pki.KeyFor(pki.ECDSA, true)}

// world is a hub and its members. Each part moves only when it is told to, so any of them can lag.
type world struct {
	*WithT
	fleet   *v1alpha1.PlatformFleet
	state   State
	userCA  *pki.Signer
	outcome Outcome
	sites   []*site
	now     time.Time
}

// site is a member: its Secret from the hub, its operator, and its istiod.
type site struct {
	Member
	secret map[string][]byte
	ca     *pki.Authority
	// own is the CA that its bundle names, or nil.
	own *pki.Signer
	// pair and roots are in cacerts, and root is where pair leads. handed is what istiod hands out.
	pair          *pki.Pair
	root          *x509.Certificate
	roots, handed pki.Certificates
}

func newWorld(t *testing.T) *world {
	return &world{WithT: NewWithT(t), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), fleet: &v1alpha1.PlatformFleet{
		ObjectMeta: metav1.ObjectMeta{Name: "mesh", Annotations: map[string]string{}},
		Spec: v1alpha1.PlatformFleetSpec{
			Bundle: v1alpha1.PlatformBundleSpec{Certificates: []v1alpha1.Certificate{{CA: true}}},
			Authority: &v1alpha1.Authority{
				Duration: &metav1.Duration{Duration: 600 * time.Hour}, Overlap: &metav1.Duration{Duration: overlap},
			},
		},
	}}
}

func (w *world) newCA(name string) *pki.Signer {
	root, err := pki.NewRoot(name, 600*time.Hour, pki.ECDSA, w.now)
	w.Expect(err).NotTo(HaveOccurred())
	ca, err := pki.ParseSigner(map[string][]byte{"tls.crt": root.Chain.PEM(), "tls.key": []byte(root.Key)}, w.now)
	w.Expect(err).NotTo(HaveOccurred())
	return ca
}

func (w *world) useCA(ca *pki.Signer) {
	w.userCA, w.fleet.Spec.Authority.SecretRef = ca, &v1alpha1.ObjectReference{Namespace: "ns", Name: "ca"}
}

// add lists a cluster. With a CA, it runs a mesh under that already.
func (w *world) add(name string, own *pki.Signer) *site {
	s := &site{Member: Member{Name: name, Sight: Live}, own: own}
	if own != nil {
		s.HasBundle, s.ca = true, &pki.Authority{Stage: stable, Active: own}
		w.operate(s)
		s.handed = s.roots
	}
	w.sites = append(w.sites, s)
	return s
}

func (w *world) request(token string) { w.fleet.Annotations[v1alpha1.RotateCAAnnotation] = token }

func (w *world) decide() {
	in := Input{Fleet: w.fleet, UserCA: w.userCA, Secret: "system/ca", Now: w.now}
	if status := w.fleet.Status.Authority; status != nil {
		in.Served = status.LastHandledRotation
	}
	for _, s := range w.sites {
		seen := s.Member
		if s.Sight != Live {
			seen = Member{Name: s.Name, Sight: s.Sight}
		}
		in.Members = append(in.Members, seen)
	}
	var err error
	w.outcome, err = Decide(in, &w.state)
	w.Expect(err).NotTo(HaveOccurred())
	w.fleet.Status.Authority = w.outcome.Status
}

func reload[T State | *pki.Authority](w *world, stored *T) {
	data, err := json.Marshal(stored)
	w.Expect(err).NotTo(HaveOccurred())
	var loaded T
	w.Expect(json.Unmarshal(data, &loaded)).To(Succeed())
	*stored = loaded
}

// deliver has the hub decide and write one member's Secret and, after that, its bundle.
func (w *world) deliver(s *site) {
	if w.decide(); s.Sight != Live || w.outcome.Issuer == nil {
		return
	}
	grant, _, err := w.outcome.Issuer.Grant(s.Name, pki.ParseGrant(s.secret), w.now)
	w.Expect(err).NotTo(HaveOccurred())
	s.secret, s.Granted = grant.Data(), grant.Terms
	if grant.Pair != nil && w.outcome.Issuer.Unprepared == "" || s.HasBundle {
		s.HasBundle, s.Follows = true, true
	}
}

// operate is a pass of a member's operator, which goes on while the hub cannot reach it.
func (w *world) operate(s *site) {
	grant := pki.ParseGrant(s.secret)
	if s.Follows && s.ca == nil {
		s.ca = pki.NewMember(grant, w.now)
	}
	if s.ca == nil {
		return
	}
	if s.Follows {
		s.ca.Obey(s.ca.Heeds(grant), s.own, w.now)
	}
	if s.roots = s.ca.Published(); s.ca.Fault(s.pair, meshProfile, w.now) != "" {
		var err error
		s.pair, err = s.ca.Issue(meshProfile, w.now)
		w.Expect(err).NotTo(HaveOccurred())
		s.root = s.roots[slices.IndexFunc(s.roots, func(root *x509.Certificate) bool {
			return s.pair.Chain.Under(pki.Certificates{root})
		})]
	}
	if s.handed == nil {
		s.handed = s.roots
	}
	done := s.ca.LagOf(s.handed) != pki.LacksRoot
	if done && s.Follows {
		s.ca.Fleet.Prepare()
	}
	s.Settled, s.Status = true, &v1alpha1.AuthorityStatus{Fleet: s.ca.Report(done), WaitingFor: "istiod"}
}

// settle lets all that can happen at this time happen.
func (w *world) settle() {
	for range 3 {
		for _, s := range w.sites {
			w.deliver(s)
			w.operate(s)
			s.handed = s.roots
			w.operate(s)
		}
	}
	w.decide()
}

// wait lets an overlap pass, and returns the stage.
func (w *world) wait() v1alpha1.Stage {
	w.settle()
	w.now = w.now.Add(overlap)
	w.settle()
	return w.outcome.Status.Stage
}

func (s *site) trusts(other *site) bool { return s.handed.Has(other.root) }
