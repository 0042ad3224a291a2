package simulation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Options says how seeds are run.
type Options struct {
	// Manager is the path of the operator's binary.
	Manager string
	// Evidence is the folder for the operator's log and the records of the seeds that fail.
	Evidence string
	// Patience bounds each wait. Only a run that fails uses it up.
	Patience time.Duration
}

// RunBatch plays count seeds concurrently on one cluster, where each meets the faults of all. It returns the verdict on
// each seed, and what went wrong with the batch as a whole.
func RunBatch(ctx context.Context, options Options, first uint64, count int) (verdicts []error, err error) {
	r := &rig{Options: options}
	r.ctx, r.ruin = context.WithCancelCause(ctx)
	logPath := filepath.Join(options.Evidence, fmt.Sprintf("operator-%d.log", first))
	if err := r.start(logPath); err != nil {
		return nil, errors.Join(err, r.close())
	}
	runs := make([]*run, count)
	for i := range runs {
		seed := first + uint64(i)
		runs[i] = &run{script: draw(seed), rig: r, seed: seed, record: newRecord(), excused: map[id]bool{}}
	}
	var recorder sync.WaitGroup
	recorder.Go(func() { r.ruin(fmt.Errorf("recording: %w", r.keepRecords(runs))) })

	each(runs, (*run).play)
	r.proxy.ClearFaults()
	err = errors.Join(r.awaitSilence(runs), context.Cause(r.ctx))
	each(runs, func(r *run) { r.err = r.await(r.goal) })
	r.ruin(nil)
	recorder.Wait()

	err = errors.Join(err, r.close(), checkLog(logPath))
	for _, one := range runs {
		verdicts = append(verdicts, one.verdict())
	}
	if errors.Join(err, errors.Join(verdicts...)) == nil {
		err = os.Remove(logPath)
	}
	return verdicts, err
}

// each calls do, concurrently, for the runs that have not failed.
func each(runs []*run, do func(*run)) {
	var group sync.WaitGroup
	for _, r := range runs {
		if r.err == nil {
			group.Go(func() { do(r) })
		}
	}
	group.Wait()
}

func (r *rig) keepRecords(runs []*run) error {
	byName := map[string]*run{}
	for _, one := range runs {
		byName[one.name] = one
		defer one.webhook.stop()
	}
	return watchEtcd(r.ctx, r.plane.EtcdURL(), func(seed string, e event) {
		if err := byName[seed].webhook.follow(e); err != nil {
			r.ruin(fmt.Errorf("serving the webhook of %s: %w", seed, err))
		}
		byName[seed].record.add(e)
	})
}

// alarming matches the reports of a race, and of a panic whether or not it was recovered.
var alarming = regexp.MustCompile(`DATA RACE|[Oo]bserved a panic|panic: |fatal error: |runtime error: `)

func checkLog(path string) error {
	log, err := os.ReadFile(path)
	if at := alarming.FindIndex(log); at != nil {
		return fmt.Errorf("%s says: %s", path, log[at[0]:min(at[0]+4096, len(log))])
	}
	return err
}

func (r *run) verdict() error {
	events := r.record.all()
	err := errors.Join(r.err, asError(r.checkRecord(events)))
	if err == nil {
		return nil
	}
	path := filepath.Join(r.Evidence, r.name+".txt")
	return errors.Join(
		fmt.Errorf("%w\n\n%s\n%s\n\nEvery write to its objects is in %s", err, r.script, strings.Join(r.diary, "\n"), path),
		os.WriteFile(path, []byte(transcribe(events)), 0o600))
}
