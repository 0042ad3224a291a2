package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

type versionReport struct {
	Plugin    string               `json:"plugin"`
	Operators []operatorDeployment `json:"operators,omitempty"`
}

func versionCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use: "version", Short: "Print the versions of the plugin and the operator", Args: argumentCount(0, 0),
	}
	clientOnly := command.Flags().Bool("client", false, "Print only the plugin's version, and ask no cluster")
	format := addOutputFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		report := versionReport{Plugin: env.Version}
		if !*clientOnly {
			report.Operators, err = env.findOperators(command.Context())
		}
		if format.chosen() {
			return errors.Join(err, format.print(env.Out, report))
		}
		fmt.Fprintln(env.Out, "Plugin:  ", report.Plugin)
		for _, o := range report.Operators {
			fmt.Fprintf(env.Out, "Operator: %s (Deployment %s/%s, %d ready)\n",
				o.Version, o.Namespace, o.Name, o.ReadyReplicas)
		}
		if !*clientOnly && err == nil && len(report.Operators) == 0 {
			fmt.Fprintln(env.Out, "Operator: unknown, as no Deployment has the label", operatorSelector)
		}
		return err
	}
	return command
}

func (e *Env) findOperators(ctx context.Context) ([]operatorDeployment, error) {
	client, err := e.bundleClient()
	if err != nil {
		return nil, err
	}
	return client.operators(ctx)
}
