// Demo installs a bundle with the real manager on a throw-away control plane, and measures a second pass over it.
// With -fleet, it rolls a fleet out to three more. Run it as `make demo` or `make demo-fleet`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/build/render"
)

type options struct {
	manager, bundle, charts string
	fleet, keep, ui         bool
	timeout                 time.Duration
}

func main() {
	render.ServeIfWorker()

	var o options
	flag.StringVar(&o.manager, "manager", "bin/manager", "the operator's binary")
	flag.StringVar(&o.bundle, "bundle", "config/samples/demo.yaml", "a file with one PlatformBundle and what it refers to")
	flag.StringVar(&o.charts, "charts", "", "a folder of chart archives to serve in place of every Helm repository")
	flag.BoolVar(&o.fleet, "fleet", false, "roll "+fleetSample+" out, in place of a bundle")
	flag.BoolVar(&o.keep, "keep", false, "leave the control plane up until Ctrl-C")
	flag.BoolVar(&o.ui, "ui", false, "add bundles in several states, and serve the web view until Ctrl-C")
	flag.DurationVar(&o.timeout, "timeout", 5*time.Minute, "how long the bundle or the fleet may take")
	flag.Parse()

	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "\ndemo failed:", err)
		os.Exit(1)
	}
}

func run(o options) (err error) {
	// The control plane's processes would outlive a demo that died of a signal, be it from a closed pipe or terminal.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	s := &stage{}
	defer func() { err = errors.Join(err, s.close()) }()
	if s.dir, err = os.MkdirTemp("", "platformbundle-demo-"); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, func() error { return os.RemoveAll(s.dir) })
	if o.fleet {
		return s.runFleet(ctx, o)
	}
	return s.runBundle(ctx, o)
}

func (s *stage) runBundle(ctx context.Context, o options) error {
	in, err := readInput(o.bundle)
	if err != nil {
		return err
	}
	if err := s.serveCharts(in.bundle, o.charts); err != nil {
		return err
	}
	if err := s.start(ctx, o.manager); err != nil {
		return err
	}

	show := func(ctx context.Context) error { return s.show(ctx, in, o.bundle) }
	return s.perform(ctx, o, show, bundleCommands(in.bundle.Name))
}

// perform runs a show within the timeout. With -keep or -ui it then suggests commands, and waits for Ctrl-C.
func (s *stage) perform(ctx context.Context, o options, show func(context.Context) error, commands []string) error {
	limited, cancel := context.WithTimeoutCause(ctx, o.timeout, fmt.Errorf("timed out after %s", o.timeout))
	defer cancel()
	err := show(limited)
	if err == nil && o.ui {
		err = s.hangGallery(limited)
	}
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted")
	}
	if (o.keep || o.ui) && ctx.Err() == nil {
		if err != nil {
			fmt.Println("\nIt did not get there:", err)
		}
		s.printInvitation(commands)
		if o.ui {
			heading("kubectl bundle ui")
			return errors.Join(err, s.plugin(ctx, nil, "ui"))
		}
		<-ctx.Done()
	}
	return err
}

func heading(format string, args ...any) { fmt.Printf("\n==> "+format+"\n", args...) }
