package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/report"
)

func newPlanCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "plan (-f FILE | NAME)",
		Short: "Show what the operator would change",
		Long: `Show, by phase, what the operator would create, update, recreate, adopt, prune
and keep if the bundle in FILE were applied. For the bundle NAME, show what is
left to do, or exactly the output that waits for approval.

Nothing is written, and the values of Secrets are hidden.

Exits with 0 if nothing would change, 1 if something would, and 2 if the bundle
would stall or no plan could be made.`,
		Example: `  kubectl bundle plan -f platform.yaml
  kubectl bundle plan mesh -o json`,
		Args: argumentCount(0, 1), ValidArgsFunction: env.completeBundleName,
	}
	p := newPreview(env, command)
	p.addStateFlag(command)
	full := command.Flags().Bool("full", false, "Cut no diff short, and show the objects that are created too")
	command.RunE = func(command *cobra.Command, names []string) error {
		if err := p.fileOrName(command, names); err != nil {
			return err
		}
		return p.plan(command.Context(), names, *full)
	}
	return command
}

func (p *preview) fileOrName(command *cobra.Command, names []string) error {
	if (len(names) == 0) == p.files.empty() {
		return usageError(command, errors.New("give either -f FILE or the name of a bundle in the cluster"))
	}
	return nil
}

func (p *preview) plan(ctx context.Context, names []string, full bool) error {
	previews, err := p.previewAll(ctx, names)
	if err != nil {
		return err
	}
	status := 0
	for i, o := range previews {
		report := report.NewReport(o.name, o.Preview, full)
		p.separate(i)
		if !p.output.chosen() {
			page := p.page(p.Out)
			page.Full = full
			page.Report(report)
		} else if err := p.output.print(p.Out, report); err != nil {
			return err
		}
		if len(report.Faults) > 0 {
			status = ExitTrouble
		} else if report.Changed {
			status = max(status, ExitNo)
		}
	}
	if status == 0 {
		return nil
	}
	return &ExitError{Status: status}
}
