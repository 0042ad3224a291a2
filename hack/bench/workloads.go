package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
)

// release is one chart to install. Its values are JSON.
type release struct{ name, namespace, chart, version, values string }

// workload is releases in phases, and what the operator is to achieve with them.
type workload struct {
	name   string
	phases [][]release
	// speedup is over the faster peer, and overFloor, cpu (in seconds) and memory (in MiB) are upper bounds. Zero sets
	// no target.
	speedup, overFloor, cpu, memory float64
}

const wideCharts = 100

var monitoring = release{"monitoring", "monitoring", "kube-prometheus-stack", "88.5.3", ""}

func workloads() []workload {
	base := release{"istio-base", "istio-system", "base", "1.30.3", ""}
	istiod := release{"istiod", "istio-system", "istiod", "1.30.3", ""}
	gateway := release{"istio-ingress", "istio-ingress", "gateway", "1.30.3", ""}
	certManager := release{"cert-manager", "cert-manager", "cert-manager", "v1.21.1", `{"crds":{"enabled":true}}`}
	var wide []release
	for i := range wideCharts {
		wide = append(wide, release{wideName(i), "wide", wideName(i), "1.0.0", ""})
	}
	return []workload{
		{name: "istio", phases: [][]release{{base}, {istiod}, {gateway}}, speedup: 3},
		{
			name: "platform", phases: [][]release{{base, certManager}, {istiod}, {gateway, monitoring}},
			speedup: 2.5, overFloor: 1.25, cpu: 1.5, memory: 200,
		},
		{name: "wide", phases: [][]release{wide}, speedup: 6},
	}
}

func wideName(i int) string { return fmt.Sprintf("wide-%03d", i) }

// configMaps is a release of so many ConfigMaps, named <name>-0 and up.
func configMaps(name string, count int) release {
	return release{name, "scale", wideName(0), "1.0.0", fmt.Sprintf(`{"count":%d}`, count)}
}

const configMapsTemplate = `{{- range until (int .Values.count) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $.Release.Name }}-{{ . }}
data:
  mode: {{ if eq . (int $.Values.changed) }}changed{{ else }}declared{{ end }}
{{- end }}
`

const deploymentTemplate = `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }} }}
    spec: {containers: [{name: main, image: registry.example.com/app}]}
`

func publishSyntheticCharts(repo *chartrepo.Server) error {
	dir, err := os.MkdirTemp("", "platformbundle-bench-charts-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	templates := map[string]string{"deployment": deploymentTemplate}
	for i := range wideCharts {
		templates[wideName(i)] = configMapsTemplate
	}
	for name, template := range templates {
		err := chartutil.SaveDir(&chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: name, Version: "1.0.0"},
			Raw:       []*chart.File{{Name: chartutil.ValuesfileName, Data: []byte("count: 10\nchanged: -1\n")}},
			Templates: []*chart.File{{Name: "templates/main.yaml", Data: []byte(template)}},
		}, dir)
		if err == nil {
			err = repo.AddDir(filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) bundleOf(name string, phases ...[]release) *v1alpha1.PlatformBundle {
	bundle := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: name}}
	for i, releases := range phases {
		phase := v1alpha1.Phase{Name: fmt.Sprintf("phase-%d", i)}
		for _, r := range releases {
			phase.Components = append(phase.Components, v1alpha1.Component{
				Name: r.name, Namespace: r.namespace, Values: &runtime.RawExtension{Raw: []byte(cmp.Or(r.values, "{}"))},
				Source: v1alpha1.Source{Helm: &v1alpha1.HelmSource{Repo: b.repo.URL, Chart: r.chart, Version: r.version}},
			})
		}
		bundle.Spec.Phases = append(bundle.Spec.Phases, phase)
	}
	return bundle
}
