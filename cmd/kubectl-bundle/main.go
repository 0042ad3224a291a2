// Command kubectl-bundle is the kubectl plugin for PlatformBundles.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth providers that kubectl has.

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/cli"
	build "github.com/platformbundle/operator/internal/version"
)

// version is set by the linker.
var version string

func main() {
	render.ServeIfWorker()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	os.Exit(cli.Run(ctx, cli.NewEnv(streams, build.Of(version)), os.Args))
}
