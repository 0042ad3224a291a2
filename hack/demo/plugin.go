package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/platformbundle/operator/internal/cli"
)

// plugin runs a command of `kubectl bundle` against the demo's cluster. It gives up when the manager exits.
func (s *stage) plugin(ctx context.Context, stdin io.Reader, args ...string) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-s.manager.Exited():
			stop(errors.Join(errors.New("the manager exited"), s.manager.Wait()))
		case <-ctx.Done():
		}
	}()

	env := cli.NewEnv(genericiooptions.IOStreams{In: stdin, Out: os.Stdout, ErrOut: os.Stderr}, "demo")
	argv := append([]string{"kubectl-bundle", "--kubeconfig", s.kubeconfigPath(), "--cache-dir", s.dir}, args...)
	switch status := cli.Run(ctx, env, argv); {
	case status == 0:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("%w\n%s", context.Cause(ctx), s.logTail())
	default:
		return fmt.Errorf("kubectl bundle %s: %w", args[0], &cli.ExitError{Status: status})
	}
}
