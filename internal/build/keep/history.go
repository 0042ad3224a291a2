package keep

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Running objects came of an install, whose lookups did not find them, or of an upgrade. A render that takes them back
// is neither, so a chart that asks can give its pods a template that they never had.

// closest returns the job, or one that renders as the install or the upgrade did if that spares the pods a restart.
func (j *job) closest() (*job, error) {
	var inputs []render.Input
	if j.UsedLookup && j.Input.Lookup != nil {
		inputs = append(inputs, j.asFirstInstall())
	}
	if j.mentions(".Release.IsUpgrade") || j.mentions(".Release.IsInstall") {
		other := j.Input
		other.Release.IsUpgrade = !other.Release.IsUpgrade
		inputs = append(inputs, other)
	}
	if len(inputs) == 0 {
		return j, nil
	}
	running, err := j.hasLivePods()
	if err != nil || !running {
		return j, err
	}
	for _, input := range inputs {
		other := &job{Request: j.Request, Result: Result{Secrets: j.Secrets}, live: j.live, upgrades: j.upgrades}
		other.Input = input
		switch err := other.run(); {
		case isChartFault(err):
			continue
		case err != nil:
			return j, err
		}
		closer, err := j.isCloser(other)
		if err != nil || closer {
			other.UsedLookup = j.UsedLookup
			return other, err
		}
	}
	return j, nil
}

func (j *job) asFirstInstall() render.Input {
	own := map[manifest.ID]bool{}
	for _, document := range j.Documents {
		own[j.Identify(document)] = true
	}
	input := j.Input
	input.Lookup = func(ctx context.Context, q render.Query) ([]byte, error) {
		kind := schema.FromAPIVersionAndKind(q.APIVersion, q.Kind).GroupKind()
		if own[manifest.NewID(kind, q.Namespace, q.Name)] {
			return nil, nil
		}
		return j.Input.Lookup(ctx, q)
	}
	return input
}

func (j *job) hasLivePods() (bool, error) {
	for _, f := range j.fieldsIn(j.Output) {
		if !f.inPods() {
			continue
		}
		old, err := j.live.text(f)
		if err != nil || old != "" {
			return old != "", err
		}
	}
	return false, nil
}

// isCloser reports whether another render has pods as they are live where this one has not, and loses nothing that is
// live and in this one.
func (j *job) isCloser(other *job) (closer bool, err error) {
	ourFields, theirFields := j.fieldsIn(j.Output), j.fieldsIn(other.Output)
	ours, theirs := textsOf(ourFields), textsOf(theirFields)
	for _, f := range slices.Concat(ourFields, theirFields) {
		if ours.of(f) == theirs.of(f) {
			continue
		}
		old, err := j.live.text(f)
		if err != nil || old == ours.of(f) {
			return false, err
		}
		closer = closer || old == theirs.of(f) && f.inPods()
	}
	return closer, nil
}
