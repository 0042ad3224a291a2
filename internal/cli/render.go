package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

func newRenderCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "render -f FILE",
		Short: "Print a bundle's objects, with no cluster",
		Long: `Print the objects of a first install, in the order of the rollout, each phase's
hooks after its objects. ConfigMaps and Secrets in the same files stand in for
those that the bundles refer to. No kubeconfig is read.`,
		Example: `  kubectl bundle render -f platform.yaml
  kubectl bundle render -f platform.yaml -o json | jq -r '.items[].kind'`,
		Args: argumentCount(0, 0),
	}
	p := newPreview(env, command)
	p.addOfflineFlags(command)
	showSecrets := command.Flags().Bool("show-secrets", false,
		"Print the data of Secrets, and the values that come from Secrets")
	command.RunE = func(command *cobra.Command, _ []string) error { return p.render(command.Context(), *showSecrets) }
	return command
}

func (p *preview) render(ctx context.Context, showSecrets bool) error {
	renderings, err := p.renderSound(ctx)
	if err != nil {
		return err
	}
	items := []manifest.Fields{}
	for _, r := range renderings {
		for _, o := range renderedObjects(r.plan) {
			fields := o.Fields()
			if !showSecrets {
				fields = r.mask.Object(fields)
			}
			if *p.output == outputJSON {
				items = append(items, fields)
				continue
			}
			fmt.Fprintf(p.Out, "---\n# bundle %s, %s\n", r.name, strings.Join(strings.Fields(o.comment), " "))
			if err := p.output.print(p.Out, fields); err != nil {
				return err
			}
		}
	}
	if *p.output != outputJSON {
		return nil
	}
	return p.output.print(p.Out, manifest.Fields{"apiVersion": "v1", "kind": "List", "items": items})
}

type renderedObject struct {
	*manifest.Object
	comment string
}

func renderedObjects(p *order.Plan) (objects []renderedObject) {
	for _, phase := range p.Phases {
		for _, step := range phase.Steps {
			comment := release.Place(phase.Name, step.Component)
			switch {
			case step.Placeholder:
				continue
			case step.Certificate != nil:
				comment += ": the operator adds the certificate"
			case step.Preview:
				comment += ": rendered again when its phase starts"
			}
			objects = append(objects, renderedObject{step.Object, comment})
		}
		for _, c := range phase.Components {
			for _, hook := range c.Hooks {
				objects = append(objects, renderedObject{
					hook.Object, release.Place(phase.Name, c.Name) + ": hook at " + strings.Join(hook.Events, ", "),
				})
			}
		}
	}
	return objects
}
