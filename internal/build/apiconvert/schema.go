package apiconvert

import (
	"cmp"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	intOrString     = "x-kubernetes-int-or-string"
	listType        = "x-kubernetes-list-type"
	listMapKeys     = "x-kubernetes-list-map-keys"
	additional      = "additionalProperties"
)

// node is one level of a CRD's schema.
type node struct {
	conversion *conversion
	// schema names the whole schema in messages.
	schema string
	// keepUnknown means that the old CRD pruned nothing.
	keepUnknown bool
	// path leads to the values that the node describes. It is empty at the root.
	path     string
	isItem   bool
	keywords manifest.Fields
}

// schemaRules are applied in order to each node, before its children. Together they make a schema structural. It then
// accepts whatever it accepted before, and each check that it loses is reported.
var schemaRules = []func(node){
	dropUnknownKeywords, dropUnsupportedKeywords, fitRoot, fitJunctors, fitCommonFields,
	fitAdditionalProperties, requireItems, dropUnusableListType, markPreserved,
}

func repairSchema(n node) {
	for _, apply := range schemaRules {
		apply(n)
	}
	properties := n.properties()
	for _, name := range sortedKeys(properties) {
		if properties[name] == nil {
			properties[name] = manifest.Fields{}
		}
		n.descend("."+name, manifest.Map(properties, name))
	}
	n.descend(".*", manifest.Map(n.keywords, additional))
	n.descend("[]", manifest.Map(n.keywords, "items"))
}

func (n node) descend(step string, keywords manifest.Fields) {
	if keywords != nil {
		repairSchema(n.child(step, keywords))
	}
}

func (n node) child(step string, keywords manifest.Fields) node {
	n.path, n.isItem, n.keywords = n.path+step, step == "[]", keywords
	return n
}

func (n node) isRoot() bool                { return n.path == "" }
func (n node) properties() manifest.Fields { return manifest.Map(n.keywords, "properties") }
func (n node) typeName() string            { return manifest.Text(n.keywords, "type") }
func (n node) is(marker string) bool       { return manifest.Get[bool](n.keywords, marker) }

// place names the node in messages.
func (n node) place() string { return n.schema + " at " + cmp.Or(n.path, "its root") }

// lose removes a check, and reports it.
func (n node) lose(keyword string) {
	delete(n.keywords, keyword)
	n.conversion.differs("%s no longer checks %s", n.place(), keyword)
}
