package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report"
	"github.com/platformbundle/operator/internal/source"
)

// preview is what the commands that show what a bundle would do have in common.
type preview struct {
	*Env
	files   *inputFlags
	output  *outputFormat
	mirrors string
	// local holds the values of --local.
	local []string
	// imagined is the cluster of the commands that need none.
	imagined       offline.Options
	stateNamespace string
	// labels are those of the member that does not exist, for which a fleet is rendered.
	labels map[string]string
	// strict makes a fault of whatever is left unchecked.
	strict bool
	// full cuts no diff short, and has one for objects that are created too.
	full bool
	// given stands in for the files, where they have been read already.
	given *input
}

func newPreview(env *Env, command *cobra.Command) *preview {
	p := &preview{Env: env, files: addInputFlags(command), output: addOutputFlag(command)}
	p.addMirrorsFlag(command)
	command.Flags().StringArrayVar(&p.local, "local", nil,
		"Read a git repository from a checkout, as URL=DIR; may be repeated")
	return p
}

func (p *preview) addMirrorsFlag(command *cobra.Command) {
	command.Flags().StringVar(&p.mirrors, "source-mirrors", "",
		"File that lists mirrors to use in place of the sources that bundles name")
}

// newPipeline allows loopback, as the plugin has no rights that its user lacks.
func (p *preview) newPipeline() (shared build.Pipeline, closeIt func(), err error) {
	if err := source.CheckMirrors(p.mirrors); err != nil {
		return shared, nil, err
	}
	checkouts, err := source.ParseCheckouts(p.local)
	if err != nil {
		return shared, nil, fmt.Errorf("--local: %w", err)
	}
	renderer := render.NewRenderer()
	fetcher := source.NewFetcher(source.Options{
		AllowLoopback: true, UserAgent: "kubectl-bundle/" + p.Version, MirrorsFile: p.mirrors, Checkouts: checkouts,
	})
	return build.Pipeline{Fetcher: fetcher, Renderer: renderer}, renderer.Close, nil
}

func (p *preview) page(out io.Writer) report.Page {
	page := report.Page{Out: out, Full: p.full}
	if out == p.Out && p.Terminal() {
		page.Width, _ = p.Size()
		page.Color = p.Color()
	}
	return page
}

// show prints the result at an index among several: as data if -o asks for that, and otherwise for people.
func (p *preview) show(index int, data any, forPeople func(report.Page)) error {
	if p.output.chosen() {
		if index > 0 && *p.output == outputYAML {
			fmt.Fprintln(p.Out, "---")
		}
		return p.output.print(p.Out, data)
	}
	if index > 0 {
		fmt.Fprintln(p.Out)
	}
	forPeople(p.page(p.Out))
	return nil
}

// readCandidates is readInput, and gives namespace to each ConfigMap and Secret that names none.
func (p *preview) readCandidates(ctx context.Context, namespace string) (in *input, err error) {
	in = p.given
	if in == nil {
		if in, err = p.readInput(ctx, p.files); err != nil {
			return nil, err
		}
	}
	for _, document := range in.data() {
		if manifest.IDOf(document.Fields).Namespace == "" {
			manifest.Map(document.Fields, "metadata")["namespace"] = namespace
		}
	}
	return in, nil
}
