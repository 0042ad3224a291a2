package helmimport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

// compareTime bounds the download and the renders of one chart.
const compareTime = 2 * time.Minute

// comparer finds what releases run with, and their charts and values do not give.
type comparer struct {
	cluster  *kube.Cluster
	sources  *source.Session
	renderer *render.Renderer
	// logins holds those for charts in registries.
	logins map[*release]login
}

// withoutAltered leaves out the releases that would lose something at their first render, or might. Patches are not
// made up for them: one for a rewritten registry would hold the image's tag at today's, through every upgrade.
func withoutAltered(
	ctx context.Context, c *kube.Cluster, pipeline build.Pipeline, releases []*release, result *Result,
) (kept []*release, err error) {
	if err := c.Discover(ctx, time.Now()); err != nil {
		return nil, err
	}
	logins := registryLogins(ctx, releases, result)
	with := comparer{cluster: c, sources: pipeline.Fetcher.Session(), renderer: pipeline.Renderer, logins: logins}
	defer with.sources.Close()
	fields, errs := make([][]string, len(releases)), make([]error, len(releases))
	kube.Concurrently(releases, func(i int, r *release) {
		if r.repo != "" { // That is a gap already.
			fields[i], errs[i] = with.alteredFields(ctx, r)
		}
	})
	for i, r := range releases {
		switch {
		case len(fields[i]) > 0:
			result.Gaps = append(result.Gaps, fmt.Sprintf("%s is left out: it differs from what its chart and values "+
				"give, as after a post-renderer, in %s. Its next upgrade would undo that. Import it with "+
				"--skip-comparison, and add patches or values for what is to stay", r, fault.Few(fields[i], 10, "; ")))
		case errs[i] != nil:
			result.Gaps = append(result.Gaps, fmt.Sprintf("%s is left out: it cannot be compared with its chart (%v). "+
				"Log in with Helm if the chart needs that, or import it with --skip-comparison if no post-renderer "+
				"has changed it", r, errs[i]))
		default:
			kept = append(kept, r)
		}
	}
	return kept, ctx.Err()
}

// alteredFields compares a release with its chart. Its error quotes no value.
func (c comparer) alteredFields(ctx context.Context, r *release) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, compareTime)
	defer cancel()
	stored, err := manifest.Decode("", r.Manifest)
	if err != nil {
		return nil, errors.New("its manifest cannot be read")
	}
	artifact, err := c.fetch(ctx, r)
	if err != nil {
		return nil, err
	}
	return c.unexplained(ctx, stored, render.Input{
		Files: artifact.Files, Values: r.Values, Lookup: c.lookup,
		Release: render.Release{
			Name: r.name, Namespace: r.namespace, Revision: int(r.Revision), IsUpgrade: r.Revision > 1,
		},
		Capabilities: render.Capabilities{KubeVersion: c.cluster.Version(), APIVersions: c.cluster.APIVersions()},
	})
}

// fetch downloads a release's chart with Helm's login.
func (c comparer) fetch(ctx context.Context, r *release) (*source.Artifact, error) {
	keys, err := r.entry.login()
	if err != nil {
		return nil, err
	}
	maps.Copy(keys, c.logins[r])
	from := r.asComponent().Source
	if len(keys) > 0 {
		from.SecretRef = &v1alpha1.ObjectReference{Namespace: "helm", Name: "login"}
	}
	resolved, err := c.sources.Resolve(ctx, source.Request{
		Source: from, Bundle: []v1alpha1.Source{from},
		Secret: func(context.Context, v1alpha1.ObjectReference) (map[string][]byte, error) { return keys, nil },
	})
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), "Secret helm/login", "Helm's login", 1))
	}
	return resolved.Fetch(ctx)
}

// unexplained renders a chart until each difference from a manifest is explained, or nothing is left to try.
func (c comparer) unexplained(ctx context.Context, stored []manifest.Document, input render.Input) ([]string, error) {
	first, err := c.renderer.Render(ctx, input)
	if err != nil {
		return nil, errors.New("the chart does not render here")
	}
	namespace := input.Release.Namespace
	running, renders := outlineOf(namespace, stored), []any{outlineOf(namespace, first.Documents)}
	fields := differences(nil, running, renders)
	for _, other := range otherCircumstances(input, first) {
		if len(fields) == 0 {
			break
		}
		output, err := c.renderer.Render(ctx, other)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err == nil { // Helm did not meet what the chart refuses.
			renders = append(renders, outlineOf(namespace, output.Documents))
			fields = differences(nil, running, renders)
		}
	}
	return fields, nil
}

// otherCircumstances returns inputs that vary all that Helm's render may have had otherwise, and has not recorded.
// Each render also draws new random values.
func otherCircumstances(now render.Input, output *render.Output) []render.Input {
	install, upgrade, apis := now, now, now
	install.Release.Revision, install.Release.IsUpgrade, install.Lookup = 1, false, nil
	install.Replay.Now = time.Now().AddDate(-1, -1, -1).Add(-time.Hour - time.Minute - time.Second)
	upgrade.Release.Revision, upgrade.Release.IsUpgrade = now.Release.Revision+1, true
	served := slices.DeleteFunc(slices.Clone(now.Capabilities.APIVersions), func(api string) bool {
		return output.APIs[api]
	})
	for api, found := range output.APIs {
		if !found {
			served = append(served, api)
		}
	}
	apis.Capabilities.APIVersions = slices.Sorted(slices.Values(served))
	inputs := []render.Input{install, upgrade, apis}
	if current, err := version.ParseGeneric(now.Capabilities.KubeVersion); err == nil {
		for _, back := range []uint{1, 3, 6, 10, 15} {
			older := now
			older.Capabilities.KubeVersion = fmt.Sprintf("v%d.%d.0", current.Major(), max(current.Minor(), back)-back)
			inputs = append(inputs, older)
		}
	}
	return inputs
}

func (c comparer) lookup(ctx context.Context, query render.Query) ([]byte, error) {
	gvk := schema.FromAPIVersionAndKind(query.APIVersion, query.Kind)
	kind := c.cluster.DiscoveredKind(gvk.GroupKind())
	if !kind.Serves(gvk.Version) || kind.Namespaced && query.Name != "" && query.Namespace == "" {
		return nil, nil
	}
	ref := kind.Ref(gvk.Version, manifest.NewID(gvk.GroupKind(), query.Namespace, query.Name))
	if query.Name == "" {
		items, err := c.cluster.List(ctx, ref)
		if err != nil {
			return nil, err
		}
		return json.Marshal(manifest.Fields{"items": append([]manifest.Fields{}, items...)})
	}
	object, err := c.cluster.Get(ctx, ref)
	if object == nil {
		return nil, err
	}
	return json.Marshal(object)
}
