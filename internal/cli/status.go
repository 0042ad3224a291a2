package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

func statusCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "status [NAME]",
		Short: "Show a bundle's phases or a fleet's stages, and what they wait for",
		Long: `Show a bundle's phases and components, or a fleet's stages and problems, and
what they wait for. With no name, print one line for each bundle and fleet.`,
		Example: `  kubectl bundle status mesh --watch
  kubectl bundle status fleet/platform -o json`,
		Args:              argumentCount(0, 1),
		ValidArgsFunction: env.completeBundleOrFleetName,
	}
	watch := command.Flags().BoolP("watch", "w", false, "Keep showing changes, until Ctrl-C")
	format := addOutputFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		client, err := env.bundleClient()
		if err != nil {
			return err
		}
		scene, shown, err := client.currentScene(command.Context(), args)
		if err != nil {
			return err
		}
		display, data := env.display(), &statusData{env: env, format: format, single: shown.name != ""}
		if format.chosen() {
			display = data
		} else if len(scene.Bundles)+len(scene.Fleets) == 0 {
			fmt.Fprintln(env.ErrOut, "The cluster has no bundles. Install one with `kubectl bundle apply -f FILE`.")
		}
		if *watch {
			return client.watchStatus(command.Context(), env, shown, display)
		}
		if awaitsOperator(scene) && !format.chosen() {
			scene.Notice = client.explainSilence(command.Context())
		}
		switch {
		case format.chosen():
		case shown.name == "":
			view.List(env.Out, scene)
			return nil
		case shown.fleets && !env.Terminal():
			display = view.NewSheet(env.Out)
		}
		display.Finish(scene, time.Now())
		return data.err
	}
	return command
}

// currentScene holds the bundle or fleet that args name or, with no name, all that the user may list.
func (c *bundleClient) currentScene(ctx context.Context, args []string) (scene view.Scene, shown subjects, err error) {
	if len(args) > 0 {
		switch found, err := c.find(ctx, args[0]); {
		case err != nil:
			return scene, shown, err
		case found.fleet != nil:
			scene.Fleets = []report.Fleet{report.NewFleet(found.fleet)}
			return scene, subjects{fleets: true, name: found.fleet.Name}, nil
		default:
			scene.Bundles = []view.Bundle{{PlatformBundle: found.bundle}}
			return scene, subjects{bundles: true, name: found.bundle.Name}, nil
		}
	}
	bundles, bundlesErr := c.all(ctx)
	if bundlesErr != nil && !apierrors.IsForbidden(bundlesErr) {
		return scene, shown, bundlesErr
	}
	fleets, err := c.visibleFleets(ctx)
	if fleets == nil {
		err = cmp.Or(bundlesErr, err)
	}
	for _, bundle := range bundles {
		scene.Bundles = append(scene.Bundles, view.Bundle{PlatformBundle: bundle})
	}
	for _, fleet := range fleets {
		scene.Fleets = append(scene.Fleets, report.NewFleet(fleet))
	}
	return scene, subjects{bundles: bundlesErr == nil, fleets: fleets != nil}, err
}

// watchStatus ends by itself only when the named bundle or fleet is gone.
func (c *bundleClient) watchStatus(ctx context.Context, env *Env, shown subjects, display view.Display) error {
	direct := func(live world) (scene view.Scene, done bool) {
		for _, name := range slices.Sorted(maps.Keys(live.bundles)) {
			scene.Bundles = append(scene.Bundles, view.Bundle{PlatformBundle: live.bundles[name]})
		}
		for _, name := range slices.Sorted(maps.Keys(live.fleets)) {
			scene.Fleets = append(scene.Fleets, report.NewFleet(live.fleets[name]))
		}
		return scene, shown.name != "" && len(live.bundles)+len(live.fleets) == 0
	}
	_, err := c.follow(ctx, shown, display, direct)
	if err == nil && shown.fleets {
		fmt.Fprintf(env.ErrOut, "Fleet %s has been deleted.\n", shown.name)
	} else if err == nil {
		fmt.Fprintf(env.ErrOut, "Bundle %s has been deleted.\n", shown.name)
	}
	return err
}

// bundleReport is what -o prints of a bundle. It leaves out the spec, whose values may be secret.
type bundleReport struct {
	Name       string `json:"name"`
	Generation int64  `json:"generation"`
	// Fleet names the fleet that writes the bundle, if one does.
	Fleet string `json:"fleet,omitempty"`
	report.Verdict
	Status v1alpha1.PlatformBundleStatus `json:"status"`
}

// statusData is the display of -o. It prints a document for each change: a report, or a list of them.
type statusData struct {
	env    *Env
	format *outputFormat
	single bool

	printed []any
	notice  string
	err     error
}

func (d *statusData) Show(scene view.Scene, now time.Time) { d.Finish(scene, now) }

func (d *statusData) Finish(scene view.Scene, _ time.Time) {
	if scene.Notice != d.notice && scene.Notice != "" {
		fmt.Fprintln(d.env.ErrOut, scene.Notice)
	}
	d.notice = scene.Notice
	reports := []any{}
	for _, b := range scene.Bundles {
		reports = append(reports, bundleReport{
			Name: b.Name, Generation: b.Generation, Fleet: report.FleetOf(b.PlatformBundle),
			Verdict: b.Verdict(), Status: b.Status,
		})
	}
	for _, f := range scene.Fleets {
		reports = append(reports, f)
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
