package git

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/gitserver"
)

// noise is text that hardly compresses.
func noise(bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		text.WriteString(rand.Text() + "\n")
	}
	return text.String()
}

func TestCheckoutDownloadsOneCommit(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	repository.Commit("main", map[string]string{"big": noise(1 << 20)})
	repository.Remove("main", "big")
	// Similar files travel as deltas, and only as deltas do they fit the limit.
	files, common := map[string]string{"empty": "", "a b/ü.yaml": "x", "a.yaml": "y"}, noise(100<<10)
	for i := range 8 {
		files[fmt.Sprintf("deep/er/%d.yaml", i)] = fmt.Sprint(i, common, i)
	}
	tagged := repository.Commit("main", files)
	repository.AnnotatedTag("v1.0.0", tagged)
	repository.Commit("main", map[string]string{"later": noise(1 << 20)})
	repository.Git("", "repack", "-adfq")

	limits := roomy
	limits.DownloadBytes = 256 << 10
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		before := server.Packs()
		wantFiles(t, mustCheckout(t, remote, tagged, limits), files)
		if got := server.Packs() - before; got != 1 {
			t.Errorf("%d packs were downloaded", got)
		}
	})
}

func TestCheckoutOfACommitThatNoRefNames(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	repository.Commit("main", map[string]string{"big": noise(1 << 20)})
	repository.Remove("main", "big")
	old := repository.Commit("main", map[string]string{"a": "old"})
	filler := "commit refs/heads/main\ncommitter test <test@example.com> now\ndata 0\n"
	repository.Git(filler+"from "+old+"\n"+strings.Repeat(filler, recentCommits), "fast-import", "--quiet",
		"--date-format=now")
	recent := repository.Commit("main", map[string]string{"a": "recent"})
	repository.Commit("main", map[string]string{"a": "new"})
	tight := roomy
	tight.DownloadBytes = 256 << 10

	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		wantFiles(t, mustCheckout(t, remote, recent, tight), map[string]string{"a": "recent"})
		wantFiles(t, mustCheckout(t, remote, old, roomy), map[string]string{"a": "old"})
		_, err := Checkout(t.Context(), remote, Revision{Commit: old}, tight)
		if strings.HasSuffix(t.Name(), "0") {
			wantFault(t, err, fault.Invalid, "tag it", "larger than the limit")
		} else if err != nil {
			t.Error(err)
		}
		_, err = Checkout(t.Context(), remote, Revision{Commit: strings.Repeat("a", 40)}, roomy)
		wantFault(t, err, fault.Blocked, "there is no commit aaaa")
	})
	repository.Git("", "config", "uploadpack.allowReachableSHA1InWant", "true")
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		wantFiles(t, mustCheckout(t, remote, old, tight), map[string]string{"a": "old"})
	})
}

func TestCheckoutOfACommitThatOnlyAHiddenRefNames(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	earlier := repository.Commit("main", map[string]string{"a": "earlier"})
	repository.Commit("main", map[string]string{"a": "new"})
	proposed := repository.Commit("proposal", map[string]string{"a": "proposed"})
	repository.Git("", "update-ref", "refs/pull/1/head", proposed)
	repository.Git("", "update-ref", "-d", "refs/heads/proposal")
	repository.Git("", "config", "uploadpack.hideRefs", "refs/pull")
	repository.Git("", "config", "uploadpack.allowTipSHA1InWant", "true")
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		wantFiles(t, mustCheckout(t, remote, proposed, roomy), map[string]string{"a": "proposed"})
		wantFiles(t, mustCheckout(t, remote, earlier, roomy), map[string]string{"a": "earlier"})
		_, err := Checkout(t.Context(), remote, Revision{Commit: strings.Repeat("a", 40)}, roomy)
		wantFault(t, err, fault.Blocked, "there is no commit aaaa")
	})
}

func TestCheckoutLimits(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	commit := repository.Commit("main", map[string]string{"a": noise(2 << 20), "b": "", "c": ""})
	eachWay(t, server, repository, func(t *testing.T, remote Remote) {
		for want, limits := range map[string]Limits{
			"download is larger than the limit of 1 MiB": {1 << 20, 8 << 20, 3, nil},
			"unpacks to more than the limit of 1 MiB":    {8 << 20, 1 << 20, 3, nil},
			"more than the limit of 2 files":             {8 << 20, 8 << 20, 2, nil},
		} {
			_, err := Checkout(t.Context(), remote, Revision{Commit: commit}, limits)
			wantFault(t, err, fault.Invalid, remote.URL, want)
		}
		mustCheckout(t, remote, commit, Limits{8 << 20, 8 << 20, 3, nil})
	})
}

func TestLinksAndSubmodulesHarmOnlyTheirOwnPaths(t *testing.T) {
	server := gitserver.Start(t)
	repository := server.Create("addons")
	repository.Commit("main", map[string]string{"app/a.yaml": "a", "shared/b.yaml": "b", `units/x\y`: "c"})
	for name, target := range map[string]string{
		"app/b.yaml": "../shared/b.yaml", "app/c.yaml": "./b.yaml", "apps/absolute": "/app/a.yaml",
		"apps/folder": "../shared", "apps/loop": "loop", "apps/outside": "../../app/a.yaml",
		"apps/through": "folder/../../app/a.yaml",
	} {
		repository.Link("main", name, target)
	}
	tree := mustCheckout(t, remoteOf(server, repository.HTTPS), repository.Submodule("main", "vendor/lib"), roomy)

	wantFiles(t, tree, map[string]string{"app/a.yaml": "a", "app/b.yaml": "b", "app/c.yaml": "b", "shared/b.yaml": "b"})
	want := []Omission{{"apps/absolute", Link, "/app/a.yaml"}, {"apps/folder", Link, "../shared"},
		{"apps/loop", Link, "loop"}, {"apps/outside", Link, "../../app/a.yaml"},
		{"apps/through", Link, "folder/../../app/a.yaml"}, {`units/x\y`, OddName, ""}, {"vendor/lib", Submodule, ""}}
	if !slices.Equal(tree.Omitted, want) {
		t.Errorf("got %v, want %v", tree.Omitted, want)
	}
	for i, words := range map[int]string{2: `"apps/loop" is a symbolic link`, 5: "backslash", 6: "submodule"} {
		wantFault(t, want[i].Fault(), fault.Invalid, words)
	}
}
