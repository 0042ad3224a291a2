package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/join"
	"github.com/platformbundle/operator/internal/report/terminal"
)

const (
	defaultClustersNamespace = "fleet"
	// memberTimeout bounds each request to a member, which may be dead.
	memberTimeout = 15 * time.Second
)

// memberFlags name a cluster other than the hub.
type memberFlags struct {
	env                 *Env
	context, kubeconfig string
}

func addMemberFlags(env *Env, command *cobra.Command, contextUsage string) *memberFlags {
	f := &memberFlags{env: env}
	command.Flags().StringVar(&f.context, "member-context", "", contextUsage)
	command.Flags().StringVar(&f.kubeconfig, "member-kubeconfig", "",
		"The file that has that context. The default is the hub's kubeconfig")
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 || args[0] == "" {
			return usageError(command, errors.New("name the cluster"))
		}
		if len(validation.IsDNS1123Subdomain(args[0]))+len(validation.IsValidLabelValue(args[0])) > 0 {
			return usageError(command, fmt.Errorf(
				"%q cannot name a cluster: use up to 63 lower-case letters, digits, dots and dashes", args[0]))
		}
		return argumentCount(1, 1)(command, args)
	}
	return f
}

// open takes none of the hub's connection flags but its kubeconfig.
func (f *memberFlags) open(name string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = cmp.Or(f.kubeconfig, *f.env.Flags.KubeConfig)
	file, err := rules.Load()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	if file.Contexts[name] == nil {
		return nil, fmt.Errorf("the kubeconfig has no context %q: see `kubectl config get-contexts`", name)
	}
	chosen := clientcmd.NewNonInteractiveClientConfig(*file, name, &clientcmd.ConfigOverrides{}, rules)
	config, err := chosen.ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("reading context %q of the kubeconfig: %w", name, err)
	}
	config.QPS, config.Timeout, config.UserAgent = -1, memberTimeout, "kubectl-bundle/"+f.env.Version
	config.WarningHandlerWithContext = rest.NoWarnings{} // One is expected: that a token's life was cut short.
	return config, nil
}

// clustersNamespace does not follow the context's namespace, where a kubeconfig would be listed by accident.
func (e *Env) clustersNamespace() string { return cmp.Or(*e.Flags.Namespace, defaultClustersNamespace) }

func (e *Env) openHub(ctx context.Context) (*join.Hub, error) {
	config, err := e.RESTConfig()
	if err != nil {
		return nil, err
	}
	hub, err := join.OpenHub(ctx, config, e.clustersNamespace())
	return hub, explainRequest(err)
}

func joinCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use: "join NAME --member-context CONTEXT", Short: "List a cluster on the hub, for fleets to select",
		Long: "List a cluster in the hub's namespace fleet, or in the one that -n names.\n\n" +
			"The hub gets a ServiceAccount there, with the rights that the fleets which select\n" +
			"the cluster need, and those that the flags add. Run it again when a fleet needs more.",
		Example: "  kubectl bundle join eu-1 --member-context prod-eu-1 --label env=prod,ring=canary",
	}
	var request join.Request
	var copyTo, accounts []string
	member := addMemberFlags(env, command, "The kubeconfig context of the cluster, with an administrator's rights")
	flags := command.Flags()
	flags.StringToStringVarP(&request.Labels, "label", "l", nil, "Labels of the cluster, as KEY=VALUE")
	flags.StringVar(&request.Server, "member-server", "", "The URL at which the hub reaches it, if not the context's")
	flags.BoolVar(&request.Needs.Operator, "operator", false,
		"Let the hub install and upgrade the operator. It may anyway where there is none")
	flags.StringSliceVar(&copyTo, "copy-to", nil, "Let the hub write any Secret and ConfigMap in these namespaces")
	flags.StringSliceVar(&accounts, "service-account", nil,
		"Let bundles run as these, as NAMESPACE/NAME, in place of the operator's own")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		request.Name, request.Context = args[0], member.context
		if err := completeRequest(&request, copyTo, accounts); err != nil {
			return usageError(command, err)
		}
		if request.Member, err = member.open(member.context); err != nil {
			return err
		}
		hub, err := env.openHub(command.Context())
		if err != nil {
			return err
		}
		joined, err := hub.Join(command.Context(), request)
		if err != nil {
			return err
		}
		env.printJoined(request.Name, joined)
		return nil
	}
	return command
}

// completeRequest checks the flags of join, and adds the needs that they name.
func completeRequest(request *join.Request, copyTo, accounts []string) error {
	if request.Context == "" {
		return errors.New("name the cluster's kubeconfig context with --member-context")
	}
	if faults := metavalidation.ValidateLabels(request.Labels, field.NewPath("--label")); len(faults) > 0 {
		return faults[0]
	}
	for _, namespace := range copyTo {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("--copy-to: %q is not the name of a namespace", namespace)
		}
		request.Needs.Copies = append(request.Needs.Copies, v1alpha1.FleetCopy{Kind: "Secret", ToNamespace: namespace},
			v1alpha1.FleetCopy{Kind: "ConfigMap", ToNamespace: namespace})
	}
	for _, account := range accounts {
		namespace, name, _ := strings.Cut(account, "/")
		if len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0 {
			return fmt.Errorf("--service-account: write %q as NAMESPACE/NAME", account)
		}
		request.Needs.Accounts = append(request.Needs.Accounts,
			v1alpha1.ObjectReference{Namespace: namespace, Name: name})
	}
	return nil
}

func (e *Env) printJoined(name string, joined *join.Joined) {
	state := "has joined"
	if joined.Again {
		state = "is up to date"
	}
	fmt.Fprintf(e.Out, "Cluster %s %s in namespace %s of the hub, at %s.\n",
		name, state, e.clustersNamespace(), joined.Server)
	fmt.Fprintf(e.Out, "As the ServiceAccount %s there, the hub may:\n", joined.Account)
	for _, right := range joined.Needs.Describe() {
		fmt.Fprintln(e.Out, "  "+right)
	}
	if len(joined.Fleets) == 0 {
		fmt.Fprintln(e.Out, "No fleet selects it yet.")
		return
	}
	fmt.Fprintf(e.Out, "It is a member of: %s.\n", strings.Join(joined.Fleets, ", "))
}

func leaveCommand(env *Env) *cobra.Command {
	command := &cobra.Command{Use: "leave NAME", Short: "Take a cluster off the hub. Its add-ons keep running"}
	member := addMemberFlags(env, command,
		"The kubeconfig context of the cluster. The default is the one it joined with")
	command.RunE = func(command *cobra.Command, args []string) error {
		hub, err := env.openHub(command.Context())
		if err != nil {
			return err
		}
		left, err := hub.Leave(command.Context(), args[0], member.context, member.open)
		if err != nil {
			return err
		}
		fmt.Fprintf(env.Out, "Cluster %s has left. Its bundles and add-ons keep running.\n", args[0])
		switch {
		case left.Kept != "":
			fmt.Fprintf(env.Out, "The %s was not made by join, so it has only lost its label.\n", left.Kept)
		case left.Remains != nil:
			fmt.Fprintf(env.ErrOut, "Warning: the hub's ServiceAccount is still there: %s\n"+
				"If the cluster still exists, remove that with:\n"+
				"  kubectl bundle leave %s -n %s --member-context CONTEXT\n",
				terminal.Printable(left.Remains.Error(), ' '), args[0], env.clustersNamespace())
		}
		return nil
	}
	return command
}
