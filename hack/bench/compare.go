package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// samples holds the runs of one contender.
type samples struct{ seconds, requests, serverCPU, ownCPU, memory, quietWrites []float64 }

// compare runs the contenders in turns, so that a slow spell of the machine falls on all alike.
func (b *bench) compare(ctx context.Context, w workload) error {
	results, objects := map[string]*samples{}, 0
	peers := map[string]func(context.Context, *stage, workload) (time.Duration, error){
		"floor": b.runFloor, "helm": b.runHelm, "helmfile": b.runHelmfile,
	}
	for range b.runs {
		for _, name := range b.contenders {
			if results[name] == nil {
				results[name] = &samples{}
			}
			var err error
			if peer := peers[name]; peer != nil {
				err = onStage(ctx, func(ctx context.Context, s *stage) error {
					return results[name].add(s, func() (time.Duration, error) { return peer(ctx, s, w) })
				})
			} else if name != "operator" {
				err = errors.New("there is no such contender: see -help")
			} else {
				objects, err = b.sampleOperator(ctx, w, results[name])
			}
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	for _, name := range b.contenders {
		r := results[name]
		fmt.Printf("%-10s %6.2f s (%.2f to %.2f) %6.0f requests, CPU %5.2f s in the API server and etcd", name,
			median(r.seconds), slices.Min(r.seconds), slices.Max(r.seconds), median(r.requests), median(r.serverCPU))
		if name != "floor" { // Its children only render, before its clock starts.
			fmt.Printf(" and %5.2f s of its own", median(r.ownCPU))
		}
		fmt.Println()
	}
	if ours := results["operator"]; ours != nil {
		ours.judge(w, results, objects)
	}
	return nil
}

func (r *samples) add(s *stage, install func() (time.Duration, error)) error {
	began, before := time.Now(), measureCPU()
	took, err := install()
	if err != nil {
		return err
	}
	after := measureCPU()
	r.serverCPU, r.ownCPU = append(r.serverCPU, after.server-before.server), append(r.ownCPU, after.contender-before.contender)
	sent, err := s.trafficSince(began)
	r.seconds, r.requests = append(r.seconds, took.Seconds()), append(r.requests, float64(sent.requests))
	return err
}

func (b *bench) sampleOperator(ctx context.Context, w workload, r *samples) (objects int, err error) {
	err = b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		err := b.profiled(ctx, o, w.name, func() error {
			return r.add(o.stage, func() (took time.Duration, err error) {
				took, objects, err = o.install(ctx, b.bundleOf(w.name, w.phases...))
				return took, err
			})
		})
		if err != nil {
			return err
		}
		r.memory = append(r.memory, o.memory.peak())
		writes, err := b.quietWrites(o)
		r.quietWrites = append(r.quietWrites, float64(writes))
		return err
	})
	return objects, err
}

func (r *samples) judge(w workload, results map[string]*samples, objects int) {
	if helm, helmfile := results["helm"], results["helmfile"]; helm != nil && helmfile != nil {
		atLeast("times as fast as the faster peer", min(median(helm.seconds), median(helmfile.seconds))/median(r.seconds), w.speedup)
	}
	if floor := results["floor"]; floor != nil {
		atMost("times the floor", median(r.seconds)/median(floor.seconds), w.overFloor)
	}
	atMost(fmt.Sprintf("requests for each of %d objects", objects), median(r.requests)/float64(objects), 2.5)
	atMost("CPU seconds, workers included", median(r.ownCPU), w.cpu)
	atMost("MiB at the peak, workers included", median(r.memory), w.memory)
	figure("writes when idle and on restart, in the worst run", slices.Max(r.quietWrites), "none", slices.Max(r.quietWrites) == 0)
}
