package main

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// jsonSchema returns a schema of draft 7, the newest that editors agree on.
func (a api) jsonSchema() ([]byte, error) {
	root := forEditors(a.root)
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", a.kind
	root.Required = slices.Concat([]string{"apiVersion", "kind", "metadata"}, root.Required)
	root.Properties["apiVersion"], root.Properties["kind"] = constant(a.apiVersion), constant(a.kind)
	root.Properties["metadata"] = forEditors(metadata(a.maxName()))

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(root)
	return out.Bytes(), err
}

// forEditors returns a copy of a node that refuses unknown fields, and has none of Kubernetes' extensions. CEL rules,
// which an editor cannot check, become part of the description.
func forEditors(p props) props {
	p.Description = oneLine(p.Description)
	if rules := ruleMessages(p); len(rules) > 0 {
		p.Description = strings.TrimSpace(p.Description + "\n\nThe API server also checks: " + strings.Join(rules, "; ") + ".")
	}
	if p.Items != nil {
		p.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(forEditors(*p.Items.Schema))}
		p.UniqueItems = p.XListType != nil && *p.XListType == "set"
	}
	if values := mapValues(p); values != nil {
		p.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(forEditors(*values))}
	}
	if fields := p.Properties; len(fields) > 0 {
		p.Properties = map[string]props{}
		for name, field := range fields {
			p.Properties[name] = forEditors(field)
		}
		p.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: p.XPreserveUnknownFields != nil}
	}
	if p.Type != "string" {
		p.Format = "" // int32 and its like are OpenAPI's own.
	}
	p.XValidations, p.XListType, p.XListMapKeys, p.XMapType, p.XPreserveUnknownFields = nil, nil, nil, nil, nil
	p.XIntOrString = false
	return p
}

func constant(value string) props {
	return props{Type: "string", Enum: []apiextensionsv1.JSON{{Raw: []byte(strconv.Quote(value))}}}
}

// maxName is what the kind's own rule, if it has one, leaves of the length of a name.
func (a api) maxName() int64 {
	if len(a.root.XValidations) > 0 {
		return int64(validation.LabelValueMaxLength)
	}
	return int64(validation.DNS1123SubdomainMaxLength)
}

// metadata describes what a CRD may not. It has the server's fields too, so that the output of kubectl get passes.
func metadata(maxName int64) props {
	text, integer, list := props{Type: "string"}, props{Type: "integer"}, props{Type: "array"}
	textMap := props{Type: "object", AdditionalProperties: &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &text}}
	return props{Type: "object", Required: []string{"name"}, Properties: map[string]props{
		"name": {
			Description: "Name identifies the object in the cluster. It has no namespace.",
			Type:        "string", MaxLength: &maxName, Pattern: `^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`,
		},
		"labels": textMap, "annotations": textMap, "finalizers": list, "ownerReferences": list, "managedFields": list,
		"uid": text, "resourceVersion": text, "generation": integer, "deletionGracePeriodSeconds": integer,
		"creationTimestamp": {}, "deletionTimestamp": {},
	}}
}

func mapValues(p props) *props {
	if p.AdditionalProperties == nil {
		return nil
	}
	return p.AdditionalProperties.Schema
}

func ruleMessages(p props) []string {
	var messages []string
	for _, rule := range p.XValidations {
		if rule.Message == "" {
			rule.Message = rule.Rule
		}
		messages = append(messages, rule.Message)
	}
	return messages
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
