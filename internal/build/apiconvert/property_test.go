package apiconvert

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestMutatedFixturesConvertSafely(t *testing.T) {
	const mutantsPerFixture = 100
	random := rand.New(rand.NewPCG(1, 2))
	for _, fixture := range fixtures(t) {
		for range mutantsPerFixture {
			mutant := runtime.DeepCopyJSON(fixture)
			for range 1 + random.IntN(3) {
				mutate(random, mutant)
			}
			if problem := checkConversion(mutant); problem != "" {
				t.Fatalf("%s, given %v", problem, mutant)
			}
		}
	}
}

func checkConversion(given manifest.Fields) (problem string) {
	defer func() {
		if cause := recover(); cause != nil {
			problem = fmt.Sprint("Convert panics: ", cause)
		}
	}()
	first, second := runtime.DeepCopyJSON(given), runtime.DeepCopyJSON(given)
	result, err := Convert(first, current)
	repeated, repeatedErr := Convert(second, current)
	switch {
	case !reflect.DeepEqual(first, second), !reflect.DeepEqual(result, repeated), fmt.Sprint(err) != fmt.Sprint(repeatedErr):
		return fmt.Sprintf("two conversions differ (%v, %v)", err, repeatedErr)
	case !result.Converted && !reflect.DeepEqual(first, given):
		return "an object that was not converted has changed"
	case !result.Converted:
		return ""
	}
	if again, err := Convert(second, current); err != nil || again.Converted || !reflect.DeepEqual(first, second) {
		return "converting the output changes it"
	}
	return ""
}

// mutate replaces one value anywhere in an object with an odd one, or with a copy of another part of the object.
func mutate(random *rand.Rand, object manifest.Fields) {
	values := []any{nil, "", "text", true, false, int64(0), 1.5, manifest.Fields{}, []any{}, []any{nil}, []any{manifest.Fields{}}}
	var setters []func(any)
	var parts []any
	var walk func(value any)
	walk = func(value any) {
		parts = append(parts, value)
		switch value := value.(type) {
		case manifest.Fields:
			for _, key := range sortedKeys(value) {
				setters = append(setters, func(v any) { value[key] = v })
				walk(value[key])
			}
		case []any:
			for i := range value {
				setters = append(setters, func(v any) { value[i] = v })
				walk(value[i])
			}
		}
	}
	walk(object)
	if random.IntN(3) == 0 {
		values = parts
	}
	setters[random.IntN(len(setters))](runtime.DeepCopyJSONValue(values[random.IntN(len(values))]))
}
