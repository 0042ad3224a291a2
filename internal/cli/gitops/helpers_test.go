package gitops_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/cli"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/chartrepo"
)

func TestMain(m *testing.M) {
	render.ServeIfWorker()
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testdata(name string) string { return string(must(os.ReadFile("testdata/" + name))) }

// repositoryURL is that of every checkout. Nothing listens there.
const repositoryURL = "https://127.0.0.1:1/platform.git"

// checkout is a folder of files, whose charts are served on loopback.
type checkout struct {
	*WithT
	dir string
}

var fileHeader = regexp.MustCompile(`(?m)^-- (\S+) --\n`)

// unpack writes the files of a text, each of which follows a line such as "-- name --".
func unpack(t *testing.T, text string) string {
	dir, contents := t.TempDir(), fileHeader.Split(text, -1)
	for i, header := range fileHeader.FindAllStringSubmatch(text, -1) {
		name := filepath.Join(dir, header[1])
		must(0, os.MkdirAll(filepath.Dir(name), 0o700))
		must(0, os.WriteFile(name, []byte(contents[i+1]), 0o600))
	}
	return dir
}

func newCheckout(t *testing.T, text string) checkout {
	server, charts := must(chartrepo.Serve("")), unpack(t, testdata("charts.txt"))
	t.Cleanup(server.Close)
	for _, name := range []string{"web", "widgets"} {
		must(0, server.AddDir(filepath.Join(charts, name)))
	}
	text = "-- .git/config --\n[remote \"origin\"]\n\turl = " + repositoryURL + "\n" + text
	return checkout{NewWithT(t), unpack(t, strings.ReplaceAll(text, "CHARTS", server.URL))}
}

type outcome struct {
	stdout, stderr string
	status         int
}

func run(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	env := cli.NewEnv(genericiooptions.IOStreams{In: strings.NewReader(stdin), Out: &stdout, ErrOut: &stderr}, "test")
	status := cli.Run(context.Background(), env, append([]string{"kubectl-bundle"}, args...))
	return outcome{stdout.String(), stderr.String(), status}
}

func (c checkout) importing(tool, folder string, status int) outcome {
	result := run("", "import", "--from", tool, "-f", filepath.Join(c.dir, folder))
	c.ExpectWithOffset(1, result.status).To(Equal(status), result.stdout+result.stderr)
	return result
}

// rendered has the bundles pass check --strict, and returns their objects by the names that messages give them.
func (c checkout) rendered(imported outcome, standIns ...string) map[string]manifest.Fields {
	text := strings.Join(append(standIns, imported.stdout), "\n---\n")
	flags := []string{"-f", "-", "--local", repositoryURL + "=" + c.dir}
	checked := run(text, append([]string{"check", "--strict"}, flags...)...)
	c.ExpectWithOffset(1, checked.status).To(BeZero(), imported.stdout+imported.stderr+checked.stdout+checked.stderr)
	objects := map[string]manifest.Fields{}
	output := run(text, append([]string{"render", "--show-secrets"}, flags...)...).stdout
	for _, document := range must(manifest.Decode("output", []byte(output))) {
		objects[manifest.IDOf(document.Fields).String()] = document.Fields
	}
	return objects
}

func (o outcome) bundles() (bundles []v1alpha1.PlatformBundle) {
	for text := range strings.SplitSeq(o.stdout, "\n---\n") {
		var bundle v1alpha1.PlatformBundle
		must(0, yaml.UnmarshalStrict([]byte(text), &bundle))
		bundles = append(bundles, bundle)
	}
	return bundles
}

// layout has a line for each bundle: its name, and the components of each phase.
func (o outcome) layout() (lines []string) {
	for _, bundle := range o.bundles() {
		line := bundle.Name
		for _, dependency := range bundle.Spec.DependsOn {
			line += " after " + dependency.Name
		}
		for _, phase := range bundle.Spec.Phases {
			line += " |"
			for _, c := range phase.Components {
				line += " " + c.Name
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func (o outcome) component(name string) v1alpha1.Component {
	for _, bundle := range o.bundles() {
		for _, phase := range bundle.Spec.Phases {
			for _, c := range phase.Components {
				if c.Name == name {
					return c
				}
			}
		}
	}
	panic("no component " + name + " in\n" + o.stdout)
}

func valuesOf(report manifest.Fields) string { return manifest.Text(report, "data", "values") }

func podOf(workload manifest.Fields) string {
	return string(must(yaml.Marshal(manifest.Map(workload, "spec", "template", "spec"))))
}

func mention(parts ...string) types.GomegaMatcher {
	var matchers []types.GomegaMatcher
	for _, part := range parts {
		matchers = append(matchers, ContainSubstring(part))
	}
	return And(matchers...)
}
