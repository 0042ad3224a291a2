package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/store"
)

func (p *preview) addOfflineFlags(command *cobra.Command) {
	command.Flags().StringVar(&p.imagined.KubeVersion, "kube-version",
		offline.DefaultKubeVersion, "Version of Kubernetes to render for")
	command.Flags().StringSliceVar(&p.imagined.APIVersions, "api-versions", nil,
		"APIs that the cluster has besides the built-in ones, as group/version or group/version/Kind")
}

// rendering is a bundle's first install on a cluster that does not exist.
type rendering struct {
	name string
	// plan is partial beside faults, or nil.
	plan *order.Plan
	mask report.Mask
	report.Findings
}

// renderOffline reads no kubeconfig.
func (p *preview) renderOffline(ctx context.Context) ([]rendering, error) {
	in, err := p.readCandidates(ctx, cmp.Or(*p.Flags.Namespace, "default"))
	if err != nil {
		return nil, err
	}
	p.imagined.Objects = in.Others
	c, err := offline.New(p.imagined)
	if err != nil {
		return nil, err
	}
	shared, closeIt, err := p.newPipeline()
	if err != nil {
		return nil, err
	}
	defer closeIt()
	shared.Reserved = func(id manifest.ID) bool { return store.Reserved(usualStateNamespace, id) }
	var renderings []rendering
	claimed := claims{}
	for _, candidate := range in.Bundles {
		var result build.Result
		if candidate.bundle != nil {
			result = shared.Run(ctx, c, build.Request{Spec: &candidate.bundle.Spec})
		}
		for _, f := range result.Faults {
			if f.Reason == v1alpha1.ReasonReferenceMissing {
				f.Message += " (no cluster is read: give it, or a stand-in, with -f)"
			}
		}
		mask := report.NewMask(result.Secrets, report.SecretsOf(result.Plan))
		warnings := append(unchecked(result.Plan), claimed.enter(candidate.name, result.Plan)...)
		findings := report.FindingsOf(result.Plan, warnings, append(candidate.faults, result.Faults...), mask)
		renderings = append(renderings,
			rendering{name: candidate.name, plan: result.Plan, mask: mask, Findings: findings})
	}
	return renderings, ctx.Err()
}

// unchecked warns of what only a cluster can settle.
func unchecked(p *order.Plan) (warnings []string) {
	if p == nil {
		return nil
	}
	unknown := map[string]bool{}
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			if step.Unresolved {
				unknown[step.Kind().GroupVersion().String()+"/"+step.ID.Kind] = true
			}
		}
		for _, c := range phase.Components {
			if c.Provisional && len(c.Objects) == 0 {
				warnings = append(warnings, release.Place(phase.Name, c.Name)+
					": it is not checked, as it cannot be rendered without what an earlier phase may make")
			}
		}
	}
	if len(unknown) > 0 {
		warnings = append(warnings,
			fmt.Sprintf("the bundle does not define %s, and would wait for the cluster to serve that; "+
				"name what it does serve with --api-versions", fault.Few(slices.Sorted(maps.Keys(unknown)), 5, ", ")))
	}
	return warnings
}

// renderSound is renderOffline for a command whose output has no room for findings. They go to standard error.
func (p *preview) renderSound(ctx context.Context) ([]rendering, error) {
	renderings, err := p.renderOffline(ctx)
	for _, r := range renderings {
		if found := p.printAside(r.name, r.Findings); err == nil {
			err = found
		}
	}
	return renderings, err
}

// printAside returns an error if there are faults.
func (p *preview) printAside(bundle string, findings report.Findings) error {
	p.page(p.ErrOut).Findings(findings)
	if len(findings.Faults) == 0 {
		return nil
	}
	return &ExitError{
		Status: ExitNo, Err: fmt.Errorf("bundle %s has %s", bundle, report.Count(len(findings.Faults), "fault")),
	}
}
