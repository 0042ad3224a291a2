package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"runtime"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v2"
)

// Parsed is one document of a file.
type Parsed struct {
	// Line is where its content starts.
	Line int
	// Value is a JSON value, with whole numbers as int64.
	Value any

	cost   int // in bytes of memory
	isJSON bool
}

// parseFile visits the documents of a file in order, and counts them in usage. It parses a few at a time, so that the
// first error or the first limit ends it, however much follows.
func parseFile(data []byte, templateOutput bool, usage *Usage, visit func(section, Parsed) *SyntaxError) *SyntaxError {
	const batchSections, batchBytes = 256, 1 << 20
	text, syntax := plainText(data)
	if syntax != nil {
		return syntax
	}
	if syntax := refuseTooMany(text, templateOutput, usage); syntax != nil {
		return syntax
	}
	var batch []section
	size := 0
	for s := range splitSections(text, templateOutput) {
		if templateOutput {
			s = s.trimEnd()
		}
		batch, size = append(batch, s), size+len(s.text)
		if len(batch) == batchSections || size >= batchBytes {
			if syntax := visitBatch(batch, size, usage, visit); syntax != nil {
				return syntax
			}
			batch, size = batch[:0], 0
		}
	}
	return visitBatch(batch, size, usage, visit)
}

// refuseTooMany spares the parsing of a file whose separators alone show that it has too many documents.
func refuseTooMany(text []byte, templateOutput bool, usage *Usage) *SyntaxError {
	if len(text) <= MaxObjects-usage.Objects {
		return nil
	}
	least := *usage
	for s := range splitSections(text, templateOutput) {
		least.Objects++
		if least.Objects > MaxObjects {
			*usage = least
			return &SyntaxError{Line: s.line, Problem: usage.Excess()}
		}
	}
	return nil
}

func visitBatch(batch []section, size int, usage *Usage, visit func(section, Parsed) *SyntaxError) *SyntaxError {
	values, failures := parseBatch(batch, size, MaxDecodedBytes-usage.Bytes)
	for i, s := range batch {
		if failures[i] != nil {
			return failures[i]
		}
		for _, p := range values[i] {
			usage.add(p)
			if usage.Excess() != "" {
				return &SyntaxError{Line: p.Line, Problem: usage.Excess()}
			}
			if syntax := visit(s, p); syntax != nil {
				return syntax
			}
		}
	}
	return nil
}

// parseBatch parses sections, concurrently if they are large. Once they take more than room it leaves the rest.
func parseBatch(batch []section, size, room int) ([][]Parsed, []*SyntaxError) {
	const bytesPerParser = 64 << 10
	values, failures := make([][]Parsed, len(batch)), make([]*SyntaxError, len(batch))
	var taken, cost atomic.Int64
	parse := func() {
		for cost.Load() <= int64(max(room, 0)) {
			i := int(taken.Add(1)) - 1
			if i >= len(batch) {
				return
			}
			values[i], failures[i] = batch[i].parse()
			for _, p := range values[i] {
				cost.Add(int64(p.cost))
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, size/bytesPerParser) {
		helpers.Go(parse)
	}
	parse()
	helpers.Wait()
	return values, failures
}

var jsonObjectStart = regexp.MustCompile(`^\s*\{\s*["}]`)

// parse prefers JSON where the text looks like it: YAML 1.1 knows neither surrogate pairs nor a stream of objects.
// apimachinery's decoder, which also tries both, takes 1.7 times as long and drops all but the first object of a
// stream that follows a marker.
func (s section) parse() ([]Parsed, *SyntaxError) {
	if len(s.text) > MaxDocumentBytes {
		return nil, &SyntaxError{Line: s.line, Problem: documentTooLarge}
	}
	if !jsonObjectStart.Match(s.text) {
		return s.parseYAML()
	}
	values, notJSON := s.parseJSON()
	if notJSON == nil {
		return values, nil
	}
	if values, notYAML := s.parseYAML(); notYAML == nil {
		return values, nil
	}
	return nil, notJSON
}

// parseYAML reads to the end of the section. Unmarshal would stop after one node, and ignore whatever follows it.
func (s section) parseYAML() ([]Parsed, *SyntaxError) {
	// Aliases are weighed first: the library takes memory for each alias of a binary scalar, and time for any long one.
	const expansion, slack = 100, 64 << 10
	limit := int(min(int64(len(s.text))*expansion+slack, MaxDecodedBytes))
	if AliasWeight(s.text, limit) > limit {
		return nil, &SyntaxError{Line: s.line, Problem: excessiveAliases}
	}
	var values []Parsed
	decoder := yaml.NewDecoder(bytes.NewReader(s.text))
	for usage := (Usage{}); usage.Excess() == ""; {
		var raw any
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, s.explainYAML(err)
		}
		value, syntax := toJSONValue(raw, s.line)
		if syntax != nil {
			return nil, syntax
		}
		usage.add(value)
		values = append(values, value)
	}
	return values, nil
}

// parseJSON stops, as parseYAML does, after the value that passes a limit, which its caller then reports.
func (s section) parseJSON() ([]Parsed, *SyntaxError) {
	var values []Parsed
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	decoder.UseNumber()
	for rest, usage := s, (Usage{}); usage.Excess() == ""; {
		unread := bytes.TrimLeft(s.text[decoder.InputOffset():], " \t\n")
		if len(unread) == 0 {
			break
		}
		rest = section{line: rest.lineAt(len(rest.text) - len(unread)), text: unread}
		var raw any
		if err := decoder.Decode(&raw); err != nil {
			return nil, rest.explainJSON()
		}
		value, syntax := toJSONValue(raw, rest.line)
		if syntax != nil {
			return nil, syntax
		}
		value.isJSON = true
		usage.add(value)
		values = append(values, value)
	}
	return values, nil
}
