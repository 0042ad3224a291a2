package render

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
	"github.com/platformbundle/operator/test/corpus"
)

func corpusChart(t testing.TB, name, values string) Input {
	t.Helper()
	archive, err := os.ReadFile(filepath.Join(corpus.Dir(t), "charts", name+".tgz"))
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := loader.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	in := files{}.input()
	in.Values = []byte(values)
	for _, file := range unpacked {
		in.Files = append(in.Files, source.File{Name: file.Name, Data: file.Data})
	}
	return in
}

func TestRealCharts(t *testing.T) {
	for _, c := range []struct{ chart, values, kind string }{
		{"base-1.29.6", "", "CustomResourceDefinition"},
		{"base-1.30.3", "", "ValidatingWebhookConfiguration"},
		{"istiod-1.30.3", "", "MutatingWebhookConfiguration"},
		{"gateway-1.30.3", `{"service": {"type": "ClusterIP"}}`, "Deployment"},
		{"cni-1.30.3", "", "DaemonSet"},
		{"ztunnel-1.30.3", "", "DaemonSet"},
		{"metrics-server-3.13.1", "", "APIService"},
		{"cert-manager-v1.21.1", "", "Job"},
		{"ingress-nginx-4.15.1", "", "IngressClass"},
		{"kube-prometheus-stack-88.5.3", `{"grafana": {"adminPassword": "a"}}`, "CustomResourceDefinition"},
	} {
		t.Run(c.chart, func(t *testing.T) {
			in := corpusChart(t, c.chart, c.values)
			out := mustRender(t, shared, in)
			if !slices.ContainsFunc(out.Documents, func(d manifest.Document) bool { return d.Fields["kind"] == c.kind }) {
				t.Errorf("no %s among %d objects", c.kind, len(out.Documents))
			}
			if !reflect.DeepEqual(out, mustRender(t, shared, in)) {
				t.Error("a second render differs")
			}
		})
	}
}

func TestRealChartRefusesItsValues(t *testing.T) {
	_, err := shared.Render(t.Context(), corpusChart(t, "gateway-1.30.3", `{"kind": "`+secret+`"}`))
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "values.kind")
}

// BenchmarkRender includes the exchange with a worker, which is already running after the first round.
func BenchmarkRender(b *testing.B) {
	for name, in := range map[string]Input{
		"small manifest":        files{"a.yaml": object("a")}.input(),
		"tiny chart":            printing("a").chart(""),
		"overlay":               overlayFiles().in("envs/prod"),
		"kube-prometheus-stack": corpusChart(b, "kube-prometheus-stack-88.5.3", ""),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := shared.Render(b.Context(), in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
