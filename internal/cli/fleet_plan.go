package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report"
)

const (
	// plannedAtOnce bounds the members that are planned concurrently. Each holds a render and watches.
	plannedAtOnce = 4
	// triesPerSample is how many members are tried, of those that stand for each other, before they are given up.
	triesPerSample = 3
)

// memberChoice chooses the members in which a fleet is planned, and the way to them.
type memberChoice struct {
	named     []string
	all       bool
	contexts  map[string]string
	providers string
}

func addMemberChoice(command *cobra.Command) *memberChoice {
	f := &memberChoice{}
	command.Flags().StringSliceVar(&f.named, "member", nil, "Plan a fleet in this cluster; may be repeated")
	command.Flags().BoolVar(&f.all, "all-members", false, "Plan a fleet in all of its clusters")
	command.Flags().StringToStringVar(&f.contexts, "member-context", nil,
		"Reach a cluster through a context of your kubeconfig, as NAME=CONTEXT; may be repeated")
	command.Flags().StringVar(&f.providers, "clusterprofile-provider-file", "",
		"File that lists the access providers for a fleet's ClusterProfiles")
	command.MarkFlagsMutuallyExclusive("member", "all-members")
	return f
}

func (f *memberChoice) given() bool { return f.all || len(f.named)+len(f.contexts) > 0 }

// fleetPlanner plans one fleet.
type fleetPlanner struct {
	*preview
	choice   *memberChoice
	pipeline build.Pipeline
	hub      client.Reader
	fleet    *v1alpha1.PlatformFleet
	content  *content.Content
}

// fleetMember is a cluster that a fleet selects.
type fleetMember struct {
	report.Member
	cluster inventory.Cluster
}

// planFleet reads the ConfigMaps and Secrets of data in place of the hub's. The plan is incomplete if a member
// that was asked for could not be planned, and no other stands for it.
func (p *preview) planFleet(
	ctx context.Context, c fleetCandidate, data []manifest.Document, choice *memberChoice,
) (plan *report.FleetPlan, complete bool, err error) {
	plan = &report.FleetPlan{Fleet: c.name, Groups: []report.PlanGroup{}}
	if len(c.faults) > 0 {
		plan.Findings = report.FindingsOf(nil, nil, c.faults, report.NewMask(nil, nil))
		return plan, true, nil
	}
	hub, err := p.hubReader(data)
	if err != nil {
		return nil, false, err
	}
	providers, err := inventory.LoadProviders(choice.providers)
	if err != nil {
		return nil, false, err
	}
	clusters, err := inventory.List(ctx, hub, c.fleet.Spec.Clusters.Namespace,
		inventory.Options{AllowLoopback: true, Providers: providers})
	if err != nil {
		return nil, false, err
	}
	pipeline, closeIt, err := p.newPipeline()
	if err != nil {
		return nil, false, err
	}
	defer closeIt()
	planner := &fleetPlanner{preview: p, choice: choice, pipeline: pipeline, hub: hub, fleet: c.fleet}
	faults := p.checkOperator(ctx, &pipeline, c.fleet)
	planner.content, err = content.Build(ctx, content.Inputs{
		Fleet: c.fleet, Reader: hub, Fetcher: pipeline.Fetcher,
		OperatorNamespace: cmp.Or(p.stateNamespace, usualStateNamespace),
	})
	if err != nil {
		faults = append(faults, fault.From(err))
	}
	members, warnings, lacks := membersOf(c.fleet, clusters)
	plan.Members = len(members)
	plan.Findings = report.FindingsOf(nil, warnings, append(faults, lacks...), report.NewMask(nil, nil))
	if planner.content == nil {
		return plan, true, ctx.Err()
	}
	samples, err := choice.samples(members)
	if err != nil {
		return nil, false, fmt.Errorf("fleet %s: %w", c.name, err)
	}
	return plan, planner.planSamples(ctx, samples, plan), ctx.Err()
}

func (p *preview) hubReader(data []manifest.Document) (client.Reader, error) {
	config, err := p.RESTConfig()
	if err != nil {
		return nil, err
	}
	if config, err = offline.Overlay(config, data); err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme})
}

// membersOf returns the clusters that a fleet selects and has a stage for, by stage. A fleet or an early stage with no
// member is a fault, as it stalls the rollout.
func membersOf(
	fleet *v1alpha1.PlatformFleet, clusters []inventory.Cluster,
) (members []fleetMember, warnings []string, faults []*fault.Fault) {
	stages, written := fleet.Spec.GetStages(), content.Unpinned(fleet)
	byStage := make([][]fleetMember, len(stages))
	var stageless []string
	for _, cluster := range clusters {
		switch i := content.StageOf(stages, cluster.Labels); {
		case !content.Matches(fleet.Spec.Clusters.Selector, cluster.Labels):
		case i < 0:
			stageless = append(stageless, cluster.Name)
		default:
			byStage[i] = append(byStage[i], fleetMember{cluster: cluster, Member: report.Member{
				Name: cluster.Name, Stage: stages[i].Name, Overrides: written.OverridesFor(cluster.Labels),
			}})
		}
	}
	if len(stageless) > 0 {
		warnings = []string{"no stage selects " + fault.Few(stageless, 5, ", ") + ", which would get nothing: " +
			"add a last stage with no selector"}
	}
	members = slices.Concat(byStage...)
	for i, stage := range stages {
		if len(byStage[i]) == 0 && (i < len(stages)-1 || len(stages) == 1) {
			faults = append(faults, fault.Blockedf(v1alpha1.ReasonNoMembers,
				"stage %s has no member: list a cluster in namespace %s with labels that the selectors match, "+
					"as `kubectl bundle join` does", stage.Name, fleet.Spec.Clusters.Namespace))
		}
	}
	return members, warnings, faults
}

// samples returns sets of members, in each of which one is to be planned. By default those of a set have the same
// stage and overrides.
func (f *memberChoice) samples(members []fleetMember) (samples [][]fleetMember, err error) {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	for _, name := range slices.Concat(f.named, slices.Sorted(maps.Keys(f.contexts))) {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("it has no member %q; name one of: %s",
				name, cmp.Or(fault.Few(names, 10, ", "), "none"))
		}
	}
	for _, m := range members {
		alike := slices.IndexFunc(samples, func(sample []fleetMember) bool {
			return sample[0].Stage == m.Stage && slices.Equal(sample[0].Overrides, m.Overrides)
		})
		switch {
		case len(f.named) > 0 && !slices.Contains(f.named, m.Name):
		case f.all || len(f.named) > 0 || alike < 0:
			samples = append(samples, []fleetMember{m})
		case f.contexts[m.Name] != "":
			samples[alike] = slices.Insert(samples[alike], 0, m)
		default:
			samples[alike] = append(samples[alike], m)
		}
	}
	return samples, nil
}

// attempt is a member's plan, or why there is none.
type attempt struct {
	member report.Member
	plan   *report.Report
	err    error
}

// planSamples adds a plan for each sample, and reports whether each has one.
func (p *fleetPlanner) planSamples(ctx context.Context, samples [][]fleetMember, plan *report.FleetPlan) bool {
	attempts := make([][]attempt, len(samples))
	var group errgroup.Group
	group.SetLimit(plannedAtOnce)
	for i, sample := range samples {
		group.Go(func() error {
			for _, m := range sample[:min(len(sample), triesPerSample)] {
				a := attempt{member: m.Member}
				a.plan, a.err = p.planMember(ctx, m.cluster)
				attempts[i] = append(attempts[i], a)
				if a.err == nil {
					break
				}
			}
			return nil
		})
	}
	_ = group.Wait() // Errors are kept with their members.
	planned := 0
	for _, a := range slices.Concat(attempts...) {
		if a.err == nil {
			plan.Add(a.member, a.plan)
			planned++
			continue
		}
		f := fault.From(member.Describe(a.err))
		plan.Unplanned = append(plan.Unplanned,
			report.UnplannedMember{Member: a.member, Fault: report.Fault{Reason: f.Reason, Message: f.Message}})
	}
	return planned == len(samples)
}

// planFleets prints the plans of the fleets, after those of the bundles, and returns the exit status.
func (p *preview) planFleets(ctx context.Context, in *input, choice *memberChoice) (status int, err error) {
	for i, candidate := range in.Fleets {
		plan, complete, err := p.planFleet(ctx, candidate, in.data(), choice)
		if err != nil {
			return 0, err
		}
		if err := p.show(len(in.Bundles)+i, plan, func(page report.Page) { page.FleetPlan(plan) }); err != nil {
			return 0, err
		}
		status = max(status, planStatus(plan.HasFaults() || !complete, plan.Changed))
	}
	return status, nil
}
