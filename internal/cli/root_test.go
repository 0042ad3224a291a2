package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

func TestMistakesOnTheCommandLineExitWithTwo(t *testing.T) {
	for line, want := range map[string]string{
		"stats":               "Did you mean",
		"status --wach":       "see `kubectl bundle status --help`",
		"status -o wide":      "use json or yaml",
		"rollback":            "name a bundle",
		"apply mesh.yaml":     `unexpected argument "mesh.yaml": a file goes after -f`,
		"completion tcsh":     "name a shell",
		"apply":               "-f FILE",
		"apply --timeout=-1s": "negative",
	} {
		streams, _, _, stderr := genericiooptions.NewTestIOStreams()
		status := Run(t.Context(), NewEnv(streams, "test"), strings.Fields("kubectl-bundle "+line))
		if status != ExitTrouble || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: exit status %d and %q, want %q", line, status, stderr, want)
		}
	}
}

func TestNoKubeconfigIsNoCluster(t *testing.T) {
	t.Setenv("KUBECONFIG", t.TempDir()+"/absent")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	NewWithT(t).Expect(NewEnv(genericiooptions.IOStreams{}, "test").RESTConfig()).Error().To(MatchError(errNoCluster))
}

func TestCompletionIsWrittenToTheOutput(t *testing.T) {
	g := NewWithT(t)
	streams, _, stdout, _ := genericiooptions.NewTestIOStreams()
	g.Expect(Run(t.Context(), NewEnv(streams, "test"), []string{"kubectl-bundle", "completion", "zsh"})).To(BeZero())
	g.Expect(stdout.String()).To(HavePrefix("#compdef kubectl-bundle"))
}

func TestAClusterThatIsDownIsNamed(t *testing.T) {
	t.Setenv("KUBECONFIG", t.TempDir()+"/absent")
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for _, command := range []string{"plan", "graph", "status"} {
		t.Run(command, func(t *testing.T) {
			g := NewWithT(t)
			streams, _, _, stderr := genericiooptions.NewTestIOStreams()
			address := strings.Replace(server.URL, "http", "https", 1) // A failed handshake is not retried.
			g.Expect(Run(t.Context(), NewEnv(streams, "test"), []string{"kubectl-bundle", command, "mesh", "--server", address, "--token", "any"})).To(Equal(ExitTrouble))
			g.Expect(stderr.String()).To(
				ContainSubstring("the cluster at " + server.Listener.Addr().String() + " does not answer"))
		})
	}
}
