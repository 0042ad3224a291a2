package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/report"
)

func planCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "plan (-f FILE | NAME)",
		Short: "Show what the operator would change",
		Long: `Show, by phase, what the operator would create, update, recreate, adopt, prune
and keep if the bundle in FILE were applied. For the bundle NAME, show what is
left to do, or exactly the output that waits for approval.

A fleet is planned in one member for each stage and set of overrides, and equal
plans are shown once. Members are read with the hub's login or, if that may not
read them, through your own context for the same server.

Nothing is written, and the values of Secrets are hidden.

Exits with 0 if nothing would change, 1 if something would, and 2 if the bundle
would stall or no plan could be made.`,
		Example: `  kubectl bundle plan -f platform.yaml
  kubectl bundle plan mesh -o json
  kubectl bundle plan -f fleet.yaml --member eu-1,us-1`,
		Args: argumentCount(0, 1), ValidArgsFunction: env.completeBundleOrFleetName,
	}
	p := newPreview(env, command)
	p.addStateFlag(command)
	members := addMemberChoice(command)
	command.Flags().BoolVar(&p.full, "full", false, "Cut no diff short, and show the objects that are created too")
	command.RunE = func(command *cobra.Command, names []string) error {
		if err := p.fileOrName(command, names); err != nil {
			return err
		}
		return p.plan(command.Context(), names, members)
	}
	return command
}

func (p *preview) fileOrName(command *cobra.Command, names []string) error {
	if (len(names) == 0) == p.files.empty() {
		return usageError(command, errors.New("give either -f FILE or the name of a bundle in the cluster"))
	}
	return nil
}

func (p *preview) plan(ctx context.Context, names []string, members *memberChoice) (err error) {
	if p.given, names, err = p.toPlan(ctx, names); err != nil {
		return err
	}
	if len(p.given.Fleets) == 0 && members.given() {
		return errors.New("--member, --all-members and --member-context are for fleets: leave them out")
	}
	status := 0
	if len(names)+len(p.given.Bundles) > 0 {
		if status, err = p.planBundles(ctx, names); err != nil {
			return err
		}
	}
	ofFleets, err := p.planFleets(ctx, p.given, members)
	if err != nil || max(status, ofFleets) == 0 {
		return err
	}
	return &ExitError{Status: max(status, ofFleets)}
}

// toPlan returns what the files hold, or the fleet that is named, or else the name of a bundle.
func (p *preview) toPlan(ctx context.Context, names []string) (in *input, bundles []string, err error) {
	client, err := p.bundleClient()
	if err != nil {
		return nil, nil, err
	}
	if len(names) == 0 {
		namespace, _, err := p.Flags.ToRawKubeConfigLoader().Namespace()
		if err != nil {
			return nil, nil, err
		}
		in, err = p.readCandidates(ctx, namespace)
		return in, nil, err
	}
	switch found, err := client.find(ctx, names[0]); {
	case errors.Is(err, errMissing):
		return nil, nil, fmt.Errorf("%w; to plan a new one, give its file with -f", err)
	case err != nil:
		return nil, nil, err
	case found.fleet != nil:
		return &input{Fleets: []fleetCandidate{{name: found.fleet.Name, fleet: found.fleet}}}, nil, nil
	default:
		return &input{}, []string{found.bundle.Name}, nil
	}
}

func planStatus(trouble, changed bool) int {
	if trouble {
		return ExitTrouble
	} else if changed {
		return ExitNo
	}
	return 0
}

// planBundles prints the plans of the named bundle or of those in the files, and returns the exit status.
func (p *preview) planBundles(ctx context.Context, names []string) (status int, err error) {
	previews, err := p.previewAll(ctx, names)
	if err != nil {
		return 0, err
	}
	for i, o := range previews {
		plan := report.NewReport(o.name, o.Preview, p.full)
		if err := p.show(i, plan, func(page report.Page) { page.Report(plan) }); err != nil {
			return 0, err
		}
		status = max(status, planStatus(len(plan.Faults) > 0, plan.Changed))
	}
	return status, nil
}
