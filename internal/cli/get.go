package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/report"
)

func getCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use: "get", Short: "Print the manifest or the values of a revision", Args: cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return usageError(command, errors.New("say what to get: manifest or values"))
		},
	}
	command.AddCommand(
		getPartCommand(env, (*revisionReader).printManifest, &cobra.Command{
			Use: "manifest NAME", Short: "Print a revision's objects and hooks, as they were rendered",
			Example: "  kubectl bundle get manifest mesh --revision 3 --component istiod",
		}),
		getPartCommand(env, (*revisionReader).printValues, &cobra.Command{
			Use: "values NAME", Short: "Print the values that a revision's charts were given",
			Long: "Print the values that a revision's charts were given, with valuesFrom and\n" +
				"variables filled in. Without --component, they are listed by component.",
			Example: "  kubectl bundle get values mesh --component istiod",
		}))
	return command
}

func getPartCommand(
	env *Env, show func(*revisionReader, report.Revision) error, command *cobra.Command,
) *cobra.Command {
	reader := newRevisionReader(env, command)
	var number revisionNumber
	command.Flags().Var(&number, "revision", "Revision to print; by default the newest")
	return env.onBundle(command, func(ctx context.Context, client *bundleClient, b *v1alpha1.PlatformBundle) error {
		revisions, err := reader.read(ctx, client, b, number)
		if err != nil {
			return err
		}
		return show(reader, revisions[0])
	})
}

func (r *revisionReader) printManifest(revision report.Revision) error {
	var objects []commented
	for _, object := range revision.Manifest(r.component, r.showSecrets) {
		comment := fmt.Sprintf("revision %d, %s", revision.Number, release.Place(object.Phase, object.Component))
		if object.Events != nil {
			comment += ": hook at " + strings.Join(object.Events, ", ")
		}
		objects = append(objects, commented{object.Fields, comment})
	}
	return r.output.printObjects(r.Out, objects)
}

func (r *revisionReader) printValues(revision report.Revision) error {
	if r.component != "" {
		values, err := revision.Values(r.component, r.showSecrets)
		if err != nil {
			return err
		}
		return r.output.print(r.Out, values)
	}
	charts := map[string]manifest.Fields{}
	for _, c := range revision.Release.Components() {
		if c.Version == "" {
			continue
		}
		values, err := revision.Values(c.Name, r.showSecrets)
		if err != nil {
			return err
		}
		charts[c.Name] = values
	}
	return r.output.print(r.Out, charts)
}
