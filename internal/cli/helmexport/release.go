package helmexport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	helm "helm.sh/helm/v3/pkg/release"
	helmtime "helm.sh/helm/v3/pkg/time"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// successorOf returns a release whose manifest is the stored render, so that Helm starts from what runs.
func (e *Export) successorOf(ctx context.Context, c *release.Component) (helmrelease.Successor, error) {
	values, err := manifest.Parse([]byte(c.Values.Plain))
	if err != nil {
		return helmrelease.Successor{}, errors.New("an older operator stored it without its values, and the spec " +
			"no longer gives those: roll the spec out first")
	}
	now, revision := helmtime.Now(), e.Record.History[0].Revision
	r := &helm.Release{
		Version: max(int(c.Revision), 1), Config: values, Chart: e.chartOf(ctx, c),
		Info: &helm.Info{
			FirstDeployed: helmtime.Time{Time: e.Bundle.CreationTimestamp.Time}, LastDeployed: now,
			Status: helm.StatusDeployed, Description: "Ejected from PlatformBundle " + e.Bundle.Name,
		},
	}
	r.Namespace, r.Name = c.HelmRelease()
	var text strings.Builder
	for _, object := range c.Objects {
		if !c.FromCRDsDir(object) {
			file := strings.Join(strings.Fields(object.Origin.File), " ")
			fmt.Fprintf(&text, "---\n# Source: %s\n%s", file, toYAML(object))
		}
	}
	r.Manifest = text.String()
	for _, hook := range c.Hooks {
		r.Hooks = append(r.Hooks, hookOf(hook))
	}
	return helmrelease.Successor{
		Release: r, Bundle: e.Bundle.Name, Component: c.Name, Stamp: fmt.Sprint(e.Bundle.UID, "/", revision),
	}, chartutil.ValidateReleaseName(r.Name)
}

func toYAML(object *manifest.Object) string {
	text, _ := yaml.JSONToYAML(object.JSON) // It is JSON.
	return string(text)
}

func hookOf(stored release.Hook) *helm.Hook {
	hook := &helm.Hook{
		Name: stored.ID.Name, Kind: stored.ID.Kind, Path: stored.Origin.File, Manifest: toYAML(stored.Object),
		Weight: render.HookOf(stored.Fields()).Weight, LastRun: helm.HookExecution{Phase: helm.HookPhaseUnknown},
	}
	for _, event := range stored.Events {
		hook.Events = append(hook.Events, helm.HookEvent(event))
	}
	for _, policy := range stored.Policies {
		hook.DeletePolicies = append(hook.DeletePolicies, helm.HookDeletePolicy(policy))
	}
	return hook
}

// chartOf returns only a name and a version if the chart is out of reach. The way out must not depend on a source, and
// Helm reads no more than that, but for the defaults that --reuse-values takes.
func (e *Export) chartOf(ctx context.Context, c *release.Component) *chart.Chart {
	loaded, err := e.fetchChart(ctx, c)
	if err == nil {
		return loaded
	}
	e.note("Helm release %s lacks its chart's defaults, so do not use --reuse-values for its first upgrade: %v.",
		c.Release, err)
	folder := ""
	for _, object := range c.Objects {
		if name, _, found := strings.Cut(object.Origin.File, "/"); found {
			folder = name
		}
	}
	return &chart.Chart{
		Metadata: &chart.Metadata{APIVersion: chart.APIVersionV2, Name: cmp.Or(folder, c.Name), Version: c.Version},
	}
}

func (e *Export) fetchChart(ctx context.Context, c *release.Component) (*chart.Chart, error) {
	files, err := e.Pipeline.ChartFiles(ctx, e.Cluster, &e.Bundle.Spec, c)
	if err != nil {
		return nil, err
	}
	buffered := make([]*loader.BufferedFile, len(files))
	for i, file := range files {
		buffered[i] = &loader.BufferedFile{Name: file.Name, Data: file.Data}
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Version != c.Version {
		return nil, fmt.Errorf("its source has moved on to version %s", loaded.Metadata.Version)
	}
	values, _ := manifest.Parse([]byte(c.Values.Plain)) // The caller has parsed them.
	return loaded, chartutil.ProcessDependenciesWithMerge(loaded, values)
}
