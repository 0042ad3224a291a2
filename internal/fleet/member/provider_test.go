package member

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
)

func TestACommandThatHangsHoldsUpNoOtherMember(t *testing.T) {
	server := roundTripper(func(*http.Request) (*http.Response, error) { return nil, errBroken })
	send := func(through http.RoundTripper) error {
		ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
		defer cancel()
		request := httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
		_, err := through.RoundTrip(request) //nolint:bodyclose // It fails.
		return err
	}
	synctest.Test(t, func(t *testing.T) {
		g, started, ended := NewWithT(t), make(chan struct{}, 100), make(chan struct{})
		defer close(ended)
		hang := func(http.RoundTripper) http.RoundTripper {
			return roundTripper(func(*http.Request) (*http.Response, error) {
				started <- struct{}{}
				<-ended
				return nil, errors.New("killed")
			})
		}
		const hanging = 20
		for range hanging {
			member := throughProvider(hang, server)
			g.Expect([]error{send(member), send(member)}).To(HaveEach(MatchError(errProvider)))
		}
		g.Expect(started).To(HaveLen(hanging), "one stranded goroutine for each")
		working := func(next http.RoundTripper) http.RoundTripper { return next }
		g.Expect(send(throughProvider(working, server))).To(MatchError(errBroken))
	})
}
