package offline

import (
	"encoding/json"
	"sync"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/platformbundle/operator/api/v1alpha1"
	definitions "github.com/platformbundle/operator/config/crd"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

var bundles, fleets = validatorOf(definitions.PlatformBundle), validatorOf(definitions.PlatformFleet)

func validatorOf(definition []byte) func() *crd.Validator {
	return sync.OnceValue(func() *crd.Validator {
		documents, err := manifest.Decode("the CRD", definition)
		if err != nil {
			panic(err) // It is generated, and part of the program.
		}
		return crd.NewValidator(documents[0].Fields)
	})
}

// Admit does to a PlatformBundle what the API server would. It returns the bundle with its defaults, and all that the
// CRD holds against it, each as "path: why". Beside findings the bundle is good only for finding more, and is nil if
// not even for that.
func Admit(object manifest.Fields) (bundle *v1alpha1.PlatformBundle, findings []string) {
	bundle, findings = admit[v1alpha1.PlatformBundle](bundles(), object)
	if bundle == nil || len(bundle.Spec.Phases) == 0 || len(bundle.Spec.Phases[0].Components) == 0 {
		return nil, findings
	}
	return bundle, findings
}

// AdmitFleet is Admit for a PlatformFleet.
func AdmitFleet(object manifest.Fields) (*v1alpha1.PlatformFleet, []string) {
	return admit[v1alpha1.PlatformFleet](fleets(), object)
}

func admit[T v1alpha1.PlatformBundle | v1alpha1.PlatformFleet](
	validator *crd.Validator, object manifest.Fields,
) (admitted *T, findings []string) {
	findings = validator.Validate(object)
	stored := validator.Stored(object)
	delete(stored, "status")
	delete(manifest.Map(stored, "metadata"), "namespace")
	data, _ := json.Marshal(stored) // It was decoded from JSON.
	if err := kjson.Unmarshal(data, &admitted); err != nil {
		if len(findings) == 0 {
			findings = []string{"spec: " + err.Error()}
		}
		return nil, findings
	}
	return admitted, findings
}
