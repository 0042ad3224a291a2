package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
)

// deletionsTimeout keeps a source that only the operator can reach from holding up an apply for long.
const deletionsTimeout = 30 * time.Second

// trial is what the server's dry run of a bundle showed.
type trial struct {
	// live is nil for a new bundle.
	live, result *v1alpha1.PlatformBundle
}

// announceDeletions says what the existing bundles are about to lose. It never stands in the way of applying them.
func (a *fileApplier) announceDeletions(ctx context.Context, in *input, trials []trial, othersChange bool) {
	changes := func(t trial) bool { return t.live != nil && (othersChange || t.live.Generation != t.result.Generation) }
	if !slices.ContainsFunc(trials, changes) {
		return
	}
	// The server's results also have the components that other managers declare.
	applied := &input{Bundles: slices.Clone(in.Bundles), Others: slices.Clone(in.Others)}
	for i, t := range trials {
		applied.Bundles[i].bundle = t.result
		if t.live == nil {
			continue
		}
		for _, name := range removedComponents(&t.live.Spec, &t.result.Spec) {
			fmt.Fprintf(a.env.Out, "%s %s: component %s is removed\n", bundleKind, t.live.Name, name)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, deletionsTimeout)
	defer cancel()
	previews, err := (&preview{Env: a.env, given: applied}).previewAll(ctx, nil)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("the plan took more than %s", deletionsTimeout)
	}
	for i, t := range trials {
		switch {
		case !changes(t):
		case err != nil:
			a.warnOfUnknownDeletions(t.live.Name, err)
		case previews[i].Plan == nil && len(previews[i].Faults) > 0:
			a.warnOfUnknownDeletions(t.live.Name, fault.Join(previews[i].Faults))
		default:
			printDeletions(a.env.Out, previews[i])
		}
	}
}

func (a *fileApplier) warnOfUnknownDeletions(bundle string, cause error) {
	fmt.Fprintf(a.env.ErrOut, "Warning: cannot list the objects that bundle %s will delete: %v\n", bundle, cause)
}

// removedComponents returns the names that before has and after lacks.
func removedComponents(before, after *v1alpha1.PlatformBundleSpec) []string {
	kept := componentNames(after)
	return slices.DeleteFunc(componentNames(before), func(name string) bool { return slices.Contains(kept, name) })
}

func componentNames(spec *v1alpha1.PlatformBundleSpec) (names []string) {
	for _, phase := range spec.Phases {
		for _, component := range phase.Components {
			names = append(names, component.Name)
		}
	}
	return names
}

func printDeletions(out io.Writer, o bundlePreview) {
	verbs := map[decide.Verb]string{decide.Delete: "delete", decide.Recreate: "delete and recreate"}
	for _, change := range o.Changes {
		if verb := verbs[change.Action]; verb != "" {
			fmt.Fprintf(out, "%s %s will %s %s\n", bundleKind, o.name, verb, change.ID)
		}
	}
}
