package cli

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
)

func statusCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show a bundle's phases and components, and what they wait for",
		Long:  "Show a bundle's phases and components, and what they wait for.\nWith no name, print one line for each bundle.",
		Example: `  kubectl bundle status mesh --watch
  kubectl bundle status mesh -o json`,
		Args:              argumentCount(0, 1),
		ValidArgsFunction: env.completeBundleName,
	}
	watch := command.Flags().BoolP("watch", "w", false, "Keep showing changes, until Ctrl-C")
	format := addOutputFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		client, err := env.bundleClient()
		if err != nil {
			return err
		}
		name, display := "", env.display()
		if len(args) > 0 {
			name = args[0]
		}
		scene, err := client.currentScene(command.Context(), name)
		if err != nil {
			return err
		}
		data := &statusData{env: env, format: format, single: name != ""}
		if format.chosen() {
			display = data
		} else if len(scene.Bundles) == 0 {
			fmt.Fprintln(env.ErrOut, "The cluster has no bundles. Install one with `kubectl bundle apply -f FILE`.")
		}
		if *watch {
			return client.watchStatus(command.Context(), env, name, display)
		}
		if awaitsOperator(scene.Bundles) && !format.chosen() {
			scene.Notice = client.explainSilence(command.Context())
		}
		if name == "" && !format.chosen() {
			view.List(env.Out, scene)
			return nil
		}
		display.Finish(scene, time.Now())
		return data.err
	}
	return command
}

// currentScene holds one bundle, or all if name is empty.
func (c *bundleClient) currentScene(ctx context.Context, name string) (scene view.Scene, err error) {
	if name != "" {
		bundle, err := c.named(ctx, name)
		return view.Scene{Bundles: []view.Bundle{{PlatformBundle: bundle}}}, err
	}
	bundles, err := c.all(ctx)
	for i := range bundles {
		scene.Bundles = append(scene.Bundles, view.Bundle{PlatformBundle: &bundles[i]})
	}
	return scene, err
}

// watchStatus ends by itself only when the named bundle is gone.
func (c *bundleClient) watchStatus(ctx context.Context, env *Env, name string, display view.Display) error {
	direct := func(live map[string]*v1alpha1.PlatformBundle) (shown []view.Bundle, done bool) {
		for _, name := range slices.Sorted(maps.Keys(live)) {
			shown = append(shown, view.Bundle{PlatformBundle: live[name]})
		}
		return shown, name != "" && len(shown) == 0
	}
	_, err := c.follow(ctx, name, display, direct)
	if err == nil {
		fmt.Fprintf(env.ErrOut, "Bundle %s has been deleted.\n", name)
	}
	return err
}

// bundleReport is what -o prints of a bundle. It leaves out the spec, whose values may be secret.
type bundleReport struct {
	Name       string `json:"name"`
	Generation int64  `json:"generation"`
	view.Verdict
	Status v1alpha1.PlatformBundleStatus `json:"status"`
}

// statusData is the display of -o. It prints a document for each change: a report, or a list of them.
type statusData struct {
	env    *Env
	format *outputFormat
	single bool

	printed []bundleReport
	notice  string
	err     error
}

func (d *statusData) Show(scene view.Scene, now time.Time) { d.Finish(scene, now) }

func (d *statusData) Finish(scene view.Scene, _ time.Time) {
	if scene.Notice != d.notice && scene.Notice != "" {
		fmt.Fprintln(d.env.ErrOut, scene.Notice)
	}
	d.notice = scene.Notice
	reports := []bundleReport{}
	for _, b := range scene.Bundles {
		reports = append(reports,
			bundleReport{Name: b.Name, Generation: b.Generation, Verdict: b.Verdict(), Status: b.Status})
	}
	if reflect.DeepEqual(reports, d.printed) || d.single && len(reports) == 0 {
		return
	}
	if d.printed != nil && *d.format == outputYAML {
		fmt.Fprintln(d.env.Out, "---")
	}
	d.printed = reports
	if d.single {
		d.err = d.format.print(d.env.Out, reports[0])
	} else {
		d.err = d.format.print(d.env.Out, reports)
	}
}
