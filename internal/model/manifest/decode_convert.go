package manifest

import (
	"encoding/json"
	"math"
	"strconv"
)

// toJSONValue converts a parsed document to what sigs.k8s.io/yaml and then apimachinery's JSON decoder would make of
// it, without writing and reading the JSON in between.
func toJSONValue(raw any, line int) (Parsed, *SyntaxError) {
	var c jsonConverter
	value := c.convert(raw)
	if c.tooDeep {
		c.failure = &SyntaxError{Problem: nestedTooDeeply}
	}
	if c.failure != nil {
		c.failure.Line = line
	}
	return Parsed{Line: line, Value: value, cost: c.text + c.structure}, c.failure
}

type jsonConverter struct {
	text, structure int // bytes of memory
	depth           int
	tooDeep         bool
	failure         *SyntaxError
}

// fail keeps the least of the failures, so that the order of a map does not choose the message.
func (c *jsonConverter) fail(problem, excerpt string) {
	if c.failure == nil || problem+excerpt < c.failure.Problem+c.failure.Excerpt {
		c.failure = &SyntaxError{Problem: problem, Excerpt: excerpt}
	}
}

func (c *jsonConverter) convert(raw any) any {
	if c.depth > maxDepth {
		c.tooDeep = true
		return nil
	}
	c.depth++
	defer func() { c.depth-- }()
	c.structure += valueCost
	switch v := raw.(type) {
	case nil, bool, int64:
	case string:
		c.text += len(v)
	case int:
		return int64(v)
	case uint64:
		return float64(v)
	case float64:
		return c.convertFloat(v)
	case json.Number:
		return c.convertNumber(v)
	case []any:
		for i := range v {
			v[i] = c.convert(v[i])
		}
	case map[string]any:
		c.countMapping(len(v))
		for key := range v {
			c.text += len(key)
			v[key] = c.convert(v[key])
		}
	case map[any]any:
		c.countMapping(len(v))
		return c.convertMapping(v)
	default:
		c.fail("the document has a value that JSON cannot hold; remove its tag", "")
	}
	return raw
}

// countMapping follows Go's maps, which start with room for eight entries.
func (c *jsonConverter) countMapping(entries int) { c.structure += mappingCost * (1 + entries/8) }

func (c *jsonConverter) convertNumber(number json.Number) any {
	if whole, err := number.Int64(); err == nil {
		return whole
	}
	f, _ := number.Float64() // infinite when out of range
	return c.convertFloat(f)
}

func (c *jsonConverter) convertFloat(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		c.fail("the document has a number that is not finite, such as .inf or .nan; quote it", "")
	}
	if whole, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64); err == nil {
		return whole
	}
	return f
}

func (c *jsonConverter) convertMapping(mapping map[any]any) Fields {
	fields := make(Fields, len(mapping))
	for rawKey, value := range mapping {
		key, ok := jsonKey(rawKey)
		value = c.convert(value)
		if !ok {
			c.fail(unusableKey, "")
			continue
		}
		if _, taken := fields[key]; taken {
			c.fail("the document has the same key with and without quotes; remove one of them", key)
		}
		c.text += len(key)
		fields[key] = value
	}
	return fields
}

func jsonKey(raw any) (string, bool) {
	switch key := raw.(type) {
	case string:
		return key, true
	case bool:
		return strconv.FormatBool(key), true
	case int:
		return strconv.Itoa(key), true
	case int64:
		return strconv.FormatInt(key, 10), true
	case float64:
		return strconv.FormatFloat(key, 'g', -1, 32), !math.IsNaN(key) && math.Abs(key) <= math.MaxFloat32
	default:
		return "", false
	}
}
