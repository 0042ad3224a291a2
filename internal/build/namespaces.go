package build

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

func checkNamespaces(namespaces []v1alpha1.Namespace) []*fault.Fault {
	var faults []*fault.Fault
	for _, namespace := range namespaces {
		path := field.NewPath("spec", "namespaces").Key(namespace.Name)
		var problems []string
		for _, err := range append(metavalidation.ValidateLabels(namespace.Labels, path.Child("labels")),
			apivalidation.ValidateAnnotations(namespace.Annotations, path.Child("annotations"))...) {
			problems = append(problems, err.Error())
		}
		if len(problems) > 0 {
			faults = append(faults, invalidf("%s: correct it", slices.Min(problems)))
		}
	}
	return faults
}
