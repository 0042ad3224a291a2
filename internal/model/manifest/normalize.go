package manifest

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Context is what normalising needs to know beyond the object.
type Context struct {
	// Namespace is for a namespaced object that names none.
	Namespace string
	// Namespaced is the scope of the object's kind.
	Namespaced bool
	// Unresolved means that the kind is unknown. Whatever depends on it is left for a second normalisation.
	Unresolved bool
	// Schema is the schema of a custom resource. It is needed only if HasNulls says so.
	Schema Fields
}

// normalRules are applied in order.
var normalRules = []func(Fields, Context) error{
	dropServerFields, keepEmptyKeys, dropNulls, checkMetadata, setNamespace, foldStringData, dropPlaceholderCAs,
	dropAggregatedRules, settleConversion,
}

// Normalize brings a document into its normal form, in place. Doing so twice changes nothing. An error names the
// field and the remedy.
func Normalize(document Document, context Context) (*Object, error) {
	for _, rule := range normalRules {
		if err := rule(document.Fields, context); err != nil {
			return nil, err
		}
	}
	object, err := NewObject(document.Origin, document.Fields)
	if err != nil {
		return nil, err
	}
	object.Unresolved = context.Unresolved
	return object, nil
}

// dropServerFields removes what generators and exports leave behind, and would never match the live object.
func dropServerFields(object Fields, _ Context) error {
	delete(object, "status")
	metadata := Map(object, "metadata")
	for _, key := range []string{
		"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "generation",
		"managedFields", "resourceVersion", "selfLink", "uid",
	} {
		delete(metadata, key)
	}
	delete(Map(metadata, "annotations"), corev1.LastAppliedConfigAnnotation)
	delete(Map(metadata, "annotations"), v1alpha1.FieldsAnnotation)
	delete(Map(metadata, "annotations"), v1alpha1.PausedAnnotation) // It is for a person to set, and to remove.
	return nil
}

// checkMetadata refuses what Kubernetes' own accessors would lose in silence, and drops empty maps, which an apply
// would write each time.
func checkMetadata(object Fields, _ Context) error {
	metadata := Map(object, "metadata")
	for _, key := range []string{"labels", "annotations"} {
		if err := checkTextMap(metadata[key], ".metadata."+key); err != nil {
			return err
		}
		if len(Map(metadata, key)) == 0 {
			delete(metadata, key)
		}
	}
	for _, key := range []string{"name", "namespace"} {
		text, isText := metadata[key].(string)
		if !isText && metadata[key] != nil {
			return notText(".metadata." + key)
		}
		if text == "." || text == ".." || strings.ContainsAny(text, "/%") {
			return fmt.Errorf(`.metadata.%s may not be "." or "..", nor contain "/" or "%%": rename it`, key)
		}
	}
	return nil
}

func checkTextMap(value any, path string) error {
	entries, isMap := value.(Fields)
	if !isMap && value != nil {
		return fmt.Errorf("%s is not a map: write it as key: value pairs", path)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if _, isText := entries[key].(string); !isText {
			return notText(path + "." + key)
		}
	}
	return nil
}

func notText(path string) error {
	return fmt.Errorf("%s is not a string: put its value in quotes", path)
}

func setNamespace(object Fields, context Context) error {
	metadata := Map(object, "metadata")
	switch {
	case !context.Namespaced && !context.Unresolved:
		delete(metadata, "namespace")
	case Text(metadata, "namespace") == "":
		metadata["namespace"] = context.Namespace
	}
	return nil
}

// foldStringData moves a Secret's stringData into data. The server never returns stringData, so we would own fields
// that do not exist: an edit of the value would go unseen, and a removed key would stay.
func foldStringData(object Fields, _ Context) error {
	if KindOf(object).GroupKind() != Secret {
		return nil
	}
	for _, key := range []string{"stringData", "data"} {
		if err := checkTextMap(object[key], "."+key); err != nil {
			return err
		}
	}
	for key, text := range TextMap(object, "stringData") {
		EnsureMap(object, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(object, "stringData")
	return nil
}

// dropPlaceholderCAs removes caBundles that hold no PEM, such as "Cg==". One keeps a CRD from being established, and
// applying one would erase the CA that a controller has injected.
func dropPlaceholderCAs(object Fields, _ Context) error {
	for _, field := range TrustFields(object) {
		if field.name != CABundle {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(Text(field.parent, CABundle))
		if block, _ := pem.Decode(data); err != nil || block == nil {
			field.Remove()
		}
	}
	return nil
}

// dropAggregatedRules leaves the rules of an aggregated ClusterRole to the controller that overwrites them.
func dropAggregatedRules(object Fields, _ Context) error {
	if KindOf(object).GroupKind() == ClusterRole && Map(object, "aggregationRule") != nil {
		delete(object, "rules")
	}
	return nil
}
