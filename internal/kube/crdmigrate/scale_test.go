package crdmigrate

import (
	"context"
	"fmt"
	"maps"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestLargeMigrationSurvivesInterruptionAndLosesNoWrite(t *testing.T) {
	const total = 4 * pageSize
	r := newRig(t)
	r.apply(ours, r.widgets(version("v1", sized), version("v2", sized)))
	sizes := map[string]int64{}
	var creations errgroup.Group
	creations.SetLimit(concurrency)
	for i := range total {
		sizes[nameOf(i)] = 0
		through := fmt.Sprint("v", 1+i%2) // All are stored as v1, and half need their managedFields repaired too.
		creations.Go(func() error { return r.tryApply("user", r.widget(through, nameOf(i), "size: 0")) })
	}
	r.Expect(creations.Wait()).To(Succeed())
	desired := r.widgets(version("v2", sized))
	r.begin(desired)

	var progress Progress
	r.Expect(r.advance(desired, &progress, false, 0).RetryAfter).To(Equal(retryAtOnce))
	r.Expect(progress).To(And(HaveField("Stage", StageRewriting), HaveField("Done", int32(writeBatch)),
		HaveField("Total", int32(total))))

	writing, stop := context.WithCancel(t.Context())
	defer stop()
	var writer errgroup.Group
	before := maps.Clone(sizes)
	writer.Go(func() error { return r.churn(writing, sizes, total) })
	for progress.Done < total/2 {
		r.advance(desired, &progress, false, 0)
	}

	// The operator dies in the middle of a batch, and comes back with the progress that it had stored before.
	direct := r.cluster
	cut := r.throughProxy().CutAfter(writeBatch + 5)
	alive, die := context.WithCancel(t.Context())
	defer die()
	go func() {
		select {
		case <-cut:
			die()
		case <-alive.Done():
		}
	}()
	_, _, err := Advance(alive, r.cluster, desired, progress, false, patience)
	r.Expect(err).To(HaveOccurred())
	r.Eventually(cut, patience).Should(BeClosed())
	r.Expect(r.live(desired).Stored).To(ConsistOf("v1", "v2"))
	r.cluster = direct
	r.finish(desired, progress)
	stop()
	r.Expect(writer.Wait()).To(Succeed())

	// With v1 gone, one object still stored in it would fail the list.
	found := map[string]int64{}
	for _, object := range must(r.cluster.List(t.Context(), definitionOf(desired).collection("v2"))) {
		found[manifest.IDOf(object).Name] = manifest.Get[int64](object, "spec", "size")
		r.Expect(owners(object)).To(ConsistOf(`user v2 {"f:spec":{"f:size":{}}}`))
	}
	r.Expect(maps.Equal(sizes, before)).To(BeFalse(), "the writer wrote")
	r.Expect(maps.Equal(found, sizes)).To(BeTrue(), "every write is there")
}

func nameOf(i int) string { return fmt.Sprintf("w%04d", i) }

// churn changes, deletes and creates objects all over the collection until ctx ends, and records it in sizes.
func (r *rig) churn(ctx context.Context, sizes map[string]int64, total int) error {
	for i := 1; ctx.Err() == nil; i++ {
		name := nameOf(i * 37 % (total + 100))
		object := r.widget("v2", name, fmt.Sprint("size: ", i))
		var err error
		if _, exists := sizes[name]; exists && i%5 == 0 {
			delete(sizes, name)
			err = r.resource(object).Delete(r.t.Context(), name, metav1.DeleteOptions{})
		} else {
			sizes[name] = int64(i)
			err = r.tryApply("user", object)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
