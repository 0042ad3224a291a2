package apiconvert

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// fitRoot says that the root is an object, as it always was.
func fitRoot(n node) {
	if n.isRoot() {
		fill(n.keywords, "object", "type")
		delete(n.keywords, "nullable")
	}
}

// fitCommonFields gives the fields that every object has the form that v1 demands of them.
func fitCommonFields(n node) {
	if !n.isRoot() {
		return
	}
	for _, name := range []string{"apiVersion", "kind"} {
		n.implyType(name, "string")
	}
	if metadata := n.implyType("metadata", "object"); metadata != nil {
		fitMetadata(n.child(".metadata", metadata))
	}
}

// implyType gives a property that is declared without a type the only one that it can have, and returns it.
func (n node) implyType(name, typeName string) manifest.Fields {
	if _, declared := n.properties()[name]; declared {
		fill(n.properties(), typeName, name, "type")
	}
	return manifest.Map(n.properties(), name)
}

// fitMetadata leaves only the checks of name and generateName, as v1 allows no others.
func fitMetadata(n node) {
	dropUnknownKeywords(n)
	for _, keyword := range sortedKeys(n.keywords) {
		switch keyword {
		case "type", "properties":
		case "description", "title", "example", "externalDocs", preserveUnknown:
			delete(n.keywords, keyword)
		default:
			n.lose(keyword)
		}
	}
	for _, name := range sortedKeys(n.properties()) {
		if name == "name" || name == "generateName" {
			n.implyType(name, "string")
			continue
		}
		delete(n.properties(), name)
		n.conversion.differs("%s no longer checks %s", n.place(), name)
	}
	if len(n.properties()) == 0 {
		delete(n.keywords, "properties")
	}
}

// fitAdditionalProperties removes the keyword where v1 forbids it, and where it is true in a schema that keeps unknown
// fields: that keeps the fields themselves, but prunes every object inside them.
func fitAdditionalProperties(n node) {
	switch value := n.keywords[additional]; {
	case value == nil:
	case value == true:
		if n.keepUnknown {
			delete(n.keywords, additional)
		}
	case n.isRoot() || len(n.properties()) > 0:
		n.lose(additional)
	}
}

func requireItems(n node) {
	if n.typeName() == "array" {
		fill(n.keywords, manifest.Fields{}, "items")
	}
}

// dropUnusableListType makes a list atomic if its items cannot be told apart as v1 demands. Generators used to key
// container ports by a protocol that is neither required nor defaulted.
func dropUnusableListType(n node) {
	items := manifest.Map(n.keywords, "items")
	isOptional := func(key any) bool {
		name, _ := key.(string)
		return !lists(items, "required", name) && manifest.Get[any](items, "properties", name, "default") == nil
	}
	var unusable bool
	switch manifest.Text(n.keywords, listType) {
	case "map":
		unusable = slices.ContainsFunc(manifest.Get[[]any](n.keywords, listMapKeys), isOptional)
	case "set":
		unusable = manifest.Text(items, "type") == "object" && manifest.Text(items, "x-kubernetes-map-type") != "atomic"
	}
	if unusable {
		delete(n.keywords, listType)
		delete(n.keywords, listMapKeys)
		n.conversion.differs("%s drops %s, so the list is applied as a whole and may hold duplicates",
			n.place(), listType)
	}
}

// markPreserved stops pruning at each level that can hold an unknown field, since a marker does not reach into the
// properties that are declared below it. A node without a type stays without one: a guess could refuse stored objects.
func markPreserved(n node) {
	switch {
	case n.is(intOrString), n.path == ".metadata": // v1 refuses the marker on both.
	case n.typeName() == "":
		n.keywords[preserveUnknown] = true
		n.keepNull()
	case n.typeName() == "object" && n.keepUnknown && n.keywords[additional] == nil:
		n.keywords[preserveUnknown] = true
	}
}

// keepNull is for a field without a type. It accepted null, which v1 would prune.
func (n node) keepNull() {
	if n.keepUnknown && !n.isItem {
		n.keywords["nullable"] = true
	}
}
