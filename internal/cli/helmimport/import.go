// Package helmimport writes a bundle that adopts a cluster's Helm releases. In the cluster it writes only the
// Secrets that keep secret values out of the bundle.
package helmimport

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/kube"
)

// Options say what to import.
type Options struct {
	// Name is the bundle's.
	Name string
	// Existing is the bundle that has that name, if any. The releases are added to it.
	Existing *v1alpha1.PlatformBundle
	// Namespace and Releases narrow the choice. A release is NAME or NAMESPACE/NAME.
	Namespace string
	Releases  []string
	// Repos are CHART=URL, or a URL for every chart that is not found otherwise.
	Repos []string
	// RepositoryConfig and RepositoryCache default to Helm's.
	RepositoryConfig, RepositoryCache string
	// Pipeline fetches and renders the charts, to compare the releases with, unless SkipComparison is set.
	Pipeline       build.Pipeline
	SkipComparison bool
	// DryRun writes no Secret.
	DryRun bool
}

// Result is a bundle, and what its author should know.
type Result struct {
	Bundle *v1alpha1.PlatformBundle
	// Order has a line for each release, with its phase and the reason for it.
	Order []string
	// Stored has a line for each Secret that was written.
	Stored   []string
	Warnings []string
	// Gaps are the releases that are left out, or that lack their repository or their Secret.
	Gaps []string
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// CheckName refuses what cannot be a bundle's name.
func CheckName(name string) error {
	if len(validation.IsDNS1123Subdomain(name)) > 0 || len(name) > maxName {
		return fmt.Errorf("%q cannot name a bundle: use at most %d lower-case letters, digits and dashes",
			name, maxName)
	}
	return nil
}

// Import reads the releases, and the user's Helm configuration.
func Import(ctx context.Context, c *kube.Cluster, options Options) (*Result, error) {
	if err := CheckName(options.Name); err != nil {
		return nil, err
	}
	result := &Result{}
	repositories, err := loadRepositories(options)
	if err != nil {
		return nil, err
	}
	releases, err := readReleases(ctx, c, options, result)
	if err != nil {
		return nil, err
	}
	repositories.resolve(releases, result)
	result.Bundle = startFrom(options.Name, options.Existing)
	spec := &result.Bundle.Spec
	if options.Existing != nil {
		result.warn("bundle %s exists. The output is that bundle with these releases added; "+
			"for a bundle of their own, import under another name", options.Name)
	}
	adopted, err := readAdopted(ctx, c, spec)
	if err != nil {
		return nil, err
	}
	releases, refreshed := refresh(spec, releases, result)
	if !options.SkipComparison {
		if releases, err = withoutAltered(ctx, c, options.Pipeline, releases, result); err != nil {
			return nil, err
		}
	}
	if err := storeSecrets(ctx, c, slices.Concat(refreshed, releases), options.DryRun, result); err != nil {
		return nil, err
	}
	nameComponents(releases, spec.Phases...)
	labels := readNamespaceLabels(ctx, c)
	levels := arrange(releases, labels, result)
	byName := func(a, b *release) int { return cmp.Compare(a.String(), b.String()) }
	known := slices.SortedFunc(maps.Keys(adopted), byName)
	needs := findNeeds(slices.Concat(known, releases), labels, &Result{})
	addComponents(levels, place(levels, len(spec.Phases), adopted, needs), result)
	return result, nil
}

func (r *release) asComponent() v1alpha1.Component {
	c := v1alpha1.Component{
		Name: r.component, Namespace: r.namespace, Adopt: true,
		Source: v1alpha1.Source{Helm: &v1alpha1.HelmSource{
			Repo: r.repo, Chart: r.Chart, Version: r.Version, PassCredentials: r.entry.PassCredentials,
		}},
	}
	if r.name != r.component {
		c.ReleaseName = r.name
	}
	plain, secret, _ := r.splitValues()
	if len(plain) > 0 {
		raw, _ := json.Marshal(plain) // They were decoded from JSON.
		c.Values = &runtime.RawExtension{Raw: raw}
	}
	if len(secret) > 0 {
		c.ValuesFrom = []v1alpha1.ValuesReference{r.valuesSecret()}
	}
	return c
}

const maxName = 63

// nameComponents gives each release a name that the API takes and the phases lack: its own where possible.
func nameComponents(releases []*release, phases ...v1alpha1.Phase) {
	plain := func(r *release) string { return strings.ReplaceAll(r.name, ".", "-") }
	uses, taken := map[string]int{}, map[string]bool{}
	for _, phase := range phases {
		for _, c := range phase.Components {
			uses[c.Name], taken[c.Name] = 1, true
		}
	}
	for _, r := range releases {
		uses[plain(r)]++
	}
	for _, r := range releases {
		base := plain(r)
		if uses[base] > 1 {
			base = r.namespace + "-" + base
			base = strings.TrimRight(base[:min(len(base), maxName-len("-500"))], "-")
		}
		r.component = base
		for n := 2; taken[r.component]; n++ {
			r.component = fmt.Sprintf("%s-%d", base, n)
		}
		taken[r.component] = true
	}
}
