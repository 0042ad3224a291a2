package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

func renderCommand(env *Env) *cobra.Command {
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
	var objects []commented
	for _, r := range renderings {
		for _, o := range renderedObjects(r.plan) {
			if !showSecrets {
				o.fields = r.mask.Object(o.fields)
			}
			objects = append(objects, commented{o.fields, "bundle " + r.name + ", " + o.comment})
		}
	}
	return p.output.printObjects(p.Out, objects)
}

func renderedObjects(p *order.Plan) (objects []commented) {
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
			objects = append(objects, commented{step.Fields(), comment})
		}
		for _, c := range phase.Components {
			for _, hook := range c.Hooks {
				comment := release.Place(phase.Name, c.Name) + ": hook at " + strings.Join(hook.Events, ", ")
				objects = append(objects, commented{hook.Fields(), comment})
			}
		}
	}
	return objects
}
