package source

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/memory"
	"github.com/platformbundle/operator/test/gitserver"
)

func anyRoom(int64) error { return nil }

func TestASourceFromTheCacheIsPaidFor(t *testing.T) {
	archive := files{"a.yaml": strings.Repeat("#", 100_000)}.TarGz()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	f := boundedFetcher(memory.Sizes{Shared: 1 << 20, Large: 1 << 20})
	source := v1alpha1.HTTPSource{URL: server.URL, SHA256: fmt.Sprintf("%x", sha256.Sum256(archive))}
	for range 2 {
		session := f.Session()
		_, err := session.http(t.Context(), source)
		must(t, err)
		if f.memory.Use().Shared < 100_000 {
			t.Errorf("%d bytes are paid for", f.memory.Use().Shared)
		}
		session.Close()
		server.Close()
	}
}

func boundedFetcher(sizes memory.Sizes) *Fetcher {
	f := loopbackFetcher()
	f.memory = memory.NewBudget(sizes)
	return f
}

func TestASourceThatFindsNoRoomIsFetchedWhenAnotherIsNarrowedToItsPath(t *testing.T) {
	content := files{"a.yaml": "a", "ballast": strings.Repeat("#", 100_000)}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/announced") {
			w.Header().Set("Content-Length", strconv.Itoa(len(content.Tar())))
		}
		_, _ = w.Write(content.Tar())
	})
	git := gitserver.Start(t)
	repo := git.Create("platform")
	repo.Commit(gitserver.DefaultBranch, content)
	keys := secrets{"": {"username": git.Username, "password": git.Password, "ca.crt": string(git.CA)}}
	for name, source := range map[string]v1alpha1.Source{
		"announced": {HTTP: &v1alpha1.HTTPSource{URL: server.URL + "/announced"}},
		"chunked":   {HTTP: &v1alpha1.HTTPSource{URL: server.URL + "/chunked"}},
		"git":       {Git: &v1alpha1.GitSource{URL: repo.HTTPS}, SecretRef: &v1alpha1.ObjectReference{}},
	} {
		t.Run(name, func(t *testing.T) {
			f := boundedFetcher(memory.Sizes{Shared: 10_000, Large: 300_000})
			first, second := f.Session(), f.Session()
			artifact, err := first.fetch(t.Context(),
				Request{Source: v1alpha1.Source{HTTP: &v1alpha1.HTTPSource{URL: server.URL}, Path: "a.yaml"}})
			must(t, err)

			source.Path = "a.yaml"
			fetched := make(chan error, 1)
			go func() {
				_, err := second.fetch(t.Context(), keys.request(source))
				fetched <- err
			}()
			for queued := 0; queued == 0; time.Sleep(time.Millisecond) {
				if len(fetched) > 0 {
					t.Fatalf("it did not wait: %v", <-fetched)
				}
				queued = f.memory.Use().Waiting
			}
			first.Narrow([]*Artifact{artifact})
			must(t, <-fetched)
		})
	}
}

func TestASourceThatTheContainerCannotHoldIsRefused(t *testing.T) {
	archive := files{"a.yaml": strings.Repeat("#", 100_000)}.TarGz()
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) })
	f := boundedFetcher(memory.Sizes{Shared: 10_000, Large: 75_000})
	_, err := f.Session().http(t.Context(), v1alpha1.HTTPSource{URL: server.URL})
	expectInvalid(t, err, "resources.limits.memory")
	if f.memory.Use() != (memory.Use{}) {
		t.Errorf("left over: %+v", f.memory.Use())
	}
}

func TestAWaitForMemoryEndsWithTheSessionsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := NewFetcher(Options{Memory: memory.NewBudget(memory.Sizes{Shared: 128, Large: 512})})
		must(t, f.Session().Memory().Hold(t.Context(), 300))
		brief, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := f.Session().contents.load(brief, func(l *memory.Lease) (int64, error) { return 300, l.Grow(300) })
		expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "queue for memory")
	})
}
