package git

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/platformbundle/operator/internal/fault"
)

const service = "git-upload-pack"

// httpTransport speaks git's smart HTTP protocol.
type httpTransport struct {
	ctx        context.Context
	client     *http.Client
	repository url.URL
	// answer is the body that is being read.
	answer io.Closer
}

func (t *httpTransport) greet() (io.Reader, error) {
	const refsPath, query = "/info/refs", "service=" + service
	address := t.repository.JoinPath(refsPath)
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+query, "&")
	request, err := http.NewRequestWithContext(t.ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	body, last, err := t.do(request, true, "advertisement")
	if err != nil {
		return nil, err
	}
	// A repository that has moved redirects only this first request.
	if last != nil && last.Response != nil && strings.HasSuffix(last.URL.Path, refsPath) {
		t.repository = *last.URL.JoinPath("../..")
		values := t.repository.Query()
		values.Del("service")
		t.repository.RawQuery = values.Encode()
	}
	return body, nil
}

func (t *httpTransport) ask(body []byte, version2 bool) (io.Reader, error) {
	address := t.repository.JoinPath(service).String()
	request, err := http.NewRequestWithContext(t.ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-"+service+"-request")
	request.Header.Set("Accept", "application/x-"+service+"-result")
	answer, _, err := t.do(request, version2, "result")
	return answer, err
}

// do returns an answer of the given kind, and the request that got it after any redirects.
func (t *httpTransport) do(request *http.Request, version2 bool, kind string) (io.Reader, *http.Request, error) {
	t.close()
	request.Header.Set("User-Agent", "git/platformbundle") // some servers serve git only to an agent of this form
	if version2 {
		request.Header.Set("Git-Protocol", "version=2")
	}
	response, err := t.client.Do(request) //nolint:bodyclose // close does it
	if err != nil {
		return nil, nil, err
	}
	t.answer = response.Body
	if response.StatusCode != http.StatusOK {
		return nil, nil, statusFault(response.StatusCode)
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-"+service+"-"+kind) {
		return nil, nil, blockedf("the server answers with a web page or a plain file, and not as a git server; " +
			"use the repository's clone URL, and check that no login page is in the way")
	}
	return response.Body, response.Request, nil
}

func (t *httpTransport) close() {
	if t.answer != nil {
		_ = t.answer.Close()
		t.answer = nil
	}
}

func statusFault(code int) error {
	status := strings.TrimSpace(strconv.Itoa(code) + " " + http.StatusText(code))
	switch {
	case fault.IsTransientStatus(code):
		return transientf("the server answered %s; check it if this lasts", status)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return blockedf("the server answered %s: the credentials are missing or wrong; "+
			"name a Secret in secretRef whose login may read the repository", status)
	default:
		// Most hosts hide a private repository behind a 404.
		return blockedf("the server answered %s; check the URL, and that the credentials may read the repository",
			status)
	}
}
