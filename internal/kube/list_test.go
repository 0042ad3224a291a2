package kube_test

import (
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
)

func TestOnlyAServedCollectionProvesAnything(t *testing.T) {
	g := NewWithT(t)
	plane, err := controlplane.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(plane.Stop()).To(Succeed()) })
	c, err := kube.New(t.Context(), plane.Config, func(string) {})
	g.Expect(err).NotTo(HaveOccurred())

	unserved := kube.Ref{Resource: schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"}}
	g.Expect(c.List(t.Context(), unserved)).To(BeEmpty())
	g.Expect(c.ListServed(t.Context(), unserved)).Error().To(Satisfy(apierrors.IsNotFound))

	selected := kube.Ref{Resource: watch.Namespaces.Resource, Selector: "kubernetes.io/metadata.name=kube-system"}
	g.Eventually(c.ListServed, "1m").WithArguments(t.Context(), selected).Should(HaveExactElements(
		WithTransform(manifest.IDOf, Equal(manifest.NewID(manifest.Namespace, "", "kube-system")))))
}
