package source

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func fetch(t *testing.T, f *Fetcher, url, checksum string) (*Artifact, error) {
	t.Helper()
	return f.Session().http(t.Context(), v1alpha1.HTTPSource{URL: url, SHA256: checksum})
}

func TestHTTPJudgesByContent(t *testing.T) {
	files := map[string]string{"/chart.yaml": string(chartArchive(t)), "/x/plain.tgz": "a: 1", "/": "a: 1"}
	server := serveFiles(t, files)
	for path, want := range map[string]string{
		"/chart.yaml": "Chart.yaml templates/a.yaml", "/x/plain.tgz": "plain.tgz", "/": "127.0.0.1",
	} {
		artifact, err := fetch(t, loopbackFetcher(), server.URL+path+"?"+token, "")
		if err != nil || namesOf(artifact) != want || artifact.Digest != digestOf([]byte(files[path])) {
			t.Errorf("%s: got %+v, %v", path, artifact, err)
		}
	}
}

func TestRedirectKeepsTheBytesAndHidesTheQuery(t *testing.T) {
	archive := chartArchive(t)
	target := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = w.Write(archive)
	})
	origin := serve(t, http.RedirectHandler(target.URL, http.StatusFound).ServeHTTP)
	_, err := fetch(t, loopbackFetcher(), origin.URL+"?"+token, digestOf(archive))
	must(t, err)
	if r := target.seen()[0]; r.Referer() != "" || r.UserAgent() != "test-agent" {
		t.Errorf("the target saw %v", r.Header)
	}
}

func TestOnlyPinnedURLsAreCached(t *testing.T) {
	server, f := serveFiles(t, map[string]string{"/v1": "one", "/v2": "two"}), loopbackFetcher()
	one := digestOf([]byte("one"))
	checksum := strings.ToUpper(strings.TrimPrefix(one, "sha256:"))
	for i, step := range []struct {
		checksum string
		requests int
	}{{checksum, 1}, {checksum, 1}, {"", 2}, {"", 3}} {
		_, err := fetch(t, f, server.URL+"/v1", step.checksum)
		if err != nil || len(server.seen()) != step.requests {
			t.Fatalf("step %d: %d requests, %v", i, len(server.seen()), err)
		}
	}
	_, err := fetch(t, f, server.URL+"/v2?"+token, checksum)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonChecksumMismatch, "/v2", one, digestOf([]byte("two")))
}

func TestStatusClasses(t *testing.T) {
	for code, class := range map[int]fault.Class{
		204: fault.Blocked, 401: fault.Blocked, 403: fault.Blocked, 404: fault.Blocked,
		408: fault.Transient, 429: fault.Transient, 500: fault.Transient, 503: fault.Transient,
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
		_, err := fetch(t, loopbackFetcher(), server.URL+"/a?"+token, "")
		expectFault(t, err, class, v1alpha1.ReasonSourceUnavailable, server.URL+"/a", "answered "+strconv.Itoa(code))
	}
}

func TestNetworkFailuresAreSteady(t *testing.T) {
	closed := serveFiles(t, nil)
	cut := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed.Close()
	for url, want := range map[string]string{
		closed.URL: "refused", cut.URL: "before the download was complete", untrusted.URL: "not trusted",
		strings.Replace(cut.URL, "http", "https", 1): "does not speak https",
	} {
		_, err := fetch(t, loopbackFetcher(), url+"/a?"+token, "")
		expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, url+"/a", want)
		if _, again := fetch(t, loopbackFetcher(), url+"/a?"+token, ""); again.Error() != err.Error() {
			t.Errorf("got %v and then %v", err, again)
		}
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	f := loopbackFetcher()
	f.maxSilence = 20 * time.Millisecond
	_, err := fetch(t, f, server.URL, "")
	expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "timed out")

	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err = f.Session().http(expired, v1alpha1.HTTPSource{URL: server.URL})
	expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "timed out")
}

func TestRefusedDownloads(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/declared":
			w.Header().Set("Content-Length", strconv.Itoa(maxDownloadBytes+1))
		case "/endless":
			for block, err := make([]byte, 1<<20), error(nil); err == nil; {
				_, err = w.Write(block)
			}
		case "/loop":
			http.Redirect(w, r, "/loop?"+token, http.StatusFound)
		}
	})
	for path, want := range map[string]string{
		"/declared":   "128 MiB",
		"/endless":    "128 MiB",
		"/loop":       "redirects",
		"/%zz":        "not a valid",
		"/Chart.yaml": "helm package",
	} {
		_, err := fetch(t, loopbackFetcher(), server.URL+path+"?"+token, "")
		expectInvalid(t, err, path, want)
	}
}

func TestACanceledCallerDoesNotFailTheNext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if ctx.Err() == nil {
			cancel()
			<-r.Context().Done()
		}
	})
	session, source := loopbackFetcher().Session(), v1alpha1.HTTPSource{URL: server.URL}
	if _, err := session.http(ctx, source); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	_, err := session.http(t.Context(), source)
	must(t, err)
}
