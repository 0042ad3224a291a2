package member

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/api/v1alpha1"
)

func TestSpecDigestIgnoresSuspendAndSpelling(t *testing.T) {
	of := func(values string, suspend bool) string {
		component := v1alpha1.Component{Values: &runtime.RawExtension{Raw: []byte(values)}}
		return SpecDigest(&v1alpha1.PlatformBundleSpec{
			Suspend: suspend, Phases: []v1alpha1.Phase{{Components: []v1alpha1.Component{component}}},
		})
	}
	g, plain := NewWithT(t), of(`{"a":1,"b":9007199254740993}`, false)
	g.Expect(of(`{"b": 9007199254740993, "\u0061": 1.0}`, true)).To(Equal(plain))
	g.Expect(of(`{"a":1,"b":9007199254740992}`, false)).NotTo(Equal(plain))
}
