package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Decode reads the objects in a YAML or JSON file, in their order and with the meaning that Kubernetes gives them.
// Lists are flattened. Its errors name the file and the line, and quote no value, since the file may hold Secrets.
func Decode(file string, data []byte) ([]Document, error) {
	return Decoder{}.Decode(file, data)
}

// Decoder is Decode with options.
type Decoder struct {
	// TemplateOutput splits documents as Helm does, which charts rely on: it forgives the white space that template
	// actions leave, or eat, around a separator.
	TemplateOutput bool
	// Skip, if set, sees each object in order before it is checked for an identity, and may have it left out.
	Skip func(Document) bool
	// Usage, if set, is added to, so that the limits hold for several files together.
	Usage *Usage
}

// Decode reads the objects in a file.
func (d Decoder) Decode(file string, data []byte) ([]Document, error) {
	return d.DecodeAt(Origin{File: file, Line: 1}, data)
}

// DecodeAt reads the objects in a part of a file.
func (d Decoder) DecodeAt(start Origin, data []byte) ([]Document, error) {
	at := func(line int) Origin { return Origin{File: start.File, Line: start.Line + line - 1} }
	var documents []Document
	syntax := parseFile(data, d.TemplateOutput, cmp.Or(d.Usage, &Usage{}), func(_ section, p Parsed) *SyntaxError {
		var err error
		if documents, err = d.appendObjects(documents, at(p.Line), p.Value); err != nil {
			return &SyntaxError{Line: p.Line, Problem: err.Error()}
		}
		return nil
	})
	if syntax != nil {
		return nil, d.invalid(at(syntax.Line), syntax.Problem)
	}
	return documents, nil
}

func (d Decoder) invalid(origin Origin, problem string) error {
	if d.TemplateOutput {
		return fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%s of the template's output: %s", origin, problem)
	}
	return fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%s: %s", origin, problem)
}

// appendObjects appends the objects that value stands for: none if it is empty, its items if it is a List.
func (d Decoder) appendObjects(documents []Document, origin Origin, value any) ([]Document, error) {
	fields, isMapping := value.(Fields)
	switch {
	case value == nil, isMapping && len(fields) == 0:
		return documents, nil
	case !isMapping:
		return nil, fmt.Errorf("found %s where an object belongs; write a mapping with apiVersion, kind and metadata",
			describeValue(value))
	case isListDocument(fields):
		return d.appendItems(documents, origin, fields)
	}
	document := Document{Origin: origin, Fields: fields}
	if d.Skip != nil && d.Skip(document) {
		return documents, nil
	}
	if err := requireIdentity(fields); err != nil {
		return nil, err
	}
	return append(documents, document), nil
}

func (d Decoder) appendItems(documents []Document, origin Origin, list Fields) ([]Document, error) {
	items, ok := list["items"].([]any)
	if !ok && list["items"] != nil {
		return nil, fmt.Errorf("the List's items are %s; write a list of objects", describeValue(list["items"]))
	}
	for i, item := range items {
		inheritListType(item, list)
		var err error
		if documents, err = d.appendObjects(documents, origin, item); err != nil {
			return nil, fmt.Errorf("item %d of the List: %w", i+1, err)
		}
	}
	return documents, nil
}

// isListDocument tells a list of objects from a custom resource whose kind happens to end in List, which has a name.
func isListDocument(fields Fields) bool {
	kind, _ := fields["kind"].(string)
	metadata, _ := fields["metadata"].(Fields)
	_, hasItems := fields["items"]
	return hasItems && (kind == "List" || strings.HasSuffix(kind, "List") && metadata["name"] == nil)
}

// inheritListType gives an item of a typed list, such as a ConfigMapList, the type that the API server leaves out.
func inheritListType(item any, list Fields) {
	fields, _ := item.(Fields)
	listKind, _ := list["kind"].(string)
	if len(fields) > 0 && listKind != "List" && fields["kind"] == nil && fields["apiVersion"] == nil {
		fields["kind"], fields["apiVersion"] = strings.TrimSuffix(listKind, "List"), list["apiVersion"]
	}
}

func requireIdentity(fields Fields) error {
	for _, key := range []string{"apiVersion", "kind"} {
		if err := requireString(key, fields[key]); err != nil {
			return err
		}
	}
	metadata, ok := fields["metadata"].(Fields)
	if !ok && fields["metadata"] != nil {
		return fmt.Errorf("metadata is %s; write a mapping with a name", describeValue(fields["metadata"]))
	}
	err := requireString("metadata.name", metadata["name"])
	if err != nil && metadata["generateName"] != nil {
		return errors.New("an object with metadata.generateName could not be found again; " +
			"give it a metadata.name instead")
	}
	return err
}

func requireString(path string, value any) error {
	if value == nil || value == "" {
		return fmt.Errorf("the object has no %s; add one", path)
	}
	if _, ok := value.(string); !ok {
		return fmt.Errorf("%s is %s; write it as a string, in quotes", path, describeValue(value))
	}
	return nil
}

func describeValue(value any) string {
	switch value.(type) {
	case Fields:
		return "a mapping"
	case []any:
		return "a list"
	case string:
		return "text"
	case bool:
		return "a boolean"
	default:
		return "a number"
	}
}

// DecodeBounded reads a file whose documents may have any shape, and leaves out the empty ones. It is for use outside
// a worker, and refuses a file whose aliases, in all its documents together, add more than MaxAliasWeight.
func DecodeBounded(data []byte) ([]Parsed, *SyntaxError) {
	text, syntax := plainText(data)
	if syntax != nil {
		return nil, syntax
	}
	room := MaxAliasWeight
	for s := range splitSections(text, false) {
		room -= AliasWeight(s.text, room)
		if room < 0 {
			problem := fmt.Sprintf("the file's aliases add more than %d MiB; write the values out", MaxAliasWeight>>20)
			return nil, &SyntaxError{Line: s.line, Problem: problem}
		}
	}
	var documents []Parsed
	syntax = parseFile(data, false, &Usage{}, func(_ section, p Parsed) *SyntaxError {
		if p.Value != nil {
			documents = append(documents, p)
		}
		return nil
	})
	if syntax != nil {
		return nil, syntax
	}
	return documents, nil
}

// DecodeMappings is DecodeBounded for a file whose documents are mappings, as files of chart values are.
func DecodeMappings(data []byte) ([]Fields, *SyntaxError) {
	documents, syntax := DecodeBounded(data)
	var mappings []Fields
	for _, p := range documents {
		fields, ok := p.Value.(Fields)
		if !ok {
			problem := fmt.Sprintf("found %s where a mapping belongs; write keys and values", describeValue(p.Value))
			return nil, &SyntaxError{Line: p.Line, Problem: problem}
		}
		mappings = append(mappings, fields)
	}
	return mappings, syntax
}
