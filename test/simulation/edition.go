package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const (
	chartComponent       = "chart"
	webhookComponent     = "webhook"
	definitionsComponent = "definitions"
	widgetsComponent     = "widgets"
)

// An edition is the model of one spec. A script numbers them from 1.
type edition struct {
	number int
	// components is sorted by phase.
	components []component
}

type component struct {
	name         string
	phase, stamp int
	// declared leaves out what the chart's templates and the operator add.
	declared []id
}

func (c component) objects() []id {
	added := map[string][]id{chartComponent: {passwordSecret, preHook, postHook}, webhookComponent: {tlsSecret}}
	return slices.Concat(c.declared, added[c.name])
}

// owner returns the component that has an object, or nil.
func (e edition) owner(object id) *component {
	for i, c := range e.components {
		if slices.Contains(c.objects(), object) {
			return &e.components[i]
		}
	}
	return nil
}

// dropsAny reports whether one of the editions lacks an object.
func dropsAny(editions []edition, object id) bool {
	return slices.ContainsFunc(editions, func(e edition) bool { return e.owner(object) == nil })
}

func (e edition) objects() (all []id) {
	for _, c := range e.components {
		all = append(all, c.objects()...)
	}
	return all
}

func (e edition) String() string {
	var parts []string
	for _, c := range e.components {
		var names []string
		for _, object := range c.declared {
			names = append(names, object.name)
		}
		parts = append(parts, fmt.Sprintf("%d:%s@%d%v", c.phase, c.name, c.stamp, names))
	}
	return strings.Join(parts, " ")
}

// bundle returns the PlatformBundle of an edition.
func (s *script) bundle(e edition, chartRepository string) (*v1alpha1.PlatformBundle, error) {
	b := &v1alpha1.PlatformBundle{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: bundleKind},
		ObjectMeta: metav1.ObjectMeta{Name: s.name, Annotations: map[string]string{stampAnnotation: strconv.Itoa(e.number)}},
		Spec:       v1alpha1.PlatformBundleSpec{HistoryLimit: s.historyLimit, OnFailure: s.onFailure},
	}
	spec := &b.Spec
	for i, c := range e.components {
		if i == 0 || c.phase != e.components[i-1].phase {
			spec.Phases = append(spec.Phases, v1alpha1.Phase{Name: fmt.Sprint("phase-", c.phase), Timeout: &metav1.Duration{Duration: time.Hour}})
		}
		written, err := s.write(c, chartRepository)
		if err != nil {
			return nil, err
		}
		phase := &spec.Phases[len(spec.Phases)-1]
		phase.Components = append(phase.Components, written)
		if c.name == webhookComponent {
			spec.Certificates = []v1alpha1.Certificate{{Name: "guard", Namespace: s.name, SecretName: tlsSecret.name, Service: webhookService.name}}
			spec.Authority = &v1alpha1.Authority{Overlap: &metav1.Duration{Duration: time.Second}}
		}
	}
	return b, nil
}

type chartValues struct {
	Stamp   int                          `json:"stamp"`
	Objects []*unstructured.Unstructured `json:"objects"`
}

func (s *script) values(c component) chartValues {
	values := chartValues{Stamp: c.stamp}
	for _, object := range c.declared {
		values.Objects = append(values.Objects, s.manifest(object, c.stamp))
	}
	return values
}

func (s *script) write(c component, chartRepository string) (v1alpha1.Component, error) {
	written := v1alpha1.Component{Name: c.name, Namespace: s.name, Adopt: slices.Contains(s.adopting, c.name)}
	if c.name == chartComponent {
		values, err := json.Marshal(s.values(c))
		written.Source.Helm = &v1alpha1.HelmSource{Repo: chartRepository, Chart: "app", Version: "1.0.0"}
		written.Values = &runtime.RawExtension{Raw: values}
		return written, err
	}
	for _, object := range c.declared {
		document, err := json.Marshal(s.manifest(object, c.stamp))
		if err != nil {
			return written, err
		}
		written.Source.Inline += "---\n" + string(document) + "\n"
	}
	return written, nil
}
