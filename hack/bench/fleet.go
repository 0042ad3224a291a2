package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/platformbundle/operator/test/hub"
)

// idling spans two probes of each member.
const idling = 10 * time.Second

// fleetFigures are those of one hub. Times are in seconds, and those of a revision are medians.
type fleetFigures struct {
	floor, install, revision float64
	// recorded runs from a revision's start until every PlatformFleetMember shows it. cpu is the hub's meanwhile.
	recorded, cpu           float64
	hubWrites, memberWrites int
	idleCPU, memory         float64
	quietWrites             int
}

// simulatedFleet measures a fleet against one of a tenth of its size, and with a tenth of its members hanging.
func (b *bench) simulatedFleet(ctx context.Context) error {
	if b.members < 10 {
		return errors.New("-members must be at least 10")
	}
	small, _, err := b.measureSimulated(ctx, b.members/10)
	if err != nil {
		return err
	}
	small.print(fmt.Sprint(b.members/10, " simulated members"), fleetTargets{})
	large, slowdown, err := b.measureSimulated(ctx, b.members)
	if err != nil {
		return err
	}
	large.print(fmt.Sprint(b.members, " simulated members"), fleetTargets{timesFloor: 2, memory: 500})
	atMost("times as long for the others, with a tenth hanging", slowdown, 1.2)
	atMost("times the CPU for a revision of a tenth as many members", large.cpu/small.cpu, 12)
	return nil
}

func (b *bench) measureSimulated(ctx context.Context, n int) (figures fleetFigures, slowdown float64, err error) {
	all, members := make([]*simulated, n), make([]fleetMember, n)
	for i := range all {
		all[i] = simulate()
		defer all[i].stop()
		members[i] = all[i]
	}
	figures, err = b.measureFleet(ctx, members, func(ctx context.Context, h *fleetHub) (err error) {
		if n == b.members {
			slowdown, err = b.hangSlowdown(ctx, h, all)
		}
		return err
	})
	return figures, slowdown, err
}

// hangSlowdown times the others' revision with and without every tenth member hanging. They hang from just before the
// revision, so the hub takes them for live, and sends them their share. The clock stops when the last of the others has
// the revision, as the status counts a rollout that is not over only twice a second.
func (b *bench) hangSlowdown(ctx context.Context, h *fleetHub, all []*simulated) (float64, error) {
	seconds := map[bool][]float64{}
	for run := range 2 * b.runs {
		hanging := run%2 == 1
		ready := len(all)
		for i := 0; hanging && i < len(all); i += 10 {
			all[i].setHanging(true)
			ready--
		}
		began, took := time.Now(), 0.0
		_, err := h.revise(ctx, ready)
		for i, m := range all {
			if i%10 == 0 {
				m.setHanging(false)
			} else {
				took = max(took, m.lastRevised().Sub(began).Seconds())
			}
		}
		if err := errors.Join(err, h.settle(ctx)); err != nil {
			return 0, err
		}
		seconds[hanging] = append(seconds[hanging], took)
	}
	return median(seconds[true]) / median(seconds[false]), nil
}

// realMember is reached through its proxy, by the floor as by the hub.
type realMember struct{ *hub.Cluster }

func (m realMember) kubeconfig() ([]byte, error) { return m.Proxy.Kubeconfig(), nil }

func (m realMember) traffic() (seen memberTraffic) {
	for _, request := range m.Proxy.Requests() {
		if request.Watch {
			seen.watches++
		} else if request.IsWrite() {
			seen.writes++
		}
	}
	return seen
}

func (b *bench) realFleet(ctx context.Context) (err error) {
	names := make([]string, b.realMembers)
	for i := range names {
		names[i] = fmt.Sprint("member-", i)
	}
	clusters, err := hub.Start(b.manager, names...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clusters.Stop()) }()
	members := make([]fleetMember, len(clusters))
	for i, cluster := range clusters {
		members[i] = realMember{cluster}
	}
	figures, err := b.measureFleet(ctx, members, func(context.Context, *fleetHub) error { return nil })
	if err == nil {
		figures.print(fmt.Sprint(len(members), " real members"), fleetTargets{})
	}
	return err
}

// measureFleet calls more with the fleet at rest.
func (b *bench) measureFleet(
	ctx context.Context, members []fleetMember, more func(context.Context, *fleetHub) error,
) (f fleetFigures, err error) {
	if f.floor, err = b.fleetFloor(ctx, members); err != nil {
		return f, err
	}
	err = b.withHub(ctx, members, func(ctx context.Context, h *fleetHub) (err error) {
		f.install, err = h.revise(ctx, len(members))
		if err := errors.Join(err, h.settle(ctx)); err != nil {
			return err
		}
		name := fmt.Sprint("fleet-", len(members))
		err = b.profiled(ctx, h.operator, name, func() error { return b.measureRevisions(ctx, h, &f) })
		if err != nil {
			return err
		}
		if err := more(ctx, h); err != nil {
			return err
		}
		return b.measureRest(ctx, h, &f)
	})
	return f, err
}

func (b *bench) measureRevisions(ctx context.Context, h *fleetHub, f *fleetFigures) error {
	var ready, recorded, cpu []float64
	onHub, inMembers, err := h.writesDuring(func() error {
		for range b.runs {
			began, used := time.Now(), cpuSeconds(h.PID())
			took, err := h.revise(ctx, len(h.members))
			if err := errors.Join(err, h.settle(ctx)); err != nil {
				return err
			}
			ready, recorded = append(ready, took), append(recorded, time.Since(began).Seconds())
			cpu = append(cpu, cpuSeconds(h.PID())-used)
		}
		return nil
	})
	if err != nil {
		return err
	}
	f.revision, f.recorded, f.cpu = median(ready), median(recorded), median(cpu)
	f.hubWrites, f.memberWrites = onHub/b.runs, inMembers/b.runs
	return nil
}

func (b *bench) measureRest(ctx context.Context, h *fleetHub, f *fleetFigures) error {
	time.Sleep(settling)
	onHub, inMembers, err := h.writesDuring(func() error {
		used := cpuSeconds(h.PID())
		time.Sleep(idling)
		f.idleCPU, f.memory = (cpuSeconds(h.PID())-used)/idling.Seconds(), h.memory.peak()
		return b.restartHub(ctx, h)
	})
	f.quietWrites, f.memory = onHub+inMembers, max(f.memory, h.memory.peak())
	return err
}

// fleetTargets are zero for none.
type fleetTargets struct{ timesFloor, memory float64 }

func (f fleetFigures) print(title string, targets fleetTargets) {
	fmt.Println(title)
	atMost("s for the floor", f.floor, 0)
	atMost("s to connect and install", f.install, 0)
	atMost("s for a revision, until the fleet's status counts all as ready", f.revision, 0)
	atMost("times the floor", f.revision/f.floor, targets.timesFloor)
	atMost("s until every PlatformFleetMember shows it, to the next second", f.recorded, 0)
	atMost("CPU seconds of the hub for it", f.cpu, 0)
	atMost("writes in members for it", float64(f.memberWrites), 0)
	atMost("writes on the hub for it", float64(f.hubWrites), 0)
	atMost("of a core while idle", f.idleCPU, 0)
	atMost("MiB of the hub's memory, at its peak", f.memory, targets.memory)
	figure("writes while idle, and after a restart", float64(f.quietWrites), "none", f.quietWrites == 0)
}
