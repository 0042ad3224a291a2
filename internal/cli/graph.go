package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/cli/print/graph"
	"github.com/platformbundle/operator/internal/report"
)

var graphFormats = map[string]func(*graph.Graph) string{"mermaid": (*graph.Graph).Mermaid, "dot": (*graph.Graph).DOT}

func graphCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "graph (-f FILE | NAME)",
		Short: "Draw a bundle's phases and what needs what",
		Long: `Draw a bundle's phases and components, with the edges that the operator infers.
A bundle in a file is rendered with no cluster, as by check.`,
		Example: `  kubectl bundle graph -f platform.yaml
  kubectl bundle graph mesh --objects --format dot | dot -Tsvg > mesh.svg`,
		Args: argumentCount(0, 1), ValidArgsFunction: env.completeBundleName,
	}
	p := newPreview(env, command)
	p.addOfflineFlags(command)
	p.addStateFlag(command)
	format := command.Flags().String("format", "mermaid", "Language of the drawing: mermaid or dot")
	// The flag exists.
	_ = command.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions([]string{"mermaid", "dot"}, cobra.ShellCompDirectiveNoFileComp))
	command.MarkFlagsMutuallyExclusive("format", "output")
	objects := command.Flags().Bool("objects", false, "Draw each object, and not only the components")
	command.RunE = func(command *cobra.Command, names []string) error {
		switch err := p.fileOrName(command, names); {
		case err != nil:
			return err
		case graphFormats[*format] == nil:
			return usageError(command, errors.New("--format is mermaid or dot"))
		case len(names) > 0 && (command.Flags().Changed("kube-version") || command.Flags().Changed("api-versions")):
			return usageError(command, errors.New(
				"--kube-version and --api-versions go with -f; a bundle in the cluster is rendered for that cluster"))
		}
		renderings, err := p.plansToDraw(command.Context(), names)
		if err != nil {
			return err
		}
		build := graph.Components
		if *objects {
			build = graph.Objects
		}
		for i, r := range renderings {
			g := build(r.name, r.plan)
			if err := p.show(i, g, func(report.Page) { fmt.Fprint(p.Out, graphFormats[*format](g)) }); err != nil {
				return err
			}
		}
		return nil
	}
	return command
}

func (p *preview) plansToDraw(ctx context.Context, names []string) ([]rendering, error) {
	if len(names) == 0 {
		return p.renderSound(ctx)
	}
	previews, err := p.previewAll(ctx, names)
	if err != nil {
		return nil, err
	}
	o := previews[0]
	if o.Plan == nil {
		return nil, p.printAside(o.name, report.NewReport(o.name, o.Preview, false).Findings)
	}
	return []rendering{{name: o.name, plan: o.Plan}}, nil
}
