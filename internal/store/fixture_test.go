package store

import (
	"encoding/json"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/platformbundle/operator/internal/model/pki"
)

// noteFilled records, for each JSON field below value, whether it is set anywhere.
func noteFilled(value reflect.Value, filled map[string]bool) {
	switch value.Kind() {
	case reflect.Pointer:
		noteFilled(value.Elem(), filled)
	case reflect.Slice, reflect.Map:
		for _, element := range value.Seq2() {
			noteFilled(element, filled)
		}
	case reflect.Struct:
		for field, content := range value.Fields() {
			if tag := field.Tag.Get("json"); tag != "" && tag != "-" || field.Anonymous {
				name := value.Type().String() + "." + field.Name
				filled[name] = filled[name] || !content.IsZero()
				noteFilled(content, filled)
			}
		}
	}
}

// A stored field that no fixture has could be renamed without any test noticing.
func TestTheFixturesHaveEveryStoredField(t *testing.T) {
	g, filled := NewWithT(t), map[string]bool{}
	for name, document := range map[string]reflect.Type{
		"ledger.json": reflect.TypeFor[storedState](), "release.json": reflect.TypeFor[storedRelease](),
		"authorities.json":       reflect.TypeFor[map[string]*pki.Authority](),
		"member.json":            reflect.TypeFor[map[string]*pki.Authority](),
		"../format2/ledger.json": reflect.TypeFor[storedState](), "../format2/release.json": reflect.TypeFor[storedRelease](),
		"../format2/inventory.json": reflect.TypeFor[[]*Entry](), "../format2/piece.json": reflect.TypeFor[storedOutput](),
		"../format2/handover.json": reflect.TypeFor[Handover](),
	} {
		value := reflect.New(document)
		g.Expect(json.Unmarshal(fixture(t, name), value.Interface())).To(Succeed())
		g.Expect(json.Marshal(value.Interface())).To(MatchJSON(fixture(t, name)), "%s is written as it is read", name)
		noteFilled(value, filled)
	}
	g.Expect(filled).To(HaveKey("pki.KeySpec.Size"), "the walk reaches the deepest field")
	for name, set := range filled {
		if !set {
			t.Errorf("no fixture in testdata sets %s", name)
		}
	}
}
