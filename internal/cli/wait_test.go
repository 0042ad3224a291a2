package cli

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
)

func TestAStallOutranksATimeout(t *testing.T) {
	bundleWith := func(name string, stalled metav1.ConditionStatus) view.Bundle {
		bundle := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: name}}
		bundle.Status.Conditions = []metav1.Condition{
			{Type: v1alpha1.ConditionReady, Status: metav1.ConditionFalse}, {Type: v1alpha1.ConditionStalled, Status: stalled},
		}
		return view.Bundle{PlatformBundle: bundle}
	}
	slow, stalled := bundleWith("slow", metav1.ConditionFalse), bundleWith("stalled", metav1.ConditionTrue)
	for want, bundles := range map[int][]view.Bundle{ExitTimeout: {slow}, ExitNo: {slow, stalled}} {
		exit, _ := errors.AsType[*ExitError]((&waitFlags{}).timedOut(t.Context(), nil, view.Scene{Bundles: bundles}, "status"))
		NewWithT(t).Expect(exit).To(HaveField("Status", want))
	}
}
