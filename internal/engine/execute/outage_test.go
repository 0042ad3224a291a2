package execute

import (
	"testing"
	"time"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestOutageOvertakes(t *testing.T) {
	const second = time.Second
	start := time.Unix(1e9, 0)
	for name, c := range map[string]struct {
		refusals           []time.Duration
		now                time.Duration
		webhook, policy    string
		openedByHand, want bool
	}{
		"no refusal":                   {nil, 0, "a", "Ignore", false, false},
		"set to Ignore":                {[]time.Duration{0}, 0, "a", "Ignore", false, true},
		"taken out":                    {[]time.Duration{0}, 0, "b", "Fail", false, true},
		"answers again":                {[]time.Duration{0}, time.Minute, "a", "Ignore", false, false},
		"changed, one slow answer":     {[]time.Duration{0}, 3 * second, "a", "Fail", false, false},
		"changed, slow now and then":   {[]time.Duration{0, time.Minute}, time.Minute, "a", "Fail", false, false},
		"changed, dead":                {[]time.Duration{0, 3 * second}, 3 * second, "a", "Fail", false, true},
		"changed, dead, fixed by hand": {[]time.Duration{0, 3 * second}, 3 * second, "a", "Fail", true, false},
	} {
		var down outage
		for _, at := range c.refusals {
			down = down.extended("a", start.Add(at), start.Add(at))
		}
		next, err := manifest.NewObject(manifest.Origin{}, manifest.Fields{
			"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
			"webhooks": []any{manifest.Fields{
				"name": c.webhook, "failurePolicy": c.policy,
				"clientConfig": manifest.Fields{"url": "https://example.com"},
			}},
		})
		if err != nil {
			t.Fatal(err)
		}
		if got := down.overtakes(start.Add(c.now), next, c.openedByHand); got != c.want {
			t.Errorf("%s: overtakes = %t", name, got)
		}
	}
}

func TestMayOpen(t *testing.T) {
	for pointer, want := range map[string]bool{
		"/webhooks":                         true,
		"/webhooks/1":                       true,
		"/webhooks/0/failurePolicy":         true,
		"/webhooks/0/namespaceSelector":     true,
		"/webhooks/0/clientConfig/caBundle": false,
		"/metadata/labels/rules":            false,
	} {
		if got := mayOpen(&decide.Difference{Changes: []drift.Change{{Pointer: pointer}}}); got != want {
			t.Errorf("mayOpen(%s) = %t", pointer, got)
		}
	}
}
