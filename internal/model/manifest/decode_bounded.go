package manifest

import "fmt"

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
