package cli

import (
	"net"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheViewsServerAnswersNothingByItself(t *testing.T) {
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	refuse := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	go func() { _ = serveUntil(t.Context(), listener, refuse) }() // The request fails if this does.

	request, err := http.NewRequestWithContext(t.Context(), http.MethodOptions, "http://"+listener.Addr().String(), nil)
	g.Expect(err).NotTo(HaveOccurred())
	request.URL.Opaque = "*"
	response, err := http.DefaultClient.Do(request)
	g.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	g.Expect(response.StatusCode).To(Equal(http.StatusForbidden))
}
