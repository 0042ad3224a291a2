package offline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// Imaginary makes the cluster a build.ImaginaryCluster.
func (c *Cluster) Imaginary() {}

// Checker builds the bundles of one cluster, each on top of what those in its dependsOn install.
type Checker struct {
	Pipeline build.Pipeline
	Options  Options
	// Bundles holds the specs by name. That of a bundle which could not be read is nil.
	Bundles map[string]*v1alpha1.PlatformBundleSpec

	results map[string]*Result
}

// Result is a bundle's first install.
type Result struct {
	build.Result
	// Unchecked names what only a cluster, or further files, can settle.
	Unchecked []string
	// Notes say what is done in another way than on a cluster. No further file would change that.
	Notes []string
}

// Check builds each bundle once. An error is a mistake in the Options.
func (c *Checker) Check(ctx context.Context, name string) (*Result, error) {
	if c.results[name] != nil {
		return c.results[name], nil
	}
	if c.Bundles[name] == nil {
		return &Result{}, nil
	}
	result := &Result{}
	below, err := c.dependencies(ctx, name, result)
	if err != nil {
		return nil, err
	}
	options := c.Options
	options.Objects = slices.Concat(options.Objects, readable(below))
	cluster, err := New(options)
	if err != nil {
		return nil, err
	}
	faults := result.Faults
	result.Result = c.Pipeline.Run(ctx, cluster, build.Request{Spec: c.withoutLocalLogins(name)})
	result.Faults = slices.Concat(faults, result.Faults)
	if result.Plan != nil {
		result.noteUnrendered()
		result.noteIdentities(c.Bundles[name])
		result.checkResources(cluster, append(below, result.Plan))
	}
	if c.results == nil {
		c.results = map[string]*Result{}
	}
	c.results[name] = result
	return result, nil
}

// dependencies returns the plans of all that is installed before a bundle. Those that lead back to it are left out.
func (c *Checker) dependencies(ctx context.Context, name string, result *Result) (plans []*order.Plan, err error) {
	chains := c.chainsFrom(name)
	for _, chain := range chains {
		other := chain[len(chain)-1]
		_, known := c.Bundles[other]
		leadsBack := func(chain []string) bool { return chain[len(chain)-1] == name }
		switch {
		case other == name:
			result.Faults = append(result.Faults, fault.Invalidf(v1alpha1.ReasonDependencyCycle,
				"dependsOn has the cycle %s: remove one of its steps", strings.Join(chain, " -> ")))
		case !known && len(chain) == 2:
			result.Unchecked = append(result.Unchecked, fmt.Sprintf("it depends on bundle %s, which is not among "+
				"the files: give it with -f, or correct the name in dependsOn", other))
		case !slices.ContainsFunc(c.chainsFrom(other), leadsBack):
			found, err := c.Check(ctx, other)
			if err != nil {
				return nil, err
			}
			if found.Plan != nil {
				plans = append(plans, found.Plan)
			}
		}
	}
	return plans, nil
}

// chainsFrom returns the shortest chain of dependsOn to each bundle that can be reached from one.
func (c *Checker) chainsFrom(name string) [][]string {
	chains, seen := [][]string{{name}}, map[string]bool{}
	for i := 0; i < len(chains); i++ {
		spec := c.Bundles[chains[i][len(chains[i])-1]]
		if spec == nil {
			continue
		}
		for _, dependency := range spec.DependsOn {
			if !seen[dependency.Name] {
				seen[dependency.Name] = true
				chains = append(chains, append(slices.Clip(chains[i]), dependency.Name))
			}
		}
	}
	return chains[1:]
}

// readable returns the objects of plans that a later bundle is built from.
func readable(plans []*order.Plan) (documents []manifest.Document) {
	for _, p := range plans {
		for step := range p.InOrder() {
			id := step.ID
			if id.Is(manifest.CRD) || id.Is(manifest.ConfigMap) || id.Is(manifest.Secret) ||
				id.Is(manifest.Namespace) {
				documents = append(documents, manifest.Document{Origin: step.Origin, Fields: step.Fields()})
			}
		}
	}
	return documents
}

// withoutLocalLogins returns a spec that asks for no credentials to read a checkout.
func (c *Checker) withoutLocalLogins(name string) *v1alpha1.PlatformBundleSpec {
	spec := c.Bundles[name].DeepCopy()
	for _, phase := range spec.Phases {
		for i, component := range phase.Components {
			if c.Pipeline.Fetcher.Checkouts().Of(component.Source) != "" {
				phase.Components[i].Source.SecretRef = nil
			}
		}
	}
	return spec
}
