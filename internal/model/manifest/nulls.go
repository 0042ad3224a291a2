package manifest

// HasNulls reports whether any field of an object, its metadata and status aside, is null.
func HasNulls(object Fields) bool {
	for key, value := range object {
		if key != "metadata" && key != "status" && HasLeaf(value, func(leaf any) bool { return leaf == nil }) {
			return true
		}
	}
	return false
}

// dropNulls removes the null fields that empty template values leave. An apply would store them as zero values (a
// CPU limit of 0) or refuse them. A null stays where a custom resource's schema gives it a meaning.
func dropNulls(object Fields, context Context) error {
	dropNullsIn(object["metadata"], nil)
	switch {
	case context.Unresolved:
	case KindOf(object).GroupKind() == CRD:
		dropNullsOutsideSchemas(object)
	default:
		dropNullsIn(object, context.Schema)
	}
	return nil
}

// dropNullsOutsideSchemas spares a CRD's versions, where a null may be part of a default.
func dropNullsOutsideSchemas(crd Fields) {
	spec := Map(crd, "spec")
	if versions := spec["versions"]; versions != nil {
		delete(spec, "versions")
		defer func() { spec["versions"] = versions }()
	}
	dropNullsIn(crd, nil)
}

func dropNullsIn(value any, schema Fields) {
	preserves := Get[bool](schema, "x-kubernetes-preserve-unknown-fields")
	switch value := value.(type) {
	case []any:
		if items := Map(schema, "items"); items != nil || !preserves {
			for _, item := range value {
				dropNullsIn(item, items)
			}
		}
	case Fields:
		for key, child := range value {
			childSchema := Map(schema, "properties", key)
			if childSchema == nil {
				childSchema = Map(schema, "additionalProperties")
			}
			switch {
			case childSchema == nil && preserves:
			case child != nil:
				dropNullsIn(child, childSchema)
			case !Get[bool](childSchema, "nullable"):
				delete(value, key)
			}
		}
	}
}
