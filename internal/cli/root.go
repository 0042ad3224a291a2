// Package cli holds the commands of the kubectl plugin.
package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
)

// completerName is the program that kubectl asks for the plugin's completions. It may be a link to the plugin.
const completerName = "kubectl_complete-bundle"

// Run runs the command that argv names, and returns its exit status. argv[0] is the program's name.
func Run(ctx context.Context, env *Env, argv []string) int {
	klog.SetLogger(logr.Discard()) // client-go logs the errors that it also returns.
	args := append([]string{}, argv[1:]...)
	if strings.TrimSuffix(filepath.Base(argv[0]), ".exe") == completerName {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	root := newRoot(env)
	root.SetArgs(args)
	return env.exitStatus(ctx, root.ExecuteContext(ctx))
}

func newRoot(env *Env) *cobra.Command {
	root := &cobra.Command{
		Use:           "kubectl-bundle",
		Short:         "Preview, install and follow PlatformBundles",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl bundle"},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.ErrOut)
	root.SetFlagErrorFunc(usageError)
	root.SetUsageTemplate(usageTemplate)
	env.Flags.AddFlags(root.PersistentFlags())

	addGroup(root, "Preview", checkCommand(env), renderCommand(env), planCommand(env), graphCommand(env))
	addGroup(root, "Install and follow", applyCommand(env), statusCommand(env), uiCommand(env), importCommand(env))
	addGroup(root, "Look back", historyCommand(env), getCommand(env), diffCommand(env))
	addGroup(root, "Operate", approveCommand(env), rollbackCommand(env), reconcileCommand(env),
		suspendCommand(env), resumeCommand(env), rotateCACommand(env), regenerateCommand(env), ejectCommand(env))
	addGroup(root, "List clusters for fleets", joinCommand(env), leaveCommand(env))
	root.AddCommand(versionCommand(env), optionsCommand(env))
	addCompletion(root)
	return root
}

// addCompletion has cobra's command refuse a shell that it does not know,
// where it would print help for the shell to run.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // It was just added.
	completion.Args = cobra.ArbitraryArgs
	completion.RunE = func(command *cobra.Command, _ []string) error {
		return usageError(command, errors.New("name a shell: bash, zsh, fish or powershell"))
	}
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// usageError points from a mistake on the command line to the command's help.
func usageError(command *cobra.Command, err error) error {
	return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
}

func optionsCommand(env *Env) *cobra.Command {
	return &cobra.Command{
		Use: "options", Short: "List the connection flags that every command takes", Args: argumentCount(0, 0),
		Run: func(command *cobra.Command, _ []string) {
			width, _ := env.Size()
			fmt.Fprint(env.Out, command.InheritedFlags().FlagUsagesWrapped(width))
		},
	}
}

// usageTemplate leaves out the twenty connection flags, as kubectl's own help does.
const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{- if .HasExample}}

Examples:
{{.Example}}
{{- end}}
{{- if .HasAvailableSubCommands}}
{{- range $group := .Groups}}

{{.Title}}
{{- range $.Commands}}{{if eq .GroupID $group.ID}}
  {{rpad .Name 10}} {{.Short}}
{{- end}}{{end}}
{{- end}}

{{if .Groups}}Other{{else}}Commands{{end}}:
{{- range .Commands}}{{if and (not .GroupID) .IsAvailableCommand}}
  {{rpad .Name 10}} {{.Short}}
{{- end}}{{end}}
{{- else}}

Flags:
{{.LocalFlags.FlagUsagesWrapped 80 | trimTrailingWhitespaces}}
{{- end}}

See "kubectl bundle options" for --context, --kubeconfig and the like.
`
