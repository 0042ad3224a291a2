package simulation

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A run is one seed on its way through its script.
type run struct {
	*script
	*rig
	seed    uint64
	record  *record
	webhook webhookServer

	// submitted is the edition in the spec, and goal the last one that was waited for.
	submitted int
	goal      goal
	// excused holds the objects that the operator may have forgotten, with its state or under deletionPolicy Orphan.
	excused map[id]bool
	// forgetful means that it may forget more, until an edition after forgotAt has been rolled out.
	forgetful bool
	forgotAt  int
	// takenBack holds the objects that lost their excuse at the last goal. A rollback leaves them, as it does what was adopted.
	takenBack []id
	tokens    int
	// backup ends with the head.
	backup []*unstructured.Unstructured

	// diary holds the steps that have begun.
	diary []string
	err   error
}

func (r *run) play() { r.err = r.takeAll(r.steps) }

func (r *run) takeAll(steps []step) error {
	for _, s := range steps {
		r.note(s.String())
		if err := s.take(r); err != nil {
			return fmt.Errorf("%s: %w", s, err)
		}
	}
	return nil
}

func (r *run) note(what string) { r.diary = append(r.diary, time.Now().UTC().Format(clock)+"  "+what) }

// await waits until the record shows a goal.
func (r *run) await(g goal) error {
	return r.eventually(func() error { return asError(r.checkRest(r.record.now(), g, r.excused)) })
}

// mayForget excuses the objects of every edition so far.
func (r *run) mayForget() {
	r.forgetful, r.forgotAt = true, r.submitted
	for _, e := range r.editions[:r.submitted] {
		r.excuse(e.objects(), true)
	}
}

func (r *run) excuse(objects []id, excused bool) {
	for _, object := range objects {
		r.excused[object] = excused
	}
}

func asError(problems []string) error {
	if len(problems) == 0 {
		return nil
	}
	return errors.New(strings.Join(problems, "\n"))
}
