package apiconvert

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// validateCRD runs the API server's own validation, to refuse before any write what the rules could not fix.
func validateCRD(c *conversion) {
	crd, err := internalCRD(c.object)
	if err != nil {
		c.refuse("its spec has a value of the wrong type (%s): correct it", strings.TrimPrefix(err.Error(), "json: "))
		return
	}
	if found := validation.ValidateCustomResourceDefinition(context.Background(), crd); len(found) > 0 {
		c.refuse("it would be invalid (%s): correct it, or rewrite it for v1", summarize(found))
	}
}

// internalCRD returns the CRD as the server would validate it. Of the metadata it takes only what concerns CRDs alone,
// as the rest is not normalised yet.
func internalCRD(object manifest.Fields) (*apiextensions.CustomResourceDefinition, error) {
	data, err := json.Marshal(manifest.Fields{"spec": withoutCABundle(manifest.Map(object, "spec"))})
	if err != nil {
		return nil, err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := kjson.Unmarshal(data, &crd); err != nil {
		return nil, err
	}
	const approval = apiextensionsv1.KubeAPIApprovedAnnotation
	crd.Name = manifest.Text(object, "metadata", "name")
	crd.Annotations = map[string]string{approval: manifest.Text(object, "metadata", "annotations", approval)}
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&crd)
	var internal apiextensions.CustomResourceDefinition
	err = apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(
		&crd, &internal, nil)
	return &internal, err
}

// withoutCABundle hides what is often a placeholder that normalising removes.
func withoutCABundle(spec manifest.Fields) manifest.Fields {
	if manifest.Map(spec, "conversion") != nil {
		spec = runtime.DeepCopyJSON(spec)
		delete(manifest.Map(spec, "conversion", "webhook", "clientConfig"), manifest.CABundle)
	}
	return spec
}

// summarize words the first few errors in a stable order, without their values, which may be whole schemas.
func summarize(found field.ErrorList) string {
	const shown = 3
	var texts []string
	for _, e := range found {
		// The status is derived from the spec, and only repeats its errors.
		if !strings.HasPrefix(e.Field, "status.") {
			texts = append(texts, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", e.Field, e.Type, e.Detail), ": "))
		}
	}
	slices.Sort(texts)
	return fault.Few(slices.Compact(texts), shown, "; ")
}
