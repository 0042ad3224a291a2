package random

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Punctuation is every printable ASCII character that is no letter or digit.
const Punctuation = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

const base64Symbols = "+/="

// generators make a random string, and come with its symbols.
var generators = map[string]string{
	"randAlphaNum": "", "randAlpha": "", "randNumeric": "", "randAscii": Punctuation, "randBytes": base64Symbols,
	"uuidv4": "-",
}

// The functions that make a string of their last argument.
var (
	edits = []string{
		"trunc", "substr", "replace", "nospace", "title", "trim", "trimAll", "trimPrefix", "trimSuffix", "b32enc",
		"quote", "squote", "toString",
	}
	hashes = []string{"sha1sum", "sha256sum", "sha512sum", "adler32sum"}
)

// replace puts the recorder's functions in a table of Sprig's.
func (r *recorder) replace(table map[string]any) {
	for name, symbols := range generators {
		table[name] = r.after(name, table[name], func(call Call, _, result string) string {
			return r.add(Value{Call: call, Kind: Text, Text: result, Symbols: symbols})
		})
	}
	for _, name := range edits {
		table[name] = r.after(name, table[name], r.edited)
	}
	for _, name := range hashes {
		table[name] = r.after(name, table[name], r.digested)
	}
	table["b64enc"] = r.after("b64enc", table["b64enc"], r.encoded)
	table["shuffle"] = r.after("shuffle", table["shuffle"], func(call Call, input, result string) string {
		symbols := r.symbols(result, nil)
		return r.add(Value{Call: call, Kind: Text, Text: result, Symbols: symbols, From: r.within(input)})
	})
	table["upper"], table["lower"] = r.recased("upper", strings.ToUpper), r.recased("lower", strings.ToLower)
	// These two take the place of the template language's own.
	table["print"] = func(args ...any) string { return r.joined(r.next("print"), args, fmt.Sprint(args...)) }
	table["printf"] = func(format string, args ...any) string {
		return r.joined(r.next("printf"), args, fmt.Sprintf(format, args...))
	}
	table["randInt"] = r.randInt(table["randInt"].(func(int, int) int))
	table["now"], table["keys"], table["values"] = r.clock, sortedKeys, valuesByKey
	r.replaceCrypto(table)
}

// after wraps a function whose first result is a string, and keeps its signature. see gets the last argument, if that
// is a string, and returns what the template gets.
func (r *recorder) after(name string, function any, see func(call Call, input, result string) string) any {
	original := reflect.ValueOf(function)
	invoke := original.Call
	if original.Type().IsVariadic() {
		invoke = original.CallSlice
	}
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		results := invoke(args)
		results[0] = reflect.ValueOf(see(r.next(name), lastText(args), results[0].String()))
		return results
	}).Interface()
}

func lastText(args []reflect.Value) string {
	if len(args) == 0 {
		return ""
	}
	last := args[len(args)-1].Interface()
	if list, variadic := last.([]any); variadic && len(list) == 1 {
		last = list[0]
	}
	text, _ := last.(string)
	return text
}

func (r *recorder) edited(call Call, input, result string) string {
	if !r.pure(input) || result == input && r.given[call].Text == "" {
		return result
	}
	from := r.within(input)
	return r.add(Value{Call: call, Kind: Text, Text: result, Symbols: r.symbols(result, from), From: from})
}

func (r *recorder) encoded(call Call, input, result string) string {
	value := Value{Call: call, Kind: Mixed, Text: result, Symbols: base64Symbols, From: r.within(input)}
	if len(value.From) == 0 {
		return result
	}
	if r.pure(input) {
		value.Kind = Text
	}
	return r.add(value)
}

func (r *recorder) digested(call Call, input, result string) string {
	from := r.within(input)
	if len(from) == 0 {
		return result
	}
	r.hashed = append(r.hashed, input)
	return r.add(Value{Call: call, Kind: Text, Text: result, From: from})
}

// recased follows each value by itself, since the text around it may come from the user's values.
func (r *recorder) recased(name string, recase func(string) string) func(string) string {
	return func(input string) string {
		call, result := r.next(name), recase(input)
		for _, index := range r.within(input) {
			if parent := r.log.Values[index]; r.pure(parent.Text) {
				piece := recase(parent.Text)
				value := Value{Call: call, Kind: Text, Text: piece, Symbols: parent.Symbols, From: []int{index}}
				result = strings.ReplaceAll(result, piece, r.add(value))
				call.Part++
			}
		}
		return result
	}
}

func (r *recorder) joined(call Call, args []any, result string) string {
	var from []int
	for _, arg := range args {
		text, isText := arg.(string)
		switch {
		case r.pure(text):
			from = append(from, r.byText[text])
		case !isText || text != "":
			return result
		}
	}
	if len(from) < 2 {
		return result
	}
	return r.add(Value{Call: call, Kind: Joined, Text: result, Symbols: r.symbols(result, from), From: from})
}

func (r *recorder) randInt(original func(int, int) int) func(int, int) int {
	return func(low, high int) int {
		number := original(low, high)
		given, err := strconv.Atoi(r.add(Value{Call: r.next("randInt"), Kind: Text, Text: strconv.Itoa(number)}))
		if err != nil {
			return number
		}
		return given
	}
}

func (r *recorder) clock() time.Time {
	r.log.UsedClock = true
	if r.now.IsZero() {
		return time.Now()
	}
	return r.now.Local()
}

// sortedKeys and valuesByKey pick one of the orders that Sprig leaves to chance, so that a loop makes the same calls in
// each render.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
