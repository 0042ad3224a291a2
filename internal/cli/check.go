package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/report"
)

func checkCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "check (-f FILE | -f DIR | -k DIR)",
		Short: "Find the faults of a bundle or a fleet, with no cluster",
		Long: `Check bundles against the CRD, fetch and render them, and run every preflight
check that needs no cluster. ConfigMaps and Secrets in the same files stand in
for those that the bundles refer to, and a bundle is checked on top of those in
its dependsOn. No kubeconfig is read.

A fleet's bundle is checked with no override, and then with each.

Exits with 0 if there is no fault, 1 if there is, and 2 if it could not check.`,
		Example: `  kubectl bundle check -f platform.yaml -f values.yaml --kube-version 1.33
  kubectl bundle check -f bundles --local https://example.com/platform.git=. --strict`,
		Args: argumentCount(0, 0),
	}
	p := newPreview(env, command)
	p.addOfflineFlags(command)
	command.Flags().BoolVar(&p.strict, "strict", false,
		"Fail on whatever is left unchecked, such as a dependency that is not among the files")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx := command.Context()
		return p.withChecker(ctx, func(checker *offline.Checker, in *input) error { return p.check(ctx, checker, in) })
	}
	return command
}

// checkResult is a published format.
type checkResult struct {
	Bundle  string `json:"bundle"`
	Valid   bool   `json:"valid"`
	Objects int    `json:"objects"`
	report.Findings

	phases int
}

func (r checkResult) print(page report.Page) {
	if r.Valid {
		fmt.Fprintf(page.Out, "Bundle %s is valid: %s in %s.\n", r.Bundle,
			report.Count(r.Objects, "object"), report.Count(r.phases, "phase"))
	} else {
		fmt.Fprintf(page.Out, "Bundle %s has %s.\n", r.Bundle, report.Count(len(r.Faults), "fault"))
	}
	page.Findings(r.Findings)
}

func (p *preview) check(ctx context.Context, checker *offline.Checker, in *input) error {
	renderings, err := p.renderBundles(ctx, checker, in)
	if err != nil {
		return err
	}
	var verdict error
	for i, r := range renderings {
		result := checkResult{Bundle: r.name, Valid: len(r.Faults) == 0, Findings: r.Findings}
		if r.plan != nil {
			result.Objects, result.phases = len(r.plan.Steps), len(r.plan.Phases)
		}
		if !result.Valid {
			verdict = &ExitError{Status: ExitNo}
		}
		if err := p.show(i, result, result.print); err != nil {
			return err
		}
	}
	valid, err := p.checkFleets(ctx, checker, in)
	if err == nil && !valid {
		verdict = &ExitError{Status: ExitNo}
	}
	return cmp.Or(err, verdict)
}
