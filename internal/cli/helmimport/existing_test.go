package helmimport

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestRequestsStayOutOfTheFile(t *testing.T) {
	live := &v1alpha1.PlatformBundle{}
	live.Annotations = map[string]string{
		v1alpha1.ReconcileAnnotation: "1", v1alpha1.RollbackAnnotation: "1", v1alpha1.RotateCAAnnotation: "1",
		v1alpha1.ApproveAnnotation: "1", v1alpha1.RegenerateAnnotation: "shop/db@1", "team": "shop",
	}
	NewWithT(t).Expect(startFrom("shop", live).Annotations).To(Equal(map[string]string{"team": "shop"}))
}
