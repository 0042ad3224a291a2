package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/test/chartrepo"
)

// archives has each of 20 bundles take one file from an archive of 100 MiB at a URL of its own. None has a checksum,
// so all are downloaded again after a restart.
func (b *bench) archives(ctx context.Context) error {
	const count, target = 20, 600
	ballast := make([]byte, 100<<20)
	_, _ = rand.Read(ballast) // It never fails.
	files := chartrepo.Files{"ballast": string(ballast)}
	for i := range count {
		files[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: taken-%d}}", i)
	}
	archive := files.TarGz()
	var delivered [count]atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
		i, _ := strconv.Atoi(path.Base(r.URL.Path))
		if _, err := w.Write(archive); err == nil {
			delivered[i].Add(1)
		}
	}))
	defer server.Close()
	var bundles []*v1alpha1.PlatformBundle
	for i := range count {
		bundles = append(bundles, bundleFrom(fmt.Sprintf("archive-%d", i), "scale", v1alpha1.Source{
			HTTP: &v1alpha1.HTTPSource{URL: fmt.Sprintf("%s/%d", server.URL, i)}, Path: fmt.Sprintf("%d.yaml", i),
		}))
	}
	return b.withOperator(ctx, func(ctx context.Context, o *operator) error {
		if _, _, err := o.install(ctx, bundles...); err != nil {
			return err
		}
		atMost("MiB at the peak of their creation", o.memory.peak(), target)
		o.stop()
		for i := range delivered {
			delivered[i].Store(0)
		}
		if err := b.startManager(o); err != nil {
			return err
		}
		for i := range delivered {
			if err := o.await(ctx, func() bool { return delivered[i].Load() > 0 }); err != nil {
				return err
			}
		}
		time.Sleep(settling)
		atMost("MiB at the peak after a restart", o.memory.peak(), target)
		return nil
	})
}

func bundleFrom(name, namespace string, source v1alpha1.Source) *v1alpha1.PlatformBundle {
	component := v1alpha1.Component{Name: "main", Namespace: namespace, Source: source}
	return &v1alpha1.PlatformBundle{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{{Name: "main", Components: []v1alpha1.Component{component}}}},
	}
}

// await returns once something holds, unless the manager ends first.
func (o *operator) await(ctx context.Context, holds func() bool) error {
	for !holds() {
		select {
		case <-o.Exited():
			return fmt.Errorf("the manager has ended: %w", o.Wait())
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(sampleEvery):
		}
	}
	return nil
}
