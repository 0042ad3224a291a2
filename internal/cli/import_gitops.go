package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/gitops"
	"github.com/platformbundle/operator/internal/cli/helmimport"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report/terminal"
)

const fromHelm = "helm"

var gitOpsTools = map[string]func(context.Context, gitops.Options) (*gitops.Result, error){
	"flux": gitops.FromFlux, "argocd": gitops.FromArgoCD,
}

// gitOpsImport is import --from a tool other than Helm.
type gitOpsImport struct {
	preview
	from  string
	paths []string
}

func newGitOpsImport(env *Env, command *cobra.Command, format *outputFormat) *gitOpsImport {
	g := &gitOpsImport{preview: preview{Env: env, output: format}}
	flags := command.Flags()
	flags.StringVar(&g.from, "from", fromHelm, "What to import from: helm, flux or argocd")
	flags.StringArrayVarP(&g.paths, "filename", "f", nil,
		"Folder or file with the objects of Flux or Argo CD, to read in place of the cluster; may be repeated")
	flags.StringArrayVar(&g.local, "local", nil, "Read a git repository from a checkout, as URL=DIR; may be repeated")
	g.addMirrorsFlag(command)
	_ = command.RegisterFlagCompletionFunc("from", // The flag exists.
		cobra.FixedCompletions([]string{fromHelm, "flux", "argocd"}, cobra.ShellCompDirectiveNoFileComp))
	return g
}

// checkFlags refuses the flags that belong to another --from.
func (g *gitOpsImport) checkFlags(command *cobra.Command) error {
	foreign := []string{"release", "repo", "repository-config", "repository-cache", "dry-run", "skip-comparison"}
	tools := fromHelm
	if g.from == fromHelm {
		foreign, tools = []string{"filename", "local"}, "flux or argocd"
	} else if gitOpsTools[g.from] == nil {
		return usageError(command, errors.New("--from is helm, flux or argocd"))
	}
	if at := slices.IndexFunc(foreign, command.Flags().Changed); at >= 0 {
		return usageError(command, fmt.Errorf("--%s goes with --from %s", foreign[at], tools))
	}
	if len(g.paths) > 0 && *g.Flags.Namespace != "" {
		return usageError(command, errors.New("-n narrows what is read of a cluster; with -f, name fewer files"))
	}
	return nil
}

func (g *gitOpsImport) run(ctx context.Context, name string) error {
	if err := helmimport.CheckName(name); err != nil {
		return err
	}
	options := gitops.Options{Name: name, Namespace: *g.Flags.Namespace, Local: g.local}
	if err := g.chooseInput(ctx, &options); err != nil {
		return err
	}
	shared, closeIt, err := g.newPipeline()
	if err != nil {
		return err
	}
	defer closeIt()
	options.Pipeline = shared
	result, err := gitOpsTools[g.from](ctx, options)
	if err != nil {
		return explainRequest(err)
	}
	for _, bundle := range result.Bundles {
		if err := refuseToReplace(ctx, options.Cluster, bundle); err != nil {
			return err
		}
		result.Gaps = append(result.Gaps, refusalsOf(bundle)...)
	}
	if err := g.write(result.Bundles); err != nil {
		return err
	}
	return g.report(result)
}

func (g *gitOpsImport) chooseInput(ctx context.Context, options *gitops.Options) error {
	for _, path := range splitLists(g.paths) {
		if path != "-" {
			options.Paths = append(options.Paths, path)
			continue
		}
		read, err := g.readPath(ctx, path)
		if err != nil {
			return err
		}
		options.Documents = append(options.Documents, read[0].documents...)
	}
	if len(g.paths) > 0 {
		return nil
	}
	config, err := g.RESTConfig()
	if err != nil {
		return err
	}
	config.WarningHandler = rest.NoWarnings{} // An old version of an API is only looked for.
	options.Cluster, err = kube.New(ctx, config, func(string) {})
	return err
}

// refuseToReplace keeps an import from uninstalling the components of a bundle that has the same name.
func refuseToReplace(ctx context.Context, c *kube.Cluster, bundle *v1alpha1.PlatformBundle) error {
	if c == nil {
		return nil
	}
	live, err := storedBundle(ctx, c, bundle.Name)
	if apierrors.IsForbidden(err) {
		return nil // plan and apply say what they would delete.
	} else if err != nil || live == nil {
		return err
	}
	lost := sets.New(componentNames(&live.Spec)...).Delete(componentNames(&bundle.Spec)...)
	if lost.Len() == 0 {
		return nil
	}
	return fmt.Errorf("bundle %s exists, and the imported one would uninstall its %s; import under another name",
		bundle.Name, fault.Few(sets.List(lost), 5, ", "))
}

// refusalsOf returns what the API server would hold against a bundle.
func refusalsOf(bundle *v1alpha1.PlatformBundle) (gaps []string) {
	_, findings := offline.Admit(fieldsOf(bundle))
	for _, finding := range findings {
		gaps = append(gaps, "bundle "+bundle.Name+" has to be corrected: "+finding)
	}
	return gaps
}

func (g *gitOpsImport) write(bundles []*v1alpha1.PlatformBundle) error {
	switch {
	case *g.output == outputJSON && len(bundles) == 1:
		return g.output.print(g.Out, bundles[0])
	case *g.output == outputJSON:
		return g.output.print(g.Out, manifest.Fields{"apiVersion": "v1", "kind": "List", "items": bundles})
	}
	for i, bundle := range bundles {
		if i > 0 {
			fmt.Fprintln(g.Out, "---")
		}
		if err := helmimport.WriteYAML(g.Out, bundle); err != nil {
			return err
		}
	}
	return nil
}

func (g *gitOpsImport) report(result *gitops.Result) error {
	section := func(title, indent string, lines []string) (text string) {
		for _, line := range lines {
			text += "\n" + indent + terminal.Printable(strings.ReplaceAll(line, "\n", " "), '?')
		}
		if text == "" {
			return ""
		}
		return title + text + "\n"
	}
	if len(result.Bundles) == 0 {
		result.Steps, result.Gaps = nil, append(result.Gaps, "nothing is left to put in a bundle")
	}
	fmt.Fprint(g.ErrOut, section("Differences:", "  ", result.Notes),
		section("To move without uninstalling:", "  ", result.Steps))
	if len(result.Gaps) == 0 {
		return nil
	}
	gaps := section("the import is incomplete. Settle these before step 1:", "  ", result.Gaps)
	return &ExitError{ExitNo, errors.New(strings.TrimSpace(gaps))}
}
