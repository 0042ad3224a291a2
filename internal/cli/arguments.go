package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
)

// argumentCount is for commands whose first argument, if they have one, is a bundle's name.
func argumentCount(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) > most && most == 0 && command.Flags().Lookup("filename") != nil:
			return usageError(command, fmt.Errorf("unexpected argument %q: a file goes after -f", args[0]))
		case len(args) > most:
			return usageError(command, fmt.Errorf("unexpected argument %q", args[most]))
		case len(args) < least, len(args) > 0 && args[0] == "":
			return usageError(command, errors.New("name a bundle"))
		}
		return nil
	}
}

// onBundle makes a command take the name of a bundle that exists.
func (e *Env) onBundle(
	command *cobra.Command, run func(context.Context, *bundleClient, *v1alpha1.PlatformBundle) error,
) *cobra.Command {
	command.Args, command.ValidArgsFunction = argumentCount(1, 1), e.completeBundleName
	command.RunE = func(command *cobra.Command, args []string) error {
		name, err := bundleName(args[0])
		if err != nil {
			return err
		}
		client, err := e.bundleClient()
		if err != nil {
			return err
		}
		bundle, err := client.named(command.Context(), name)
		if err != nil {
			return err
		}
		return run(command.Context(), client, bundle)
	}
	return command
}

// completionTimeout is short, as a shell cannot wait long.
const completionTimeout = 10 * time.Second

// completeBundleName offers the cluster's bundles for the first argument. A shell cannot show errors.
func (e *Env) completeBundleName(
	command *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	client, err := e.bundleClient()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	bundles, _ := client.all(ctx)
	var names []cobra.Completion
	for _, bundle := range bundles {
		if strings.HasPrefix(bundle.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(bundle.Name, string(view.VerdictOf(bundle).State)))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
