package manifest

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/jsonpath"
)

// Definition is the kind that a CRD defines.
type Definition struct {
	Kind       schema.GroupKind
	Plural     string
	Namespaced bool
	// Served lists the served versions, the stored one first.
	Served []string
	// Versions lists them all, and Stored those in which a live CRD may have objects.
	Versions, Stored []string
	// Shapes outlines the schema of each version.
	Shapes map[string]Shape
	// ReportReady lists the versions whose objects, by a printer column, are promised a Ready condition.
	ReportReady []string
}

// DefinitionOf reads a CRD.
func DefinitionOf(crd Fields) *Definition {
	definition := &Definition{
		Kind:       schema.GroupKind{Group: Text(crd, "spec", "group"), Kind: Text(crd, "spec", "names", "kind")},
		Plural:     Text(crd, "spec", "names", "plural"),
		Namespaced: Text(crd, "spec", "scope") != "Cluster",
		Stored:     StoredVersions(crd),
		Shapes:     map[string]Shape{},
	}
	for _, version := range Maps(crd, "spec", "versions") {
		definition.Versions = append(definition.Versions, Text(version, "name"))
		if printsReady(version) {
			definition.ReportReady = append(definition.ReportReady, Text(version, "name"))
		}
		definition.Shapes[Text(version, "name")] = shapeOf(Map(version, "schema", "openAPIV3Schema"))
		switch name := Text(version, "name"); {
		case !Get[bool](version, "served"):
		case Get[bool](version, "storage"):
			definition.Served = append([]string{name}, definition.Served...)
		default:
			definition.Served = append(definition.Served, name)
		}
	}
	return definition
}

// StoredVersions lists those in which a live CRD may have objects.
func StoredVersions(crd Fields) (versions []string) {
	for _, stored := range Get[[]any](crd, "status", "storedVersions") {
		versions = append(versions, fmt.Sprint(stored))
	}
	return versions
}

// StoredBeside lists the versions other than the given one in which objects may be stored.
func (d *Definition) StoredBeside(version string) []string {
	return slices.DeleteFunc(slices.Clone(d.Stored), func(stored string) bool { return stored == version })
}

// DroppedBy lists the versions that next no longer has.
func (d *Definition) DroppedBy(next *Definition) []string {
	kept := func(version string) bool { return slices.Contains(next.Versions, version) }
	return slices.DeleteFunc(slices.Clone(d.Versions), kept)
}

// SchemasOf returns the OpenAPI schema of each version of a CRD.
func SchemasOf(crd Fields) map[string]Fields {
	schemas := map[string]Fields{}
	for _, version := range Maps(crd, "spec", "versions") {
		schemas[Text(version, "name")] = Map(version, "schema", "openAPIV3Schema")
	}
	return schemas
}

// APIs lists the served versions as charts ask for them: as group/version, and as group/version/Kind.
func (d *Definition) APIs() (apis []string) {
	for _, version := range d.Served {
		groupVersion := d.Kind.Group + "/" + version
		apis = append(apis, groupVersion, groupVersion+"/"+d.Kind.Kind)
	}
	return apis
}

// HasAPI reports whether apis has the wanted one. A group with a trailing slash stands for any of its versions.
func HasAPI(apis []string, wanted string) bool {
	if !strings.HasSuffix(wanted, "/") {
		return slices.Contains(apis, wanted)
	}
	return slices.ContainsFunc(apis, func(api string) bool { return strings.HasPrefix(api, wanted) })
}

// GroupOfAPI returns the group of an API that a chart asks for.
func GroupOfAPI(api string) string {
	group, _, _ := strings.Cut(api, "/")
	return group
}

// printsReady reports whether a CRD's version has a printer column for the Ready condition. A JSONPath has many
// spellings, so it is tried as the API server would: it must find that condition, and no other in its place.
func printsReady(version Fields) bool {
	return slices.ContainsFunc(Maps(version, "additionalPrinterColumns"), func(column Fields) bool {
		path := Text(column, "jsonPath")
		return strings.Contains(path, "Ready") && findsCondition(path, "Ready") && !findsCondition(path, "Other")
	})
}

func findsCondition(path, conditionType string) bool {
	query := jsonpath.New("column").AllowMissingKeys(true)
	if query.Parse("{"+path+"}") != nil {
		return false
	}
	condition := Fields{"type": conditionType, "status": "True", "reason": "Reason", "message": "message"}
	results, err := query.FindResults(Fields{"status": Fields{"conditions": []any{condition}}})
	return err == nil && len(results) > 0 && len(results[0]) > 0
}
