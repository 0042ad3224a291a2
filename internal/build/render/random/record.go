package random

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	_ "unsafe" // For go:linkname.

	_ "github.com/Masterminds/sprig/v3" // It fills functions.
)

// functions is the table from which Helm's engine copies its template functions at each render. Helm 3 has no way to
// override one, and rewriting a chart's templates would miss the text that it gives to tpl.
//
//go:linkname functions github.com/Masterminds/sprig/v3.genericMap
var functions map[string]any

// recording guards functions.
var recording sync.Mutex

// The limits of a Log.
const (
	maxValues = 8192
	maxBytes  = 1 << 20
)

// ErrTooMany is the error of a render that passes the limits of a Log.
var ErrTooMany = fmt.Errorf("the chart generates more than the limit of %d random values or %d MiB of them",
	maxValues, maxBytes>>20)

// shortestSought is the length from which a value is taken to be in a text by design.
const shortestSought = 6

// recorder follows one render.
type recorder struct {
	log   Log
	bytes int
	// full means that a value was left out of log.
	full  bool
	given map[Call]Given
	now   time.Time
	calls map[string]int
	// byText holds the index of the latest value with each text.
	byText map[string]int
	// hashed holds the inputs of hash functions that had values in them.
	hashed []string
	// salted holds the texts that were made in place of given ones that did not fit, by what was given and the input.
	salted map[[2]string]string
}

// Record calls render, which runs Helm's engine and returns its files, with the random functions replaced.
func Record(replay Replay, render func() (map[string]string, error)) (map[string]string, Log, error) {
	r := &recorder{
		given: map[Call]Given{}, now: replay.Now, calls: map[string]int{}, byText: map[string]int{},
		salted: map[[2]string]string{},
	}
	for _, given := range replay.Given {
		r.given[given.Call] = given
	}
	recording.Lock()
	defer recording.Unlock()
	originals := functions
	defer func() { functions = originals }()
	functions = maps.Clone(originals)
	r.replace(functions)

	files, err := render()
	if err != nil {
		return nil, Log{}, err
	}
	if r.full {
		return nil, Log{}, ErrTooMany
	}
	pairTwins(r.log.Values, r.hashed, files)
	for i, value := range r.log.Values {
		if value.Kind == Mixed {
			r.log.Values[i].Text = ""
		}
	}
	return files, r.log, nil
}

// next counts a call of a function.
func (r *recorder) next(function string) Call {
	r.calls[function]++
	return Call{Function: function, Number: r.calls[function]}
}

// add enters a value in the log, with the given text if there is one, and returns its text.
func (r *recorder) add(value Value) string {
	given, found := r.given[value.Call]
	if found && (value.Kind == Text || value.Kind == Joined) {
		value.Text = given.Text
	}
	r.bytes += len(value.From)
	if value.Kind != Mixed {
		r.bytes += len(value.Text)
	}
	r.full = r.full || len(r.log.Values) == maxValues || r.bytes > maxBytes
	if value.Text != "" && !r.full {
		r.byText[value.Text] = len(r.log.Values)
		r.log.Values = append(r.log.Values, value)
	}
	return value.Text
}

// within returns the indexes of the values that a text is, or else holds.
func (r *recorder) within(text string) []int {
	if index, found := r.byText[text]; found {
		return []int{index}
	}
	var indexes []int
	for i, value := range r.log.Values {
		if len(value.Text) >= shortestSought && strings.Contains(text, value.Text) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// pure reports whether a text is one value, of a kind that depends on nothing but chance.
func (r *recorder) pure(text string) bool {
	index, found := r.byText[text]
	return found && (r.log.Values[index].Kind == Text || r.log.Values[index].Kind == Joined)
}

// symbols returns those of a text, and those that the values that it was made from can have.
func (r *recorder) symbols(text string, from []int) string {
	for _, index := range from {
		text += r.log.Values[index].Symbols
	}
	symbols := slices.DeleteFunc([]byte(text), IsAlphanumeric)
	slices.Sort(symbols)
	return string(slices.Compact(symbols))
}

// IsAlphanumeric reports whether c is an ASCII letter or digit.
func IsAlphanumeric(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
