package source

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source/verify"
	"github.com/platformbundle/operator/test/gitserver"
)

func TestABundlesSourcesAreBoundedTogether(t *testing.T) {
	archive := files{"a.yaml": strings.Repeat("#", 1000)}.TarGz()
	server, f := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }), loopbackFetcher()
	s := f.Session()
	s.contents.room.Store(2500)
	for i, fits := range []bool{true, true, false, false} {
		if _, err := s.http(t.Context(), v1alpha1.HTTPSource{URL: server.URL + "/" + strconv.Itoa(i)}); fits {
			must(t, err)
		} else {
			expectInvalid(t, err, "together", "384 MiB")
		}
	}
	if got := len(server.seen()); got != 3 {
		t.Errorf("got %d requests, want none after the refusal", got)
	}
	_, err := f.Session().http(t.Context(), v1alpha1.HTTPSource{URL: server.URL + "/3"})
	must(t, err)
}

func TestComponentsShareWhatAnArchiveUnpacksTo(t *testing.T) {
	keys := map[string][]byte{"outer": files{"inner.tgz": string(files{"a.yaml": "a"}.TarGz())}.TarGz()}
	request := Request{
		Source:    v1alpha1.Source{ConfigMap: &v1alpha1.ObjectReference{}, Path: "inner.tgz"},
		ConfigMap: func(context.Context, v1alpha1.ObjectReference) (map[string][]byte, error) { return keys, nil },
	}
	s, copies := loopbackFetcher().Session(), map[*byte]bool{}
	for range 3 {
		artifact, err := s.fetch(t.Context(), request)
		must(t, err)
		copies[&artifact.Files[0].Data[0]] = true
	}
	if len(copies) != 1 {
		t.Errorf("got %d copies", len(copies))
	}
}

func TestASessionRunsOutOfTime(t *testing.T) {
	server, s := serveRepository(t), loopbackFetcher().Session()
	request := Request{Source: chartSource(server.URL+"/charts", "app", "7.x")}
	resolved, err := s.Resolve(t.Context(), request)
	must(t, err)
	s.deadline = time.Unix(0, 0)
	_, err = resolved.Fetch(t.Context())
	expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "timed out")
	_, err = s.Resolve(t.Context(), request)
	expectFault(t, err, fault.Transient, v1alpha1.ReasonSourceUnavailable, "timed out")
}

func TestTheWorkOfAssemblingAChartIsBounded(t *testing.T) {
	sifted := files{ChartFile: "name: app", ".helmignore": strings.Repeat("#\n", 8<<10)}
	for i := range 7000 {
		sifted[strconv.Itoa(i)] = ""
	}
	_, err := fromArchive(sifted.In("app").Tar(), "app")
	expectInvalid(t, err, "too many rules")

	_, err = fromArchive(files{ChartFile: "dependencies:\n" + strings.Repeat("- name: a\n", maxDeclared+1)}.Tar(), "")
	expectInvalid(t, err, "limit of 500 dependencies")

	aliases := "name: &a !!binary " + strings.Repeat("A", 100<<10) +
		"\ndependencies:\n" + strings.Repeat("- name: *a\n", 50)
	if _, ok := readChartFile(tree{{Name: ChartFile, Data: []byte(aliases)}}, ChartFile); ok {
		t.Error("the aliases were expanded")
	}
}

func TestWhatARegistrySaysIsBounded(t *testing.T) {
	signature := strings.Repeat(" ", verify.MaxSignatureBytes)
	layer := fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, verify.BundleMediaType,
		digestOf([]byte(signature)), len(signature))
	wide := `{"layers": [` + strings.Repeat("{},", maxManifestValues+1) + `{}]}`
	answers := map[string]string{
		"/v2/app/tags/list":                            `{"tags": ["1.0.0", "` + strings.Repeat("1", 1000) + `"]}`,
		"/v2/app/manifests/wide":                       wide,
		"/v2/app/manifests/signatures":                 `{"layers": [` + strings.Repeat(layer+",", 50) + layer + `]}`,
		"/v2/app/blobs/" + digestOf([]byte(signature)): signature,
	}
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(answers[r.URL.Path])))
		_, _ = w.Write([]byte(answers[r.URL.Path]))
	})
	address := strings.Replace(server.URL, "http", "oci", 1) + "/app"
	repo, err := (&Resolution{session: loopbackFetcher().Session()}).registry(t.Context(), address, nil)
	must(t, err)

	if tags, err := repo.tags(t.Context()); err != nil || len(tags) != 1 {
		t.Errorf("got %d tags, %v", len(tags), err)
	}
	_, err = repo.manifest(t.Context(), "wide")
	expectInvalid(t, err, "limit of 50000 values")
	hunt := &signatureHunt{registry: repo, accepts: func([]verify.Signature) bool { return false }}
	if over := hunt.read(t.Context(), "signatures"); !over || len(hunt.found) != 16 {
		t.Errorf("the hunt holds %d signatures of 1 MiB, and is over: %t", len(hunt.found), over)
	}
}

func TestAPackIsRefusedAsItOutgrowsTheBundlesRoom(t *testing.T) {
	server, f := gitserver.Start(t), loopbackFetcher()
	repo := server.Create("platform")
	repo.Commit(gitserver.DefaultBranch, files{"a.yaml": strings.Repeat("#", 10_000)})
	keys := secrets{"": {"username": server.Username, "password": server.Password, "ca.crt": string(server.CA)}}
	request := keys.request(
		v1alpha1.Source{Git: &v1alpha1.GitSource{URL: repo.HTTPS}, SecretRef: &v1alpha1.ObjectReference{}})
	for _, room := range []int64{5000, 15_000} {
		s := f.Session()
		s.contents.room.Store(room)
		if _, err := s.fetch(t.Context(), request); room > 10_000 {
			must(t, err)
		} else {
			expectInvalid(t, err, "together")
		}
	}
	if server.Packs() != 2 {
		t.Errorf("got %d packs; the first was read to its end, and cached", server.Packs())
	}
}
