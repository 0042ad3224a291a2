package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/report"
)

// fleetCheckResult is a published format.
type fleetCheckResult struct {
	Fleet string `json:"fleet"`
	Valid bool   `json:"valid"`
	// Checked holds one entry for each set of overrides that the bundle was checked with.
	Checked []overridesResult `json:"checked"`
	report.Findings
}

type overridesResult struct {
	Overrides []int `json:"overrides"`
	Valid     bool  `json:"valid"`
	Objects   int   `json:"objects"`

	findings report.Findings
}

func (r overridesResult) String() string {
	if len(r.Overrides) == 0 {
		return "no override"
	}
	names := make([]string, len(r.Overrides))
	for i, index := range r.Overrides {
		names[i] = fmt.Sprintf("overrides[%d]", index)
	}
	return strings.Join(names, " and ")
}

// checkFleets prints the results of the fleets, after those of so many bundles. It reports whether all are valid.
func (p *preview) checkFleets(ctx context.Context, checker *offline.Checker, in *input) (valid bool, err error) {
	valid = true
	for i, candidate := range in.Fleets {
		result, err := p.checkFleet(ctx, checker, candidate)
		if err != nil {
			return false, err
		}
		valid = valid && result.Valid
		if err := p.show(len(in.Bundles)+i, result, result.print); err != nil {
			return false, err
		}
	}
	return valid, ctx.Err()
}

func (p *preview) checkFleet(
	ctx context.Context, checker *offline.Checker, c fleetCandidate,
) (fleetCheckResult, error) {
	result := fleetCheckResult{Fleet: c.name, Checked: []overridesResult{}}
	faults := c.faults
	if len(faults) == 0 {
		for _, member := range offline.MembersOf(c.fleet, p.labels) {
			found, err := checker.CheckMember(ctx, c.fleet, member)
			if err != nil {
				return result, err
			}
			findings := p.present(candidate{name: c.name}, found, nil).Findings
			checked := overridesResult{
				Overrides: append([]int{}, member.Overrides...), Valid: len(findings.Faults) == 0, findings: findings,
			}
			if found.Plan != nil {
				checked.Objects = len(found.Plan.Steps)
			}
			result.Checked = append(result.Checked, checked)
		}
		faults = p.checkOperator(ctx, &checker.Pipeline, c.fleet)
	}
	result.Findings = mergeFindings(result.Checked)
	result.Faults = append(report.FindingsOf(nil, nil, faults, report.NewMask(nil, nil)).Faults, result.Faults...)
	result.Valid = len(result.Faults) == 0
	return result, nil
}

// checkOperator tries the values of spec.operator on the plugin's own copy of the chart.
func (p *preview) checkOperator(
	ctx context.Context, renderer operator.Renderer, fleet *v1alpha1.PlatformFleet,
) []*fault.Fault {
	if fleet.Spec.Operator == nil {
		return nil
	}
	_, err := operator.Render(ctx, renderer, operator.Hub{Version: p.Version}, fleet.Spec.Operator.Values)
	if err != nil {
		return []*fault.Fault{fault.From(err)}
	}
	return nil
}

// mergeFindings gives each finding once. One that not all results have says with which overrides it comes.
func mergeFindings(results []overridesResult) report.Findings {
	qualify := func(text, with string) string { return with + text }
	return report.Findings{
		Conversions: mergeEqual(results, func(f report.Findings) []string { return f.Conversions }, qualify),
		Warnings:    mergeEqual(results, func(f report.Findings) []string { return f.Warnings }, qualify),
		Faults: mergeEqual(results, func(f report.Findings) []report.Fault { return f.Faults },
			func(f report.Fault, with string) report.Fault {
				return report.Fault{Reason: f.Reason, Message: with + f.Message}
			}),
	}
}

func mergeEqual[T comparable](
	results []overridesResult, list func(report.Findings) []T, qualify func(T, string) T,
) (merged []T) {
	holders := map[T][]string{}
	for _, result := range results {
		for _, finding := range list(result.findings) {
			if holders[finding] == nil {
				merged = append(merged, finding)
			}
			holders[finding] = slices.Compact(append(holders[finding], result.String()))
		}
	}
	for i, finding := range merged {
		if len(holders[finding]) < len(results) {
			merged[i] = qualify(finding, "with "+fault.Few(holders[finding], 3, ", or ")+": ")
		}
	}
	return merged
}

func (r fleetCheckResult) print(page report.Page) {
	if r.Valid {
		fmt.Fprintf(page.Out, "Fleet %s is valid.\n", r.Fleet)
	} else {
		fmt.Fprintf(page.Out, "Fleet %s has %s.\n", r.Fleet, report.Count(len(r.Faults), "fault"))
	}
	for _, checked := range r.Checked {
		outcome := report.Count(checked.Objects, "object")
		if !checked.Valid {
			outcome = report.Count(len(checked.findings.Faults), "fault")
		}
		fmt.Fprintf(page.Out, "  with %s: %s\n", checked, outcome)
	}
	page.Findings(r.Findings)
}

// renderFleets renders each fleet's bundle for the one member that its selector and --labels describe.
func (p *preview) renderFleets(ctx context.Context, checker *offline.Checker, in *input) (all []rendering, err error) {
	for _, c := range in.Fleets {
		result := &offline.Result{}
		if len(c.faults) == 0 {
			if result, err = checker.CheckMember(ctx, c.fleet, offline.MembersOf(c.fleet, p.labels)[0]); err != nil {
				return nil, err
			}
		}
		all = append(all, p.present(candidate{name: c.name, faults: c.faults}, result, nil))
	}
	return all, nil
}
