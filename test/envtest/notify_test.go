package envtest_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const (
	receiverToken = "T0KEN-in-the-url"
	signingKey    = "a key of the receiver's own"
)

// receiver takes notifications on loopback.
type receiver struct {
	url string

	mu       sync.Mutex
	attempts []delivery
	// refusals are the answers to the next requests. The last one of 500 stays.
	refusals []int
	// dislikes is an event that is always refused.
	dislikes string
}

type delivery struct {
	At           time.Time
	Status       int
	Signed       bool
	Body, ID     string
	Type, Source string
	Data         map[string]any
}

func startReceiver(refusals ...int) *receiver {
	r := &receiver{refusals: refusals}
	server := httptest.NewServer(r)
	DeferCleanup(server.Close)
	r.url = server.URL + "/" + receiverToken
	return r
}

func (r *receiver) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	d := delivery{At: time.Now(), Status: http.StatusAccepted, Body: string(body)}
	_ = json.Unmarshal(body, &d) // The spec misses the fields of what is no CloudEvent.
	mac := hmac.New(sha256.New, []byte(signingKey))
	mac.Write([]byte(request.Header.Get("Webhook-Id") + "." + request.Header.Get("Webhook-Timestamp") + "." + d.Body))
	d.Signed = request.Header.Get("Webhook-Signature") == "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil))

	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.refusals) > 0 {
		d.Status = r.refusals[0]
		if d.Status != http.StatusInternalServerError {
			r.refusals = r.refusals[1:]
		}
	}
	if d.Data["event"] == r.dislikes {
		d.Status = http.StatusForbidden
	}
	r.attempts = append(r.attempts, d)
	response.Header().Set("Retry-After", "2")
	response.WriteHeader(d.Status)
}

func (r *receiver) recover() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refusals = nil
}

func (r *receiver) dislike(event string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dislikes = event
}

func (r *receiver) tried() []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.attempts)
}

func (r *receiver) taken() []delivery {
	return slices.DeleteFunc(r.tried(), func(d delivery) bool { return d.Status != http.StatusAccepted })
}

func (r *receiver) events() (events []any) {
	for _, d := range r.taken() {
		events = append(events, d.Data["event"])
	}
	return events
}

func (r *receiver) secret(name string) object {
	return secretNamed(name).with(`stringData: {url: %q, signingKey: %q}`, r.url+"\n", signingKey)
}

var _ = Describe("Notifications", func() {
	app := func(mode string) v1alpha1.Component { return inline("app", configMap("settings", mode)) }
	refused := func() v1alpha1.Component { return inline("app", deployment("web").with(`spec: {replicas: -1}`)) }
	to := func(form, secret, more string) string {
		return "{type: " + form + ", secretRef: {namespace: " + namespace + ", name: " + secret + "}, " + more + "}"
	}
	awaitDelivered := func(b bundle) {
		GinkgoHelper()
		Eventually(b.status).Should(HaveField("Notifications", And(Not(BeNil()), HaveField("Pending", BeEmpty()))))
	}
	BeforeEach(func() { ownNamespace().createOutside() })

	It("tell each receiver once of each transition that it asks for, also across a restart", func() {
		hook, chat := startReceiver(), startReceiver()
		hook.secret("hook").create()
		chat.secret("chat").create()
		b := installWithOptions(`{onFailure: Rollback, vars: {cluster.name: eu-1}}`, app("a"))
		forgetRequests()
		b.patch(`spec: {notify: [%s, %s]}`, to("Webhook", "hook", ""), to("Slack", "chat", "on: [Succeeded]"))
		b.awaitReady()
		Expect(objectWrites()).To(BeEmpty())
		Expect(b.history()).To(HaveLen(1))

		b.change(refused())
		b.awaitStalled(v1alpha1.ReasonRolledBack)
		awaitDelivered(b)
		b.expectSilentRestart(configMapNamed("settings"))
		b.upgrade(app("b"))
		awaitDelivered(b)

		Expect(hook.events()).To(HaveExactElements("Failed", "RolledBack", "Recovered"))
		Expect(hook.taken()).To(HaveEach(HaveField("Signed", true)))
		Expect(hook.taken()[0].Data).To(And(
			HaveKeyWithValue("cluster", "eu-1"), HaveKeyWithValue("name", b.name()), HaveKeyWithValue("revision", 2.0),
			HaveKeyWithValue("message", ContainSubstring("spec.replicas")),
			HaveKeyWithValue("command", "kubectl bundle status "+b.name())))
		Expect(chat.taken()).To(HaveExactElements(HaveField("Body", mention("has succeeded", "Revision 4"))))
	})

	It("wait for a receiver that is down, which delays no rollout and shows in the warnings", func() {
		hook := startReceiver(http.StatusTooManyRequests, http.StatusInternalServerError)
		hook.secret("hook").create()
		b := submitWithOptions(`{notify: [`+to("Webhook", "hook", "")+`]}`, refused())
		b.awaitStalled(v1alpha1.ReasonObjectRejected)
		b.upgrade(app("a"))
		Eventually(b.warnings).Should(mention("Secret "+namespace+"/hook", "answered 500"))
		Expect(hook.tried()[1].At).To(BeTemporally(">=", hook.tried()[0].At.Add(2*time.Second)), "Retry-After")
		Expect(string(must(json.Marshal(b.status()))) + cluster.operatorLog()).NotTo(ContainSubstring(receiverToken))

		cluster.whileOperatorIsDown(hook.recover)
		awaitDelivered(b)
		Expect(hook.events()).To(HaveExactElements("Failed", "Recovered"))
		Expect(hook.taken()[0].ID).To(Equal(hook.tried()[0].ID))
		Expect(b.warnings()).To(BeEmpty())
	})

	It("go on past one that the receiver refuses", func() {
		hook := startReceiver()
		hook.dislike("Failed")
		hook.secret("hook").create()
		b := submitWithOptions(`{notify: [`+to("Webhook", "hook", "")+`]}`, refused())
		Eventually(b.warnings).Should(mention("answered 403"))
		b.upgrade(app("a"))
		awaitDelivered(b)
		Expect(hook.events()).To(HaveExactElements("Recovered"))
		Eventually(b.warnings).Should(BeEmpty())
	})

	It("read their Secret as the bundle's ServiceAccount, and pass the address guard", func() {
		hook, account := startReceiver(), installer("installer")
		hook.secret("hook").create()
		cluster.runOperatorWith("--allow-loopback-sources=false")
		account.may(`"*"`, "", "configmaps")
		b := installSpec(account.spec(app("a")))
		b.patch(`spec: {notify: [%s]}`, to("Teams", "hook", `"on": [Drifted]`))
		Eventually(b.warnings).Should(ContainSubstring(account.user() + " may not get its Secret"))

		account.may("get", "", "secrets")
		configMapNamed("settings").patch(`data: {mode: b}`)
		Eventually(b.warnings).Should(ContainSubstring("its URL leads to a loopback address"))
		Expect(hook.tried()).To(BeEmpty())
	})
})
