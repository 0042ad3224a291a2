package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/helmimport"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/lastapplied"
)

func importCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "import [NAME]",
		Short: "Write bundles that adopt what Helm, Flux or Argo CD has installed",
		Long: `Write a bundle that adopts the cluster's Helm releases, with their versions and
values. It is named "platform" unless you name it. If that bundle exists, the
releases are added to it. Every namespace is read unless -n names one.

Values that look secret stay out of the bundle. They are written to a Secret
beside the release, RELEASE-imported-values, which the component names in
valuesFrom. Nothing else in the cluster is changed.

Helm does not record where a chart came from. It is looked for in your Helm
repositories, unless --repo says where it is. A release that differs from what its
chart and values give, as after a post-renderer, is left out. So is one whose chart
cannot be fetched with Helm's logins.

With --from flux or --from argocd, write bundles for HelmReleases and
Kustomizations, or for Applications: those of the cluster, or with -f those of a
checkout. Standard error lists what is not carried over, and the steps that make
the other tool release its objects without uninstalling them.

Exit status: 0 complete, 1 written but incomplete, 2 error.`,
		Example: `  kubectl bundle import > platform.yaml
  kubectl bundle import mesh -n istio-system > mesh.yaml
  kubectl bundle import --release shop --repo shop=oci://example.com/charts
  kubectl bundle import --from flux > platform.yaml
  kubectl bundle import --from flux -f clusters/production > platform.yaml`,
		Args:              argumentCount(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	options := helmimport.Options{Name: "platform"}
	flags := command.Flags()
	flags.StringSliceVar(&options.Releases, "release", nil,
		"Import only this release, as NAME or NAMESPACE/NAME; may be repeated")
	flags.StringArrayVar(&options.Repos, "repo", nil,
		"A chart's repository as CHART=URL, or as URL for all that are not found; may be repeated")
	flags.StringVar(&options.RepositoryConfig, "repository-config", "",
		"Helm's repositories.yaml; the default is Helm's")
	flags.StringVar(&options.RepositoryCache, "repository-cache", "",
		"Helm's folder of cached indexes; the default is Helm's")
	flags.BoolVar(&options.DryRun, "dry-run", false, "Write no Secret to the cluster")
	flags.BoolVar(&options.SkipComparison, "skip-comparison", false,
		"Download no chart, and import also the releases that differ from theirs")
	format := addOutputFlag(command)
	gitOps := newGitOpsImport(env, command, format)
	command.RunE = func(command *cobra.Command, args []string) error {
		options.Namespace = *env.Flags.Namespace
		if len(args) > 0 {
			options.Name = args[0]
		}
		if err := gitOps.checkFlags(command); err != nil {
			return err
		} else if gitOps.from != fromHelm {
			return gitOps.run(command.Context(), options.Name)
		}
		if driver := os.Getenv("HELM_DRIVER"); driver != "" && driver != "secret" && driver != "secrets" {
			return fmt.Errorf("HELM_DRIVER is %s, and only releases that Helm keeps in Secrets can be adopted", driver)
		}
		config, err := env.RESTConfig()
		if err != nil {
			return err
		}
		c, err := kube.New(command.Context(), config, func(string) {})
		if err != nil {
			return err
		}
		pipeline, closeIt, err := gitOps.newPipeline()
		if err != nil {
			return err
		}
		defer closeIt()
		options.Pipeline = pipeline
		result, err := importReleases(command.Context(), c, options)
		if err != nil {
			return err
		}
		if *format == outputJSON {
			err = format.print(env.Out, result.Bundle)
		} else {
			err = helmimport.WriteYAML(env.Out, result.Bundle)
		}
		if err != nil {
			return err
		}
		return reportImport(env, result)
	}
	return command
}

func importReleases(ctx context.Context, c *kube.Cluster, options helmimport.Options) (*helmimport.Result, error) {
	existing, err := bundleToExtend(ctx, c, options.Name)
	hidden := apierrors.IsForbidden(err)
	if err != nil && !hidden {
		return nil, err
	}
	options.Existing = existing
	result, err := helmimport.Import(ctx, c, options)
	if err != nil {
		return nil, explainRequest(err)
	}
	if hidden {
		result.Gaps = append(result.Gaps, "you may not read bundle "+options.Name+". If it exists, this one lacks its "+
			"components and would delete them: import as someone who may get platformbundles")
	}
	return result, nil
}

func reportImport(env *Env, result *helmimport.Result) error {
	for _, line := range slices.Concat(result.Order, result.Stored) {
		fmt.Fprintln(env.ErrOut, line)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(env.ErrOut, "Warning:", warning)
	}
	if len(result.Gaps) > 0 {
		return &ExitError{ExitNo, errors.New("the bundle is incomplete:\n  " + strings.Join(result.Gaps, "\n  "))}
	}
	return nil
}

// bundleToExtend returns the cluster's bundle of that name as its author declared it, or nil.
func bundleToExtend(ctx context.Context, c *kube.Cluster, name string) (*v1alpha1.PlatformBundle, error) {
	live, err := storedBundle(ctx, c, name)
	if live == nil || err != nil {
		return nil, err
	}
	if !live.DeletionTimestamp.IsZero() {
		return nil, fmt.Errorf("bundle %s is being deleted; wait until it is gone, or import under another name", name)
	}
	live.Spec.Suspend = live.Spec.Suspend && !suspendedByHand(live)
	return lastapplied.WithNulls(live), nil
}
