// Command bench measures the operator against Helm, helmfile and bare applies, each on a fresh API server, and
// measures how it scales. docs/performance.md gives the method.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/test/chartrepo"
)

// bench is what all measurements share.
type bench struct {
	manager, helm, helmfile string
	// charts is the folder of the real charts.
	charts     string
	runs       int
	contenders []string
	// members are simulated, and realMembers are API servers.
	members, realMembers int
	// profiles is a folder for the manager's CPU and heap profiles, or empty.
	profiles string
	// cgroup is the folder of one in which the manager runs, or empty.
	cgroup string
	repo   *chartrepo.Server
}

type measurement struct {
	name string
	run  func(context.Context) error
}

func main() {
	b := &bench{}
	flag.StringVar(&b.manager, "manager", "bin/manager", "The operator's binary.")
	flag.StringVar(&b.helm, "helm", "bin/helm4", "Helm's binary.")
	flag.StringVar(&b.helmfile, "helmfile", "helmfile", "helmfile's binary.")
	flag.StringVar(&b.charts, "charts", "", "Folder with the archives of Istio, cert-manager and kube-prometheus-stack.")
	flag.IntVar(&b.runs, "runs", 3, "How many runs each median is taken from.")
	flag.StringVar(&b.profiles, "profiles", "", "Folder in which to leave profiles of the operator.")
	flag.StringVar(&b.cgroup, "cgroup", "", "Folder of a cgroup with a memory limit, in which to run the operator.")
	only := flag.String("only", "", "Measurements to make, of istio, platform, wide, objects, bundles, drift, stuck, "+
		"secrets, archives, rendered, webhook, readiness, value, state, fleet and real-fleet. The default is all.")
	flag.IntVar(&b.members, "members", 1000, "How many simulated members fleet has. It needs at least 10.")
	flag.IntVar(&b.realMembers, "real-members", 20, "How many API servers real-fleet has, at about 400 MiB each.")
	contenders := flag.String("contenders", "floor,operator,helm,helmfile", "Contenders to run.")
	flag.Parse()
	b.contenders = strings.Split(*contenders, ",")
	log.SetLogger(logr.Discard())

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, only []string) (err error) {
	if b.helm, err = filepath.Abs(b.helm); err != nil {
		return err
	}
	if b.repo, err = chartrepo.Serve(b.charts); err != nil {
		return err
	}
	defer b.repo.Close()
	if err := publishSyntheticCharts(b.repo); err != nil {
		return err
	}

	var all []measurement
	for _, w := range workloads() {
		all = append(all, measurement{w.name, func(ctx context.Context) error { return b.compare(ctx, w) }})
	}
	all = append(all, measurement{"objects", b.scaleObjects}, measurement{"bundles", b.scaleBundles},
		measurement{"drift", b.drift}, measurement{"stuck", b.stuck}, measurement{"secrets", b.unrelatedSecrets},
		measurement{"archives", b.archives}, measurement{"rendered", b.rendered},
		measurement{"webhook", b.hangingWebhook},
		measurement{"readiness", b.readiness}, measurement{"value", b.oneValue}, measurement{"state", b.oneObject},
		measurement{"fleet", b.simulatedFleet}, measurement{"real-fleet", b.realFleet})
	for _, name := range only {
		if !slices.ContainsFunc(all, func(m measurement) bool { return m.name == name }) {
			return fmt.Errorf("there is no measurement %q: see -help", name)
		}
	}
	fmt.Printf("%d cores, %s/%s, medians of %d\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.runs)
	for _, m := range all {
		if len(only) > 0 && !slices.Contains(only, m.name) {
			continue
		}
		fmt.Printf("\n== %s\n", m.name)
		if err := m.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return nil
}
