package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/internal/cli/ui"
	"github.com/platformbundle/operator/internal/kube/readonly"
)

func uiCommand(env *Env) *cobra.Command {
	command := &cobra.Command{
		Use:   "ui",
		Short: "Show the cluster's fleets and bundles in a browser",
		Long: `Serve a live view of the cluster's fleets and bundles on 127.0.0.1, until Ctrl-C.
It reads with your own rights, changes nothing, and shows no Secret value.

The address works once. When it has been opened, the next one is printed.`,
		Example: `  kubectl bundle ui
  kubectl bundle ui --context hub --port 8080 --no-browser`,
		Args: argumentCount(0, 0),
	}
	p := &preview{Env: env}
	p.addStateFlag(command)
	port := command.Flags().Uint16("port", 0, "Port to listen on; by default a free one")
	noBrowser := command.Flags().Bool("no-browser", false, "Only print the address")
	command.RunE = func(command *cobra.Command, _ []string) error {
		env.Flags.WrapConfigFn = readonly.Config
		client, err := env.bundleClient()
		if err != nil {
			return err
		}
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(int(*port)))
		if err != nil {
			return fmt.Errorf("%w; choose another --port, or leave it out for a free one", err)
		}
		defer listener.Close()
		ctx, stop := context.WithCancel(command.Context())
		defer stop()
		options, err := uiSource{p, client}.options(ctx)
		if err != nil {
			return err
		}
		guard := ui.NewGuard(listener.Addr().(*net.TCPAddr).Port, func(next string) {
			fmt.Fprintln(env.ErrOut, "That address has been used. For another browser:", next)
		})
		options.Root = guard.Root()
		fmt.Fprintf(env.ErrOut, "Showing %s, read-only, until Ctrl-C. This address works once:\n", options.Name)
		fmt.Fprintln(env.Out, guard.Address())
		if !*noBrowser {
			go env.openBrowser(guard.Address())
		}
		return serveUntil(ctx, listener, guard.Protect(ui.NewHandler(ctx, options)))
	}
	return command
}

func (e *Env) openBrowser(address string) {
	if err := browser.OpenURL(address); err != nil {
		fmt.Fprintln(e.ErrOut, "No browser could be started. Open the address yourself.")
	}
}

func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	server.DisableGeneralOptionsHandler = true // It would answer OPTIONS * past the guard.
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// connection returns the name of the cluster, and the flags that lead to it, less any credential. The context is always
// among them, as the current one may be another by the time that a command is pasted.
func (e *Env) connection() (name string, flags ui.Connection, err error) {
	file, err := e.Flags.ToRawKubeConfigLoader().RawConfig()
	if err != nil {
		return "", nil, err
	}
	add := func(flag, value string) {
		if value != "" {
			flags = append(flags, ui.Flag{Name: flag, Value: value})
		}
	}
	if name = *e.Flags.Context; name == "" {
		name = file.CurrentContext
	}
	add("context", name)
	if path := *e.Flags.KubeConfig; path != "" {
		if path, err = filepath.Abs(path); err != nil {
			return "", nil, err
		}
		add("kubeconfig", path)
	}
	add("cluster", *e.Flags.ClusterName)
	add("server", *e.Flags.APIServer)
	add("user", *e.Flags.AuthInfoName)
	add("as", *e.Flags.Impersonate)
	for _, group := range *e.Flags.ImpersonateGroup {
		add("as-group", group)
	}
	return cmp.Or(*e.Flags.APIServer, *e.Flags.ClusterName, name, "this cluster"), flags, nil
}
