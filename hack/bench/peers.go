package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// command runs Helm or helmfile with an empty home, and returns what it printed.
func (s *stage) command(ctx context.Context, input, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{"HOME=" + s.dir, "KUBECONFIG=" + s.path("kubeconfig"), "PATH=" + os.Getenv("PATH"), "HELMFILE_UPGRADE_NOTICE_DISABLED=true"}
	var problems bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &problems
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, problems.Bytes())
	}
	return output, nil
}

func (b *bench) helmOn(ctx context.Context, s *stage, r release, args ...string) ([]byte, error) {
	return s.command(ctx, r.values, b.helm,
		append(args, r.name, r.chart, "--repo", b.repo.URL, "--version", r.version, "--namespace", r.namespace, "--values", "-")...)
}

// runHelm installs one release after another.
func (b *bench) runHelm(ctx context.Context, s *stage, w workload) (time.Duration, error) {
	began := time.Now()
	for _, phase := range w.phases {
		for _, r := range phase {
			if _, err := b.helmOn(ctx, s, r, "upgrade", "--install", "--wait", "--create-namespace"); err != nil {
				return 0, err
			}
		}
	}
	return time.Since(began), nil
}

// runHelmfile installs the releases of a phase concurrently, each needing those of the phase before.
func (b *bench) runHelmfile(ctx context.Context, s *stage, w workload) (time.Duration, error) {
	file := fmt.Appendf(nil, "repositories: [{name: bench, url: %q}]\nhelmDefaults: {wait: true, createNamespace: true}\nreleases:\n", b.repo.URL)
	var needs []string
	for _, phase := range w.phases {
		var names []string
		for _, r := range phase {
			file = fmt.Appendf(file, "- {name: %s, namespace: %s, chart: bench/%s, version: %s, values: [%s], needs: [%s]}\n",
				r.name, r.namespace, r.chart, r.version, cmp.Or(r.values, "{}"), strings.Join(needs, ", "))
			names = append(names, r.namespace+"/"+r.name)
		}
		needs = names
	}
	if err := os.WriteFile(s.path("helmfile.yaml"), file, 0o600); err != nil {
		return 0, err
	}
	began := time.Now()
	_, err := s.command(ctx, "", b.helmfile, "--file", s.path("helmfile.yaml"), "--helm-binary", b.helm, "sync")
	return time.Since(began), err
}
