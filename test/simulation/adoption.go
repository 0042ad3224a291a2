package simulation

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/test/corpus"
)

// Objects that are there before the bundle has them carry stamp 0.
type (
	// preinstall creates objects as kubectl does.
	preinstall struct{ objects []id }
	// helmInstall has Helm install the chart.
	helmInstall struct{}
)

func (s preinstall) String() string { return fmt.Sprint("install with kubectl: ", s.objects) }
func (helmInstall) String() string  { return "install the chart with Helm" }

var helmRecord = id{"Secret", "sh.helm.release.v1." + chartComponent + ".v1"}

func (s preinstall) take(r *run) error {
	r.excuse(s.objects, true) // Until a rollout has surely adopted them.
	options := metav1.CreateOptions{FieldManager: "kubectl-client-side-apply"}
	return r.eventually(func() error {
		for _, object := range slices.Concat([]id{{"Namespace", r.name}}, s.objects) {
			u := r.manifest(object, 0)
			if _, err := r.resource(u).Create(r.ctx, u, options); client.IgnoreAlreadyExists(err) != nil {
				return err
			}
		}
		return nil
	})
}

func (helmInstall) take(r *run) error {
	r.excuse([]id{app, passwordSecret, helmRecord}, true)
	values, err := json.Marshal(r.values(component{declared: []id{app}}))
	if err != nil {
		return err
	}
	kubeconfig, err := r.plane.Kubeconfig()
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "simulation-helm-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	if err := os.WriteFile(filepath.Join(home, "kubeconfig"), kubeconfig, 0o600); err != nil {
		return err
	}
	r.serverMu.Lock() // Helm does not outlast a restart of the API server.
	defer r.serverMu.Unlock()
	helm := exec.CommandContext(r.ctx, filepath.Join(corpus.RepoRoot(), "bin", "helm3"), "install", chartComponent,
		chartDir(), "--namespace", r.name, "--create-namespace", "--values=-", "--no-hooks", "--disable-openapi-validation")
	helm.Env = []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, "kubeconfig")}
	helm.Stdin = bytes.NewReader(values)
	if output, err := helm.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// checkAdoption finds the objects that were there first, and lost their UID although no edition since has dropped them.
func (s *script) checkAdoption(events []event) (problems []string) {
	var (
		// before holds how many editions had been submitted when each object was installed.
		before    = map[types.UID]int{}
		submitted int
	)
	for _, e := range events {
		object, uid := e.id(), e.object.GetUID()
		since, found := before[uid]
		switch {
		case object.kind == bundleKind:
			submitted = stampOf(e.object)
			if e.object.GetDeletionTimestamp() != nil {
				clear(before)
			}
		case !e.deleted && !found && isPreinstalled(e.object):
			before[uid] = submitted
		case e.deleted && found && !e.byUser && !dropsAny(s.editions[since:submitted], object):
			problems = append(problems, fmt.Sprintf("at %d, %s was adopted and did not keep its UID", e.revision, object))
		}
	}
	return problems
}

// isPreinstalled leaves the user's own data to checkDeletions.
func isPreinstalled(u *unstructured.Unstructured) bool {
	return u.GetAnnotations()[stampAnnotation] == "0" && !(id{u.GetKind(), u.GetName()}).holdsData()
}
