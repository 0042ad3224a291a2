package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
)

func aliasBomb() string {
	text := object("bomb") + "a0: &a0 [x]\n"
	for i := 1; i < 12; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func TestHostileYAMLIsRefusedInEveryKindOfSource(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"aliases":      {aliasBomb(), "limit of 100 times its size"},
		"nesting":      {object("a") + "a: " + strings.Repeat("[", 300) + strings.Repeat("]", 300), "limit of 256 levels"},
		"many objects": {strings.Repeat("---\n{}\n", manifest.MaxObjects) + object("a"), "limit of 50000"},
	} {
		for kind, in := range map[string]Input{
			"manifest":      files{"a.yaml": c.text}.input(),
			"template":      files{"templates/a.yaml": c.text}.chart(""),
			"crds":          files{"crds/a.yaml": c.text}.chart(""),
			"values":        files{"values.yaml": c.text}.chart(""),
			"resource":      files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": c.text}.input(),
			"kustomization": files{"kustomization.yaml": c.text}.input(),
		} {
			if _, err := shared.Render(t.Context(), in); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s in %s: got %v", name, kind, err)
			}
		}
	}
}

func TestTheLimitOnObjectsSpansFiles(t *testing.T) {
	half := strings.Repeat("---\n{}\n", manifest.MaxObjects/2)
	mustRender(t, shared, files{"a.yaml": half, "b.yaml": half}.input())
	_, err := shared.Render(t.Context(), files{"a.yaml": half, "b.yaml": half, "c.yaml": object("c"), "d.yaml": "["}.input())
	expectInvalid(t, err, v1alpha1.ReasonManifestInvalid, "c.yaml line 2", "limit of 50000")
	if strings.Contains(err.Error(), "d.yaml") {
		t.Errorf("it read on: %v", err)
	}
}

func TestAQuotaSpansRenders(t *testing.T) {
	for _, in := range []Input{files{"a.yaml": object("a")}.input(), printing("a").chart("")} {
		in.Quota = NewQuota(memory.NewBudget(memory.Sizes{}).Account())
		in.Quota.used.Objects = manifest.MaxObjects - 1
		mustRender(t, shared, in)
		_, err := shared.Render(t.Context(), in)
		expectInvalid(t, err, v1alpha1.ReasonManifestInvalid, "with the other components", "limit of 50000")
	}
}

func TestOnlyHarmlessManifestsAreReadWithoutAWorker(t *testing.T) {
	for text, workers := range map[string]int{
		object("a"): 0, object("a") + "a: &a 1\nb: *a": 1, object("a") + "a: " + strings.Repeat("x", 64<<10): 1,
	} {
		r := ownRenderer(t)
		expectObjects(t, mustRender(t, r, files{"a.yaml": text}.input()), "a")
		if len(r.pool.idle) != workers {
			t.Errorf("%.80q left %d workers", text, len(r.pool.idle))
		}
	}
}

func TestWhatAChartSendsItsParentIsShort(t *testing.T) {
	in := printing(`{{ $long := repeat 2000000 "x" }}{{ lookup "v1" "Secret" "a" $long }}{{ fail $long }}`).chart("")
	in.Lookup = func(context.Context, Query) ([]byte, error) { return nil, errors.New("the long name arrived") }
	_, err := shared.Render(t.Context(), in)
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "x ... x")
}

func TestARenderGetsMoreMemoryAsFarAsTheContainerAllows(t *testing.T) {
	const large = `{{ $a := repeat 250000000 "x" }}{{ len $a }}`
	r := ownRenderer(t)
	expectText(t, mustRender(t, r, printing(large).chart("")), "250000000")
	if len(r.pool.idle) > 0 {
		t.Error("the large worker was kept")
	}

	r = &Renderer{pool: newPool(budgetFor(256<<20, 2)), limits: defaultLimits}
	defer r.Close()
	_, err := r.Render(t.Context(), printing(large).chart(""))
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "limit of 80 MiB of memory", "operator's own memory limit")
	expectHealthy(t, r)
}

func TestManyStuckChartsLeaveRoomForOthers(t *testing.T) {
	r := ownRenderer(t)
	r.limits.Time, r.pool.patience = time.Hour, 0
	ctx, cancel := context.WithCancel(t.Context())
	var renders sync.WaitGroup
	defer renders.Wait()
	defer cancel()
	places := int(r.pool.budget.quick) * (1 + overflow)
	for i := range places {
		started := make(chan struct{})
		in := files{"Chart.yaml": chartYAML(fmt.Sprint("stuck", i)), "templates/a.yaml": announce}.chart("")
		announced := sync.OnceFunc(func() { close(started) })
		in.Lookup = func(ctx context.Context, _ Query) ([]byte, error) {
			announced()
			<-ctx.Done()
			return nil, ctx.Err()
		}
		renders.Go(func() {
			if _, err := r.Render(ctx, in); !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		})
		<-started
	}
	expectHealthy(t, r)
}

func TestARenderThatMadeWayStartsAgain(t *testing.T) {
	r := &Renderer{pool: newPool(budgetFor(2<<30, 1)), limits: defaultLimits}
	defer r.Close()
	r.limits.Time, r.pool.patience = time.Hour, 0
	if !r.pool.heavy.TryAcquire(overflow) {
		t.Fatal("the heavy places are taken")
	}
	var other sync.WaitGroup
	defer other.Wait()
	in, attempts := printing(announce+"done").chart(""), 0
	in.Lookup = func(ctx context.Context, _ Query) ([]byte, error) {
		if attempts++; attempts > 1 {
			return nil, nil
		}
		other.Go(func() {
			defer r.pool.heavy.Release(overflow)
			if _, err := r.Render(t.Context(), files{"Chart.yaml": chartYAML("other")}.input()); err != nil {
				t.Error(err)
			}
		})
		<-ctx.Done()
		return nil, ctx.Err()
	}
	expectText(t, mustRender(t, r, in), "done")
	if attempts != 2 {
		t.Errorf("it took %d attempts", attempts)
	}
}

func TestTheBudgetFitsTheContainer(t *testing.T) {
	if got, want := budgetFor(2<<30, 64), (budget{quick: 2, starting: 128 << 20, heavy: 1 << 30}); got != want {
		t.Errorf("2 GiB gives %+v", got)
	}
	for limit := int64(64 << 20); limit < 64<<30; limit += limit / 3 {
		b := budgetFor(limit, 8)
		if b.quick < 1 || b.heavy < b.starting || b.quick*b.starting+b.heavy > limit/8*5 {
			t.Errorf("%d MiB gives %+v", limit>>20, b)
		}
		sizes, caches := b.sizesWithin(limit)
		all := b.quick*b.starting + sizes.Shared + sizes.Large + caches + min(ownMemory, limit/16*3)
		if all > limit || sizes.Large < b.heavy {
			t.Errorf("%d MiB gives %+v and %+v", limit>>20, b, sizes)
		}
	}
	for limit, want := range map[int64]int64{512 << 20: 128, 1 << 30: 384, 2 << 30: 938, 0: 0} {
		if got, _ := budgetFor(limit, 2).sizesWithin(limit); got.Resident>>20 != want {
			t.Errorf("%d MiB gives %+v", limit>>20, got)
		}
	}
}

func TestARenderWaitsForTheMemoryThatAnotherBuildHas(t *testing.T) {
	for name, c := range map[string]struct{ template, want string }{
		"for its objects": {`{{ repeat 100000 "x" }}`, strings.Repeat("x", 100000)},
		"for its worker":  {`{{ $a := repeat 150000000 "x" }}{{ len $a }}`, "150000000"},
	} {
		t.Run(name, func(t *testing.T) {
			budget := memory.NewBudget(memory.Sizes{Shared: 64 << 10, Large: 600 << 20})
			other, in := budget.Account(), printing(announce+c.template).chart("")
			if !other.TryHold(500 << 20) {
				t.Fatal("there is no room")
			}
			in.Quota = NewQuota(budget.Account())
			r, attempts := ownRenderer(t), 0
			var leaving sync.WaitGroup
			defer leaving.Wait()
			in.Lookup = func(context.Context, Query) ([]byte, error) {
				if attempts++; attempts > 1 && other.HasTurn() {
					t.Error("it did not wait")
				}
				leaving.Go(func() {
					// Once the quick place is free, the first attempt is over.
					_ = r.pool.quick.Acquire(t.Context(), r.pool.budget.quick)
					r.pool.quick.Release(r.pool.budget.quick)
					time.Sleep(50 * time.Millisecond) // Time for a render that does not wait to show it.
					other.Keep(0)
				})
				return nil, nil
			}
			expectText(t, mustRender(t, r, in), c.want)
			if use := budget.Use(); attempts < 2 || use.Shared+use.Large < int64(len(c.want)) || use.Large > 1<<20 {
				t.Errorf("after %d attempts, %+v is in use", attempts, use)
			}
		})
	}
}

func TestObjectsThatTheContainerCannotHoldAreRefused(t *testing.T) {
	in := printing(`{{ repeat 100000 "x" }}`).chart("")
	in.Quota = NewQuota(memory.NewBudget(memory.Sizes{Shared: 1 << 10, Large: 1 << 16}).Account())
	_, err := shared.Render(t.Context(), in)
	expectInvalid(t, err, v1alpha1.ReasonRenderFailed, "raise resources.limits.memory")
}

func TestContainerLimit(t *testing.T) {
	const groups, v2, v1 = "proc/self/cgroup", "sys/fs/cgroup/", "sys/fs/cgroup/memory/"
	for name, c := range map[string]struct {
		variable string
		files    files
		want     int64
	}{
		"nothing":         {"", nil, 0},
		"variable":        {"500", files{groups: "0::/\n", v2 + "memory.max": "max\n"}, 500},
		"v2":              {"500", files{groups: "0::/\n", v2 + "memory.max": "400\n"}, 400},
		"v2, in a parent": {"0", files{groups: "0::/a/b\n", v2 + "a/b/memory.max": "max\n", v2 + "a/memory.max": "300\n"}, 300},
		"v1":              {"", files{groups: "5:cpu:/\n4:memory:/host/a\n", v1 + "memory.limit_in_bytes": "200\n"}, 200},
	} {
		root := fstest.MapFS{}
		for name, text := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := containerLimit(c.variable, root); got != c.want {
			t.Errorf("%s: got %d", name, got)
		}
	}
}
