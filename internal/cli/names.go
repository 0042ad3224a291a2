package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

const fleetKind = "PlatformFleet"

// kindPrefixes are what may stand before the slash of a name, as for kubectl.
var kindPrefixes = map[string]string{
	"bundle": bundleKind, "bundles": bundleKind, "pb": bundleKind, "platformbundle": bundleKind,
	"platformbundles": bundleKind,
	"fleet":           fleetKind, "fleets": fleetKind, "pf": fleetKind, "platformfleet": fleetKind,
	"platformfleets": fleetKind,
}

// splitName returns no kind for a bare name.
func splitName(argument string) (kind, name string, err error) {
	prefix, name, found := strings.Cut(argument, "/")
	if !found {
		return "", argument, nil
	}
	kind = kindPrefixes[strings.TrimSuffix(strings.ToLower(prefix), "."+v1alpha1.GroupVersion.Group)]
	if kind == "" || name == "" || strings.Contains(name, "/") {
		return "", "", fmt.Errorf("%q names no bundle or fleet: write NAME, bundle/NAME or fleet/NAME", argument)
	}
	return kind, name, nil
}

// bundleName returns the name in the argument of a command that is only for bundles.
func bundleName(argument string) (string, error) {
	kind, name, err := splitName(argument)
	if kind == fleetKind {
		return "", fmt.Errorf("this command is for bundles: run it on bundle/%s, with --context for a member", name)
	}
	return name, err
}

// target is a bundle or a fleet. The other is nil.
type target struct {
	bundle *v1alpha1.PlatformBundle
	fleet  *v1alpha1.PlatformFleet
}

// find returns what an argument names.
func (c *bundleClient) find(ctx context.Context, argument string) (found target, err error) {
	kind, name, err := splitName(argument)
	switch {
	case err != nil:
	case kind == bundleKind:
		found.bundle, err = c.named(ctx, name)
	case kind == fleetKind:
		found.fleet, err = c.fleets.named(ctx, name)
	default:
		return c.findBare(ctx, name)
	}
	return found, err
}

// findBare takes a name for the one kind that has it. A fleet comes before the bundle that it writes on its own hub.
func (c *bundleClient) findBare(ctx context.Context, name string) (target, error) {
	bundle, err := c.Get(ctx, name, metav1.GetOptions{})
	if err != nil && !isHidden(err) {
		return target{}, c.explain(err)
	}
	hasBundle := err == nil
	fleet, err := c.fleets.Get(ctx, name, metav1.GetOptions{})
	switch {
	case err == nil && (!hasBundle || report.FleetOf(bundle) == name):
		return target{fleet: fleet}, nil
	case err == nil:
		return target{}, fmt.Errorf("%[1]s is both a bundle and a fleet: write bundle/%[1]s or fleet/%[1]s", name)
	case !isHidden(err):
		return target{}, c.fleets.explain(err)
	case hasBundle:
		return target{bundle: bundle}, nil
	}
	bundle, err = c.named(ctx, name)
	if fleets, _ := c.visibleFleets(ctx); err != nil && len(fleets) > 0 {
		err = fmt.Errorf("%w; its fleets are %s", err, fewNames("fleet/", fleets))
	}
	return target{bundle: bundle}, err
}

// isHidden reports whether an object, or its whole kind, is missing or is not for this user to see.
func isHidden(err error) bool { return apierrors.IsNotFound(err) || apierrors.IsForbidden(err) }

// visibleFleets returns nil if the cluster has no fleet API, or the user may not list fleets.
func (c *bundleClient) visibleFleets(ctx context.Context) ([]*v1alpha1.PlatformFleet, error) {
	fleets, err := c.fleets.all(ctx)
	if apierrors.IsForbidden(err) || errors.Is(err, errNoFleetAPI) {
		return nil, nil
	}
	return fleets, err
}

// onBundleOrFleet makes a command take the name of a bundle or a fleet that exists.
func (e *Env) onBundleOrFleet(
	command *cobra.Command, onBundle func(context.Context, *bundleClient, *v1alpha1.PlatformBundle) error,
	onFleet func(context.Context, *bundleClient, *v1alpha1.PlatformFleet) error,
) *cobra.Command {
	command.Args, command.ValidArgsFunction = argumentCount(1, 1), e.completeBundleOrFleetName
	command.RunE = func(command *cobra.Command, args []string) error {
		client, err := e.bundleClient()
		if err != nil {
			return err
		}
		switch found, err := client.find(command.Context(), args[0]); {
		case err != nil:
			return err
		case found.fleet != nil:
			return onFleet(command.Context(), client, found.fleet)
		default:
			return onBundle(command.Context(), client, found.bundle)
		}
	}
	return command
}

// completeBundleOrFleetName offers a fleet with its kind, or by its bare name once that is what is being typed.
func (e *Env) completeBundleOrFleetName(
	command *cobra.Command, args []string, typed string,
) ([]cobra.Completion, cobra.ShellCompDirective) {
	names, directive := e.completeBundleName(command, args, typed)
	client, err := e.bundleClient()
	if err != nil || len(args) > 0 {
		return names, directive
	}
	ctx, cancel := context.WithTimeout(command.Context(), completionTimeout)
	defer cancel()
	fleets, _ := client.visibleFleets(ctx)
	for _, fleet := range fleets {
		for _, name := range []string{"fleet/" + fleet.Name, "pf/" + fleet.Name, fleet.Name} {
			if strings.HasPrefix(name, typed) {
				names = append(names, cobra.CompletionWithDesc(name, string(report.NewFleet(fleet).State)))
				break
			}
		}
	}
	return names, directive
}

// editIsPutBack tells what becomes of a change to the spec of a bundle that a fleet writes. It is empty for any other,
// and while the bundle is suspended.
func editIsPutBack(bundle *v1alpha1.PlatformBundle) string {
	if bundle == nil || report.FleetOf(bundle) == "" || bundle.Spec.Suspend {
		return ""
	}
	return fmt.Sprintf("Fleet %s writes bundle %s, and its hub puts back any edit. Change the fleet, or first hold "+
		"this cluster with `kubectl bundle suspend bundle/%[2]s`.", report.FleetOf(bundle), bundle.Name)
}
