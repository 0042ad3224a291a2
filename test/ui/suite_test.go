// Package ui_test drives `kubectl bundle ui` in Chromium, against a real API server with the manager binary. It is the
// only package that imports chromedp, which is slow to compile.
package ui_test

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/cli"
	"github.com/platformbundle/operator/test/hub"
	"github.com/platformbundle/operator/test/manager"
)

var (
	ctx     = context.Background()
	cluster *hub.Cluster
)

// TestMain lets the plugin, which specs run in this process, start its render workers.
func TestMain(m *testing.M) {
	render.ServeIfWorker()
	m.Run()
}

func TestUI(t *testing.T) {
	needChromium(t)
	RegisterFailHandler(Fail)
	log.SetLogger(GinkgoLogr)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "The web view")
}

var _ = BeforeSuite(func() {
	clusters := must(hub.Start(must(manager.Build("manager")), "hub"))
	DeferCleanup(clusters.Stop)
	cluster = clusters[0]
	browser = startBrowser(GinkgoTB())
})

// must returns value, and fails the spec if there is an error.
func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// apply applies an object in YAML, which is a format for fmt.Sprintf, and deletes it after the spec.
func apply(format string, args ...any) {
	GinkgoHelper()
	object := &unstructured.Unstructured{}
	Expect(object.UnmarshalJSON(must(yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))))).To(Succeed())
	Expect(cluster.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.ForceOwnership)).To(Succeed())
	removeAfterwards(object)
}

func removeAfterwards(object client.Object) {
	DeferCleanup(func() {
		Expect(client.IgnoreNotFound(cluster.Delete(ctx, object))).To(Succeed())
		Eventually(func() error { return cluster.Get(ctx, client.ObjectKeyFromObject(object), object) }).
			Should(MatchError(ContainSubstring("not found")))
	})
}

// applyBundle applies a bundle of one inline component, with further fields of its spec in YAML's flow style.
func applyBundle(name, manifest, fields string) {
	GinkgoHelper()
	apply(`{apiVersion: platformbundle.io/v1alpha1, kind: PlatformBundle, metadata: {name: %s}, spec: {
		phases: [{name: main, components: [{name: app, namespace: default, source: {inline: %q}}]}], %s}}`,
		name, manifest, fields)
}

func configMap(name, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %q}, data: {key: %q}}", name, value)
}

// plugin is a running `kubectl bundle ui`.
type plugin struct {
	output *gbytes.Buffer
	stop   func()
}

func startPlugin(kubeconfig string, flags ...string) plugin {
	running, cancel := context.WithCancel(ctx)
	output, exited := gbytes.NewBuffer(), make(chan struct{})
	out := io.MultiWriter(output, GinkgoWriter)
	go func() {
		defer GinkgoRecover()
		defer close(exited)
		env := cli.NewEnv(genericiooptions.IOStreams{Out: out, ErrOut: out}, "test")
		argv := append([]string{"kubectl-bundle", "ui", "--no-browser", "--kubeconfig", kubeconfig}, flags...)
		Expect(cli.Run(running, env, argv)).To(BeZero())
	}()
	p := plugin{output, func() { cancel(); <-exited }}
	DeferCleanup(p.stop)
	return p
}

var printedAddress = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\?token=\w+`)

// address is the newest that the plugin has printed.
func (p plugin) address() string {
	GinkgoHelper()
	Eventually(p.output.Contents).Should(MatchRegexp(printedAddress.String()))
	all := printedAddress.FindAll(p.output.Contents(), -1)
	return string(all[len(all)-1])
}
