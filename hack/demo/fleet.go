package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli"
	"github.com/platformbundle/operator/test/hub"
)

const fleetSample = "config/samples/fleet.yaml"

// fleetShow rolls the sample out, then a mistake, and then its fix.
type fleetShow struct {
	*stage
	fleet   v1alpha1.PlatformFleet
	members hub.Clusters
}

func (s *stage) runFleet(ctx context.Context, o options) error {
	show := &fleetShow{stage: s}
	sample, err := os.ReadFile(fleetSample)
	if err != nil {
		return err
	}
	if err := yaml.UnmarshalStrict(sample, &show.fleet); err != nil {
		return err
	}
	if err := s.serveCharts(&v1alpha1.PlatformBundle{Spec: show.fleet.Spec.Bundle}, ""); err != nil {
		return err
	}

	heading("Starting four throw-away clusters")
	clusters, err := hub.Start(o.manager, "hub", "canary-1", "prod-1", "prod-2")
	if err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, clusters.Stop)
	s.manager, show.members = clusters[0].Operator, clusters[1:]
	s.config, s.workloads = clusters[0].Plane.Config, clusters[0].Workloads
	if err := errors.Join(s.writeContexts(clusters), os.Symlink(clusters[0].LogPath(), s.logPath())); err != nil {
		return err
	}
	fmt.Printf("A hub and three members each run a real kube-apiserver, etcd and %s.\n", o.manager)
	fmt.Println("Workloads are simulated: no Pod runs, and a stand-in marks them ready.")

	name := show.fleet.Name
	run := func(ctx context.Context) error {
		if err := show.run(ctx); err != nil || !o.ui {
			return err
		}
		return show.hangFleets(ctx)
	}
	return s.perform(ctx, o, run, []string{
		"kubectl get pf,pfm",
		"kubectl bundle status fleet/" + name + " --watch",
		"kubectl edit pf " + name,
		"kubectl bundle rollback fleet/" + name,
		"kubectl --context prod-1 delete pb " + name + "  # the hub puts it back",
		"kubectl bundle leave prod-2  # its add-on stays",
	})
}

// writeContexts writes a kubeconfig with a context for each cluster. The first is the current one.
func (s *stage) writeContexts(clusters hub.Clusters) error {
	file := clientcmdapi.NewConfig()
	file.CurrentContext = clusters[0].Name
	for _, c := range clusters {
		config := c.Plane.Config
		file.Clusters[c.Name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
		file.AuthInfos[c.Name] = &clientcmdapi.AuthInfo{ClientCertificateData: config.CertData, ClientKeyData: config.KeyData}
		file.Contexts[c.Name] = &clientcmdapi.Context{Cluster: c.Name, AuthInfo: c.Name}
	}
	return clientcmd.WriteToFile(*file, s.kubeconfigPath())
}

func (f *fleetShow) run(ctx context.Context) error {
	for _, member := range f.members {
		ring, _, _ := strings.Cut(member.Name, "-")
		err := f.command(ctx, "join", member.Name, "--member-context", member.Name, "--label", "ring="+ring)
		if err != nil {
			return err
		}
	}

	heading("kubectl bundle apply -f %s", fleetSample)
	if err := f.applyExpecting(ctx, &f.fleet, 0); err != nil {
		return err
	}
	if err := f.expectReplicas(ctx, 2); err != nil {
		return err
	}

	heading("A typo, replicas: -3. The canary's API server refuses it, and the rollout stops there")
	f.setReplicas(-3)
	if err := f.applyExpecting(ctx, &f.fleet, cli.ExitNo); err != nil {
		return err
	}
	if err := f.expectUntouched(ctx); err != nil {
		return err
	}

	heading("The fix, replicas: 3")
	f.setReplicas(3)
	if err := f.applyExpecting(ctx, &f.fleet, 0); err != nil {
		return err
	}
	if err := f.expectReplicas(ctx, 3); err != nil {
		return err
	}
	return f.command(ctx, "history", "fleet/"+f.fleet.Name)
}

func (f *fleetShow) command(ctx context.Context, args ...string) error {
	heading("kubectl bundle %s", strings.Join(args, " "))
	return f.plugin(ctx, nil, args...)
}

func (f *fleetShow) addon() *v1alpha1.Component { return &f.fleet.Spec.Bundle.Phases[0].Components[0] }

func (f *fleetShow) setReplicas(replicas int) {
	f.addon().Values = &runtime.RawExtension{Raw: fmt.Appendf(nil, `{"replicas": %d}`, replicas)}
}

// expectReplicas asks each member itself what it runs.
func (f *fleetShow) expectReplicas(ctx context.Context, want int32) error {
	key := client.ObjectKey{Namespace: f.addon().Namespace, Name: f.addon().Name}
	for _, member := range f.members {
		var deployment appsv1.Deployment
		if err := member.Get(ctx, key, &deployment); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		if got := *deployment.Spec.Replicas; got != want {
			return fmt.Errorf("%s runs %d replicas in place of %d", member.Name, got, want)
		}
	}
	fmt.Printf("\nEach member's own API server shows %d replicas.\n", want)
	return nil
}

// expectUntouched checks that no member after the canary has been given a second spec.
func (f *fleetShow) expectUntouched(ctx context.Context) error {
	if err := f.expectReplicas(ctx, 2); err != nil {
		return err
	}
	for _, member := range f.members[1:] {
		var bundle v1alpha1.PlatformBundle
		if err := member.Get(ctx, client.ObjectKey{Name: f.fleet.Name}, &bundle); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
		if bundle.Generation != 1 {
			return fmt.Errorf("the bad revision has reached %s", member.Name)
		}
		fmt.Printf("%s never got that revision.\n", member.Name)
	}
	return nil
}
