package drift

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// The alphabets are small, so that objects, field sets and pointers often meet.
var (
	keys     = rapid.SampledFrom([]string{"spec", "name", "replicas"})
	scalars  = rapid.SampledFrom([]any{nil, true, int64(0), int64(1), 0.5, "", "a", "500m"})
	elements = rapid.SampledFrom([]string{".", "f:spec", "f:name", "f:replicas", `k:{"name":"a"}`, `k:{"replicas":1}`, "k:{", `v:"a"`})
	pointers = rapid.StringMatching(`(/(spec|name|replicas|0|\*|)){0,3}`)
)

func objects(depth int) *rapid.Generator[manifest.Fields] {
	return rapid.MapOfN(keys, values(depth-1), 0, 3)
}

func values(depth int) *rapid.Generator[any] {
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, objects(depth).AsAny(), rapid.SliceOfN(values(depth-1), 0, 3).AsAny())
}

func fieldSets(depth int) *rapid.Generator[manifest.Fields] {
	if depth == 0 {
		return rapid.Just(manifest.Fields{})
	}
	return rapid.MapOfN(elements, fieldSets(depth-1).AsAny(), 0, 4)
}

// trial is a comparison of objects and field sets that need have nothing to do with each other.
type trial struct {
	Comparison
	desired, actual, ours, theirs manifest.Fields
}

func forTrials(t *testing.T, try func(g Gomega, seed int, c trial)) {
	t.Helper()
	object, set := objects(4), fieldSets(3)
	trials := rapid.Custom(func(t *rapid.T) trial {
		autoscaled := rapid.Bool().Draw(t, "autoscaled")
		return trial{
			Comparison: Comparison{
				Manager: us, Applied: rapid.Bool().Draw(t, "applied"), Autoscaled: func() bool { return autoscaled },
				Ignored:  rapid.SliceOfN(pointers, 0, 2).Draw(t, "ignored"),
				Managers: rapid.SliceOfN(rapid.Just("editor"), 0, 1).Draw(t, "managers"),
			},
			desired: object.Draw(t, "desired"), actual: object.Draw(t, "actual"), ours: set.Draw(t, "ours"), theirs: set.Draw(t, "theirs"),
		}
	})
	for seed := range 2000 {
		try(NewWithT(t), seed, trials.Example(seed))
	}
}

func TestCompareNeverPanics(t *testing.T) {
	forTrials(t, func(g Gomega, seed int, c trial) {
		for _, actual := range []manifest.Fields{runtime.DeepCopyJSON(c.desired), c.actual} {
			g.Expect(func() { c.Compare(runtime.DeepCopyJSON(c.desired), managedBy(actual, c.ours, c.theirs)) }).NotTo(Panic(), "seed %d", seed)
		}
	})
}

func TestAnIdenticalObjectHasNoDrift(t *testing.T) {
	forTrials(t, func(g Gomega, seed int, c trial) {
		actual := managedBy(runtime.DeepCopyJSON(c.desired), c.ours, c.theirs)
		g.Expect(c.Compare(runtime.DeepCopyJSON(c.desired), actual)).To(BeEmpty(), "seed %d: %v", seed, actual)
	})
}
