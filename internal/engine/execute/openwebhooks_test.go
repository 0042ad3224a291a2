package execute

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
)

func TestWhatAWriteWaitsForAtAnOpenWebhook(t *testing.T) {
	injected := live.TrustValue{Value: "digest", Managers: []string{"pilot-discovery"}}
	started := func(o openWebhook) openWebhook {
		o.hasBackend, o.backendReady, o.starting = true, true, true
		return o
	}
	for name, c := range map[string]struct {
		webhook openWebhook
		what    string
		limit   time.Duration
	}{
		"another component's backend":  {openWebhook{hasBackend: true}, forBackend, 5 * time.Minute},
		"a backend that may need it":   {openWebhook{hasBackend: true, mayBeNeeded: true}, forBackend, 30 * time.Second},
		"a backend that has long run":  {openWebhook{hasBackend: true, backendReady: true, caBundle: injected}, "", 0},
		"no CA yet":                    {started(openWebhook{}), forCA, caBundleLag},
		"no CA before its own hook":    {started(openWebhook{hookFollows: true}), "", 0},
		"a CA, and still open":         {started(openWebhook{caBundle: injected}), forCalls, endpointLag},
		"closed by its server":         {started(openWebhook{closed: true}), forClosing, apply.AdmissionLag},
		"an earlier phase's server":    {openWebhook{starting: true, caBundle: injected}, forCalls, endpointLag},
		"a server that is yet to come": {openWebhook{starting: true}, "", 0},
	} {
		what, limit := c.webhook.wait(10 * time.Minute)
		NewWithT(t).Expect(what).To(Equal(c.what), name)
		NewWithT(t).Expect(limit).To(Equal(c.limit), name)
	}
}
