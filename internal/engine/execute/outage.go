package execute

import (
	"regexp"
	"slices"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	// outageGap is the time without a refusal after which an outage is over. Every refused request is retried sooner.
	outageGap = 2 * RecheckEvery
	// outagePatience is how long a webhook has to refuse requests before it counts as dead, and not as slow.
	outagePatience = 2 * time.Second
)

// outage is a run of requests that a configuration's webhook has not answered.
type outage struct {
	webhook     string
	first, last time.Time
}

// extended returns the outage after a refusal, at the given time, of a request that was sent at began.
func (o outage) extended(webhook string, began, at time.Time) outage {
	if !o.ongoing(began) {
		o.first = at
	}
	o.webhook, o.last = webhook, at
	return o
}

func (o outage) ongoing(now time.Time) bool { return now.Before(o.last.Add(outageGap)) }

func (o outage) lasting(now time.Time) bool {
	return o.ongoing(now) && o.last.Sub(o.first) >= outagePatience
}

// overtakes reports whether the new form of a configuration is applied out of turn, because its turn may never come.
// That is so at once if it opens the webhook. Any other change might be an exemption or a new address, or might make
// matters worse, so it waits until the webhook is dead, and never undoes a fix by hand.
func (o outage) overtakes(now time.Time, next *manifest.Object, openedByHand bool) bool {
	opens := !hasWebhook(next.Sites, o.webhook) || next.Trust[o.policyKey()] == string(admissionv1.Ignore)
	return o.ongoing(now) && opens || o.lasting(now) && !openedByHand
}

func (o outage) policyKey() string { return o.webhook + "/" + manifest.FailurePolicy }

var unansweredWebhook = regexp.MustCompile(`failed calling webhook "([^"]+)"|waits for webhook (\S+) to answer`)

// unansweredIn returns the webhooks that did not answer, given what requests wait for.
func unansweredIn(waits []string) (webhooks []string) {
	for _, wait := range waits {
		if match := unansweredWebhook.FindStringSubmatch(wait); match != nil {
			webhooks = append(webhooks, match[1]+match[2])
		}
	}
	slices.Sort(webhooks)
	return slices.Compact(webhooks)
}

// openingField matches the pointer of a whole webhook, and of the fields that decide which requests it can hold up.
var openingField = regexp.MustCompile(
	`^/webhooks(/\d+)?$|^/webhooks/\d+/(failurePolicy|rules|namespaceSelector|objectSelector|matchConditions)(/|$)`)

// mayOpen reports whether the drift of a configuration may be a way past its webhooks.
func mayOpen(found *decide.Difference) bool {
	return found.Missing || slices.ContainsFunc(found.Changes, func(change drift.Change) bool {
		return openingField.MatchString(change.Pointer)
	})
}
