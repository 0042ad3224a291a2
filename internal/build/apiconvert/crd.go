package apiconvert

import (
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// The rules for CRDs work on the fields as written. A trip through the library's types would lose unknown fields
// without a word, and add defaults and a status.

const openAPISchema = "openAPIV3Schema"

// keepScopeDefault writes out the old default, as v1 has none.
func keepScopeDefault(c *conversion) { fill(c.spec(), "Namespaced", "scope") }

// listVersions replaces spec.version, the short form of a list of one.
func listVersions(c *conversion) {
	name := take(c.spec(), "version")
	if unset(name) {
		return
	}
	filled := fill(c.spec(), []any{manifest.Fields{"name": name, "served": true, "storage": true}}, "versions")
	named := func(version manifest.Fields) bool { return name == manifest.Text(version, "name") }
	if !filled && !slices.ContainsFunc(manifest.Maps(c.spec(), "versions"), named) {
		c.refuse("spec.version is not one of spec.versions: remove it, or add it to the list")
	}
}

// makeSchemasStructural also replaces spec.preserveUnknownFields, true by default, with markers in the schemas.
func makeSchemasStructural(c *conversion) {
	setting := take(c.spec(), "preserveUnknownFields")
	if _, isBool := setting.(bool); !isBool && setting != nil {
		c.refuse("spec.preserveUnknownFields is not a boolean: write true or false, without quotes")
	}
	repair := func(holder manifest.Fields, place, name string) {
		for _, key := range sortedKeys(holder) {
			if key != openAPISchema {
				c.dropIgnored(holder, place, key)
			}
		}
		if root := manifest.Map(holder, openAPISchema); root != nil {
			repairSchema(node{conversion: c, schema: name, keepUnknown: setting != false, keywords: root})
		}
	}
	repair(manifest.Map(c.spec(), "validation"), "spec.validation", "the schema")
	for _, version := range manifest.Maps(c.spec(), "versions") {
		name := manifest.Text(version, "name")
		repair(manifest.Map(version, "schema"), "spec.versions["+name+"].schema", "the "+name+" schema")
	}
}

// sharedSettings could be given once for all versions. In v1 each version has its own.
var sharedSettings = []struct{ shared, own string }{
	{"validation", "schema"},
	{"subresources", "subresources"},
	{"additionalPrinterColumns", "additionalPrinterColumns"},
	{"selectableFields", "selectableFields"},
}

func spreadOverVersions(c *conversion) {
	for _, setting := range sharedSettings {
		value := take(c.spec(), setting.shared)
		if unset(value) {
			continue
		}
		for i, version := range entries(c.spec(), "versions") {
			if !fill(version, runtime.DeepCopyJSONValue(value), setting.own) {
				c.refuse("it has both spec.%s and spec.versions[%d].%s: remove one of them",
					setting.shared, i, setting.own)
			}
		}
	}
}

func renameColumnPaths(c *conversion) {
	for _, version := range manifest.Maps(c.spec(), "versions") {
		for _, column := range manifest.Maps(version, "additionalPrinterColumns") {
			move(column, "JSONPath", "jsonPath")
		}
	}
}

// requireSchemas gives a version without a schema one that accepts and keeps everything.
func requireSchemas(c *conversion) {
	for _, version := range manifest.Maps(c.spec(), "versions") {
		fill(version, manifest.Fields{"type": "object", preserveUnknown: true}, "schema", openAPISchema)
	}
}

func nestConversionWebhook(c *conversion) {
	const reviewVersions = "conversionReviewVersions"
	settings := manifest.Map(c.spec(), "conversion")
	move(settings, "webhookClientConfig", "webhook", "clientConfig")
	if unset(settings[reviewVersions]) {
		delete(settings, reviewVersions)
	}
	move(settings, reviewVersions, "webhook", reviewVersions)
	if manifest.Text(settings, "strategy") == string(apiextensionsv1.WebhookConverter) {
		fill(settings, []any{"v1beta1"}, "webhook", reviewVersions)
	}
}

// markUnapproved adds the annotation that v1 demands of a CRD in one of the Kubernetes project's own groups.
func markUnapproved(c *conversion) {
	const key = apiextensionsv1.KubeAPIApprovedAnnotation
	state, _ := apihelpers.GetAPIApprovalState(manifest.TextMap(c.object, "metadata", "annotations"))
	if !apihelpers.IsProtectedCommunityGroup(manifest.Text(c.spec(), "group")) ||
		state == apihelpers.APIApproved || state == apihelpers.APIApprovalBypassed {
		return
	}
	delete(manifest.Map(c.object, "metadata", "annotations"), key)
	fill(c.object, "unapproved, converted from v1beta1", "metadata", "annotations", key)
	c.differs("the annotation %s is set to unapproved, as its group requires one", key)
}
