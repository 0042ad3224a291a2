package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/hub"
)

const fleetName = "platform"

// fleetMember is a simulated member or a real one.
type fleetMember interface {
	kubeconfig() ([]byte, error)
	traffic() memberTraffic
}

// memberTraffic counts what has been sent to members.
type memberTraffic struct{ writes, watches int }

// fleetBundle has five phases of one ConfigMap each, and is about 3 KB, as a bundle of charts with their values is.
func fleetBundle(name string, revision int) (spec v1alpha1.PlatformBundleSpec) {
	for i := range 5 {
		part := fmt.Sprintf("%s-%d", name, i)
		manifest := fmt.Sprintf(
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {revision: r%d, text: %s}}",
			part, revision, strings.Repeat("x", 400))
		spec.Phases = append(spec.Phases, v1alpha1.Phase{Name: part, Components: []v1alpha1.Component{
			{Name: part, Namespace: metav1.NamespaceDefault, Source: v1alpha1.Source{Inline: manifest}},
		}})
	}
	return spec
}

// fleetHub is a manager with one fleet, whose one stage takes all members at once.
type fleetHub struct {
	*operator
	members  []fleetMember
	fleet    *v1alpha1.PlatformFleet
	revision int
}

// withHub lists members on a fresh hub, and runs a measurement before the fleet exists.
func (b *bench) withHub(
	ctx context.Context, members []fleetMember, measure func(context.Context, *fleetHub) error,
) error {
	return b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		if err := o.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fleetName}}); err != nil {
			return err
		}
		err := eightAtATime(len(members), func(i int) error {
			kubeconfig, err := members[i].kubeconfig()
			if err != nil {
				return err
			}
			labels := map[string]string{"env": "prod", "region": fmt.Sprint("region-", i%10)}
			return o.client.Create(ctx, hub.ClusterSecret(fleetName, fmt.Sprintf("member-%04d", i), labels, kubeconfig))
		})
		if err != nil {
			return err
		}
		all := new(intstr.FromString("100%"))
		return measure(ctx, &fleetHub{operator: o, members: members, fleet: &v1alpha1.PlatformFleet{
			ObjectMeta: metav1.ObjectMeta{Name: fleetName},
			Spec: v1alpha1.PlatformFleetSpec{
				Clusters: v1alpha1.FleetClusters{Namespace: fleetName},
				Stages:   []v1alpha1.FleetStage{{Name: "all", MaxConcurrent: all, MaxUnreachable: all}},
			},
		}})
	})
}

// revise submits the next revision, and returns the seconds until the fleet's status counts that many members ready.
func (h *fleetHub) revise(ctx context.Context, ready int) (float64, error) {
	events, err := h.client.Watch(ctx, &v1alpha1.PlatformFleetList{},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return 0, err
	}
	defer events.Stop()
	before := h.fleet.DeepCopy()
	h.revision++
	h.fleet.Spec.Bundle = fleetBundle(fleetName, h.revision)
	written := h.membersTraffic().writes + ready
	began := time.Now()
	if h.revision == 1 {
		err = h.client.Create(ctx, h.fleet)
	} else {
		err = h.client.Patch(ctx, h.fleet, client.MergeFrom(before))
	}
	if err != nil {
		return 0, err
	}
	for event := range events.ResultChan() {
		fleet, ok := event.Object.(*v1alpha1.PlatformFleet)
		if !ok || fleet.Status.ObservedGeneration != h.fleet.Generation {
			continue
		}
		if meta.IsStatusConditionTrue(fleet.Status.Conditions, v1alpha1.ConditionStalled) {
			return 0, fmt.Errorf("the fleet is stalled: %v", fleet.Status)
		}
		// A status may still count the members that are ready at the revision before.
		stages := fleet.Status.Stages
		if len(stages) == 1 && int(stages[0].Ready) >= ready && h.membersTraffic().writes >= written {
			return time.Since(began).Seconds(), nil
		}
	}
	return 0, errors.New("the fleet's watch ended before its members were ready")
}

// settle returns once every PlatformFleetMember shows the latest revision ready.
func (h *fleetHub) settle(ctx context.Context) error {
	return wait.PollUntilContextCancel(ctx, time.Second, false, func(ctx context.Context) (bool, error) {
		var records v1alpha1.PlatformFleetMemberList
		err := h.client.List(ctx, &records)
		behind := slices.ContainsFunc(records.Items, func(record v1alpha1.PlatformFleetMember) bool {
			return record.Status.State != v1alpha1.MemberReady || record.Status.Revision != int64(h.revision)
		})
		return len(records.Items) == len(h.members) && !behind, err
	})
}

func (h *fleetHub) membersTraffic() (sum memberTraffic) {
	for _, m := range h.members {
		seen := m.traffic()
		sum.writes, sum.watches = sum.writes+seen.writes, sum.watches+seen.watches
	}
	return sum
}

// writesDuring counts the manager's writes, on the hub and in members.
func (h *fleetHub) writesDuring(period func() error) (onHub, inMembers int, err error) {
	since, before := time.Now(), h.membersTraffic()
	if err := period(); err != nil {
		return 0, 0, err
	}
	sent, err := h.trafficSince(since)
	return sent.writes, h.membersTraffic().writes - before.writes, err
}

// restartHub returns once a new manager watches every member, and has had time to act on what it saw.
func (b *bench) restartHub(ctx context.Context, h *fleetHub) error {
	h.stop()
	watches := h.membersTraffic().watches + len(h.members)
	if err := b.startManager(h.operator); err != nil {
		return err
	}
	err := wait.PollUntilContextCancel(ctx, 100*time.Millisecond, true, func(context.Context) (bool, error) {
		return h.membersTraffic().watches >= watches, nil
	})
	time.Sleep(2 * settling)
	return err
}
