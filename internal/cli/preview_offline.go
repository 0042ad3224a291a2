package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/store"
)

func (p *preview) addOfflineFlags(command *cobra.Command) {
	command.Flags().StringVar(&p.imagined.KubeVersion, "kube-version",
		offline.DefaultKubeVersion, "Version of Kubernetes to render for")
	command.Flags().StringSliceVar(&p.imagined.APIVersions, "api-versions", nil,
		"APIs that the cluster has besides the built-in ones, as group/version or group/version/Kind")
	command.Flags().StringToStringVar(&p.labels, "labels", nil,
		"Labels of the cluster that a fleet is rendered for, as KEY=VALUE")
}

// rendering is a bundle's first install on a cluster that does not exist.
type rendering struct {
	name string
	// plan is partial beside faults, or nil.
	plan *order.Plan
	mask report.Mask
	report.Findings
}

// withChecker reads the files, and no kubeconfig. The checker serves until run returns.
func (p *preview) withChecker(ctx context.Context, run func(*offline.Checker, *input) error) error {
	in, err := p.readCandidates(ctx, cmp.Or(*p.Flags.Namespace, "default"))
	if err != nil {
		return err
	}
	p.imagined.Objects = in.Others
	shared, closeIt, err := p.newPipeline()
	if err != nil {
		return err
	}
	defer closeIt()
	shared.Reserved = func(id manifest.ID) bool { return store.Reserved(usualStateNamespace, id) }
	return run(&offline.Checker{Pipeline: shared, Options: p.imagined, Bundles: specsOf(in.Bundles)}, in)
}

func (p *preview) renderBundles(ctx context.Context, checker *offline.Checker, in *input) ([]rendering, error) {
	strays := strayCheckouts(checker.Pipeline.Fetcher.Checkouts(), in.Bundles)
	var renderings []rendering
	claimed := claims{}
	for _, candidate := range in.Bundles {
		result, err := checker.Check(ctx, candidate.name)
		if err != nil {
			return nil, err
		}
		result.Unchecked, strays = append(result.Unchecked, strays...), nil
		renderings = append(renderings, p.present(candidate, result, claimed.enter(candidate.name, result.Plan)))
	}
	return renderings, ctx.Err()
}

func specsOf(candidates []candidate) map[string]*v1alpha1.PlatformBundleSpec {
	specs := map[string]*v1alpha1.PlatformBundleSpec{}
	for _, c := range candidates {
		specs[c.name] = nil
		if c.bundle != nil {
			specs[c.name] = &c.bundle.Spec
		}
	}
	return specs
}

// reasonUnchecked is that of the faults which only --strict makes.
const reasonUnchecked v1alpha1.Reason = "Unchecked"

// present masks a result. What is left unchecked is a warning or, under --strict, a fault.
func (p *preview) present(c candidate, result *offline.Result, warnings []string) rendering {
	for _, f := range result.Faults {
		if f.Reason == v1alpha1.ReasonReferenceMissing {
			f.Message += " (no cluster is read: give it, or a stand-in, with -f)"
		}
	}
	faults, warnings := slices.Concat(c.faults, result.Faults), slices.Concat(result.Notes, warnings)
	if p.strict {
		for _, text := range result.Unchecked {
			faults = append(faults, fault.Invalidf(reasonUnchecked, "%s", text))
		}
	} else {
		warnings = slices.Concat(result.Unchecked, warnings)
	}
	mask := report.NewMask(result.Secrets, report.SecretsOf(result.Plan))
	findings := report.FindingsOf(result.Plan, warnings, faults, mask)
	findings.Warnings = withoutRepeats(findings.Warnings)
	return rendering{name: c.name, plan: result.Plan, mask: mask, Findings: findings}
}

func withoutRepeats(texts []string) []string {
	seen := sets.New[string]()
	return slices.DeleteFunc(texts, func(text string) bool {
		defer seen.Insert(text)
		return seen.Has(text)
	})
}

// renderSound is for a command whose output has no room for findings. They go to standard error.
func (p *preview) renderSound(ctx context.Context) (renderings []rendering, err error) {
	err = p.withChecker(ctx, func(checker *offline.Checker, in *input) error {
		bundles, err := p.renderBundles(ctx, checker, in)
		if err != nil {
			return err
		}
		fleets, err := p.renderFleets(ctx, checker, in)
		renderings = slices.Concat(bundles, fleets)
		return err
	})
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
