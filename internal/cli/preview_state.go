package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/store"
)

// usualStateNamespace is the default of the manager's --namespace.
const usualStateNamespace = "platformbundle-system"

func (p *preview) addStateFlag(command *cobra.Command) {
	command.Flags().StringVar(&p.stateNamespace, "operator-namespace", "",
		"Namespace that holds the operator's state; by default it is looked for, or else taken to be "+
			usualStateNamespace)
}

// foundState is where a bundle's state is kept.
type foundState struct {
	*store.Store
	// lack says why it cannot be read, if so. forbidden means that the user may not.
	lack      string
	forbidden bool
}

// findState is given the bundle that has the name in the cluster, or nil.
func (p *preview) findState(
	ctx context.Context, config *rest.Config, name string, live *v1alpha1.PlatformBundle,
) (state foundState, err error) {
	namespace := p.stateNamespace
	if namespace == "" {
		if namespace, err = locateState(ctx, config, name); err != nil {
			return state, err
		}
	}
	if state.Store, err = store.NewStore(config, namespace); err != nil {
		return state, err
	}
	switch secrets, err := state.Existing(ctx, name); {
	case apierrors.IsForbidden(err):
		state.lack, state.forbidden = "You may not read the operator's state, the Secrets in namespace "+namespace, true
	case err != nil:
		return state, err
	case len(secrets) == 0 && live != nil && len(live.Status.History) > 0:
		state.lack = "Namespace " + namespace +
			" holds no state of this bundle; name the right one with --operator-namespace"
	}
	return state, nil
}

// locateState returns the namespace that holds a bundle's state or, failing that, any other bundle's.
func locateState(ctx context.Context, config *rest.Config, bundle string) (string, error) {
	found, err := store.Locate(ctx, config)
	if err != nil && !apierrors.IsForbidden(err) {
		return "", err
	}
	namespaces := found[bundle]
	if len(namespaces) > 1 {
		return "", fmt.Errorf("namespaces %s each hold state of bundle %s; choose one with --operator-namespace",
			strings.Join(namespaces, ", "), bundle)
	} else if len(namespaces) == 0 {
		namespaces = slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(found))...)))
	}
	return append(namespaces, usualStateNamespace)[0], nil
}
