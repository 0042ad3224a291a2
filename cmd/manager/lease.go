package main

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/kube/readonly"
)

const leaseName = "platformbundle-operator"

var errLeaseExpired = errors.New("this replica's lease may have expired, so it writes nothing")

// lease knows how long this replica is sure to lead. Leader election alone is no fence: a leader that was frozen wakes
// up at work, and takes a whole renew deadline to learn that another has taken over.
type lease struct {
	// duration is how long a standby waits after a renewal before it takes over.
	duration time.Duration
	// renewed is when the last renewal that succeeded was sent.
	renewed atomic.Pointer[time.Time]
}

// elector returns the connection for leader election, whose only writes take, renew and give up the lease.
func (l *lease) elector(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return renewals{next, l} })
	return config
}

// fence returns a connection that writes only while the lease holds.
func (l *lease) fence(config *rest.Config) *rest.Config {
	return readonly.Fenced(config, func(r *http.Request) error {
		if standbysWrite(r) {
			return nil
		}
		return l.check()
	})
}

func (l *lease) check() error {
	if !l.holds(time.Now()) {
		return errLeaseExpired
	}
	return nil
}

// holds reads both clocks, as the monotonic one stands still while the machine is suspended. It leaves a fifth of the
// duration for a write to arrive.
func (l *lease) holds(now time.Time) bool {
	renewed := l.renewed.Load()
	return renewed != nil && max(now.Sub(*renewed), now.Round(0).Sub(*renewed)) < l.duration*4/5
}

// standbysWrite recognises what every replica posts: the namespace that the lease is in, and the token of a scrape.
func standbysWrite(r *http.Request) bool {
	return r.Method == http.MethodPost &&
		(strings.HasSuffix(r.URL.Path, "/api/v1/namespaces") || strings.HasSuffix(r.URL.Path, "/v1/tokenreviews"))
}

type renewals struct {
	next  http.RoundTripper
	lease *lease
}

func (t renewals) RoundTrip(r *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := t.next.RoundTrip(r)
	succeeded := err == nil && response.StatusCode < http.StatusMultipleChoices
	if succeeded && r.Method != http.MethodGet && strings.Contains(r.URL.Path, "/apis/coordination.k8s.io/") {
		t.lease.renewed.Store(&sent)
	}
	return response, err
}
