package keep

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/platformbundle/operator/internal/source"
	"github.com/platformbundle/operator/test/corpus"
)

func addOn(t *testing.T, name string) (files []source.File) {
	t.Helper()
	archive, err := os.ReadFile(filepath.Join(corpus.Dir(t), "addons", name+".tgz"))
	if err != nil {
		t.Fatal(err)
	}
	unpacked, err := loader.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range unpacked {
		files = append(files, source.File{Name: file.Name, Data: file.Data})
	}
	return files
}

func TestRealCharts(t *testing.T) {
	certificates := []string{"/tls.crt", "/tls.key", "/ca.crt", "/caBundle"}
	harborChecksums := []string{annotation("core", "checksum/secret"), "/checksum/secret-core"} // That Secret has a CA.
	// Its operator looks the Secret of the API key up, and so is given that only by an upgrade.
	datadogUpgrade := []string{"/install_id", "/DD_API_KEY/name", "/secretKeyRef/key", "/secretKeyRef/name"}
	for _, c := range []struct {
		chart, values string
		// These end the names of the fields that differ in any render, and in an upgrade.
		timestamps, upgraded []string
	}{
		{"datadog-3.240.0", `{"datadog": {"apiKey": "key"}}`, []string{"/install_time"}, datadogUpgrade},
		{"harbor-1.4.0-dev", "", nil, slices.Concat(certificates, harborChecksums)},
		{"kong-3.4.1", "", nil, certificates},
		{"appmesh-controller-1.13.3", "", nil, certificates},
		{"victoria-metrics-operator-0.67.2", "", nil, nil},
	} {
		t.Run(c.chart, func(t *testing.T) {
			except := func(changed, ends []string) []string {
				return slices.DeleteFunc(changed, func(name string) bool {
					return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(name, end) })
				})
			}
			i := install(t, addOn(t, c.chart), c.values)
			if len(i.result.Random.Values) == 0 {
				t.Fatal("the chart generates nothing")
			}
			expectChanged(t, except(i.step(c.values, Request{Continues: true}), c.timestamps))
			expectChanged(t, except(i.upgrade(c.values), slices.Concat(c.timestamps, c.upgraded)))
		})
	}
}
