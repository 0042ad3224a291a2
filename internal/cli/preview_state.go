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

	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/store"
)

// usualStateNamespace is the default of the manager's --namespace.
const usualStateNamespace = "platformbundle-system"

func (p *preview) addStateFlag(command *cobra.Command) {
	command.Flags().StringVar(&p.stateNamespace, "operator-namespace", "",
		"Namespace that holds the operator's state; by default it is looked for, or else taken to be "+
			usualStateNamespace)
}

// findState tells the query where the operator's state is. If that cannot be read, it returns why.
func (p *preview) findState(ctx context.Context, config *rest.Config, query *engine.Query) (lack string, err error) {
	name := query.Bundle.Name
	query.Namespace = p.stateNamespace
	if query.Namespace == "" {
		found, err := store.Locate(ctx, config)
		if err != nil && !apierrors.IsForbidden(err) {
			return "", err
		}
		namespaces := found[name]
		if len(namespaces) > 1 {
			return "", fmt.Errorf("namespaces %s each hold state of bundle %s; choose one with --operator-namespace",
				strings.Join(namespaces, ", "), name)
		} else if len(namespaces) == 0 {
			namespaces = slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(found))...)))
		}
		query.Namespace = append(namespaces, usualStateNamespace)[0]
	}
	store, err := store.NewStore(config, query.Namespace)
	if err != nil {
		return "", err
	}
	switch secrets, err := store.Existing(ctx, name); {
	case apierrors.IsForbidden(err):
		return "You may not read the operator's state, the Secrets in namespace " + query.Namespace, nil
	case err != nil:
		return "", err
	case len(secrets) == 0 && query.Live != nil && len(query.Live.Status.History) > 0:
		return "Namespace " + query.Namespace +
			" holds no state of this bundle; name the right one with --operator-namespace", nil
	}
	return "", nil
}
