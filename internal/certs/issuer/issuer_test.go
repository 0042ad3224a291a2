package issuer

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

const day = 24 * time.Hour

// world is a bundle with one certificate, and what its passes have written.
type world struct {
	*WithT
	bundle  v1alpha1.PlatformBundle
	wanted  release.Certificate
	now     time.Time
	stored  map[string]*pki.Authority
	secret  map[string][]byte
	handout *Handout
	// istiodsOwn is the data of istio-ca-secret.
	istiodsOwn map[string][]byte
	found      Findings
}

func newWorld(t *testing.T, mesh bool) *world {
	return &world{
		WithT: NewWithT(t), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), stored: map[string]*pki.Authority{},
		wanted: release.Certificate{
			Name: "tls", Secret: manifest.NewID(manifest.Secret, "app", istiodSecret), Mesh: mesh,
			Profile: pki.Profile{Hosts: []string{"app.example.com"}, CA: mesh, Duration: 90 * day},
		},
	}
}

// begin starts a pass.
func (w *world) begin() *Issuer {
	w.found = Findings{}
	plan := &order.Plan{Certificates: []release.Certificate{w.wanted}}
	i := All(Inputs{Bundle: &w.bundle, Plan: plan, Now: w.now, CASecret: "system/ca"}, &w.found)[0]
	w.observe(i.Certificates[0])
	_, err := i.Follow(w.stored, Sighting{}, func(manifest.ID) (map[string][]byte, error) { return w.istiodsOwn, nil })
	w.Expect(err).NotTo(HaveOccurred())
	return i
}

func (w *world) observe(c *Certificate) {
	c.Applied, c.Untouched, c.Handout = w.secret != nil, w.secret != nil, w.handout
	c.Live = &Secret{Data: w.secret, Ours: c.Applied, Pair: c.Layout().Read(w.secret)}
}

// pass writes the Secret, and tells the issuer of some progress.
func (w *world) pass(p Progress) (*Issuer, Look) {
	i := w.begin()
	content, hold := i.SecretData(i.Certificates[0], Write{})
	w.Expect(hold).To(BeNil())
	w.secret, p.At = content.Data, w.now
	w.observe(i.Certificates[0])
	return i, i.Advance(p)
}

// rotateTo requests a rotation, and returns once a stage has begun.
func (w *world) rotateTo(stage v1alpha1.Stage) {
	w.pass(Progress{})
	w.bundle.Annotations = map[string]string{v1alpha1.RotateCAAnnotation: "now"}
	w.now = w.now.Add(day)
	w.pass(Progress{})
	if stage == v1alpha1.StageSwitching {
		w.now = w.now.Add(v1alpha1.DefaultOverlap)
		w.pass(Progress{})
		w.pass(Progress{})
	}
	w.Expect(w.stored[""].Stage).To(Equal(stage))
}

func TestAdvance(t *testing.T) {
	const (
		stable, trusting, switching = v1alpha1.StageStable, v1alpha1.StageTrusting, v1alpha1.StageSwitching
		overlap                     = v1alpha1.DefaultOverlap
	)
	lagging := Progress{Lagging: []manifest.ID{{Kind: "APIService", Name: "metrics"}}}
	seen := func(doubt string) Progress { return Progress{Seen: Sighting{Ended: time.Unix(1, 0), Doubt: doubt}} }
	for name, c := range map[string]struct {
		from       v1alpha1.Stage
		after      time.Duration
		progress   Progress
		to         v1alpha1.Stage
		waitingFor string
		look       Look
	}{
		"within the overlap": {trusting, overlap - time.Second, Progress{}, trusting, "the overlap", KeepSighting},
		"after the overlap":  {trusting, overlap, Progress{}, switching, "^$", ForgetSighting},
		"a caller lags":      {trusting, overlap, lagging, trusting, "metrics to get the roots", KeepSighting},
		"a watch is broken":  {trusting, overlap, Progress{Unsure: true}, trusting, "the watches", KeepSighting},
		"the root expired":   {trusting, v1alpha1.DefaultRootDuration - day, lagging, switching, "^$", ForgetSighting},

		"no look yet":           {switching, overlap, Progress{}, switching, "a look at the servers", LookAgain},
		"an old one is seen":    {switching, overlap, seen("it is there"), switching, "since it is there", LookAgain},
		"none is seen":          {switching, overlap, seen(""), stable, "^$", ForgetSighting},
		"the last one has gone": {switching, 90 * day, seen("it is there"), stable, "^$", ForgetSighting},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, false)
			w.rotateTo(c.from)
			w.now = w.now.Add(c.after)
			i, look := w.pass(c.progress)
			w.Expect(i.AuthorityStatus()).To(And(
				HaveField("Stage", c.to), HaveField("WaitingFor", MatchRegexp(c.waitingFor))))
			w.Expect(look).To(Equal(c.look))
		})
	}
}

func TestARefusedWriteIsTriedAgainWithTheSameCertificate(t *testing.T) {
	w := newWorld(t, false)
	i := w.begin()
	first, _ := i.SecretData(i.Certificates[0], Write{})
	again, _ := i.SecretData(i.Certificates[0], Write{})
	w.Expect(first.Because).To(Equal("the last one is missing or damaged"))
	w.Expect(again).To(Equal(Content{Data: first.Data}))
}

func TestNoRootIsPutBesideTheOneThatAMeshHas(t *testing.T) {
	other, err := pki.NewRoot("other", 365*day, pki.ECDSA, time.Date(2029, 12, 1, 0, 0, 0, 0, time.UTC))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for complaint, arrange := range map[string]func(*world){
		"a CA of its own in Secret app/istio-ca-secret": func(w *world) {
			w.istiodsOwn = map[string][]byte{"ca-cert.pem": other.Chain.PEM(), "ca-key.pem": []byte(other.Key)}
		},
		"istiod hands out another root": func(w *world) { w.handout = &Handout{Roots: other.Roots} },
		"restore Secret system/ca": func(w *world) {
			w.pass(Progress{})
			clear(w.stored)
		},
	} {
		t.Run(complaint, func(t *testing.T) {
			w := newWorld(t, true)
			arrange(w)
			w.begin()
			w.Expect(w.found.Fault).To(And(
				HaveField("Reason", v1alpha1.ReasonMeshRootConflict), MatchError(ContainSubstring(complaint))))
			w.Expect(w.found.Obstacle).To(BeTrue())
			w.Expect(w.stored).To(BeEmpty())
		})
	}
}

func TestAMeshsCAThatIsDeletedDuringAPassIsNotPutBackBesideAnotherRoot(t *testing.T) {
	w := newWorld(t, true)
	w.pass(Progress{})
	other, err := pki.NewRoot("other", 365*day, pki.ECDSA, w.now)
	w.Expect(err).NotTo(HaveOccurred())
	w.handout = &Handout{Roots: other.Roots}
	i := w.begin()
	_, hold := i.SecretData(i.Certificates[0], Write{})
	w.Expect(hold).To(BeNil())
	_, hold = i.SecretData(i.Certificates[0], Write{Creates: true})
	w.Expect(hold).To(HaveField("Detail", ContainSubstring("is not put back")))
}
