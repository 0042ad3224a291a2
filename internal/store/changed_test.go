package store

import (
	"errors"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
)

// alter gives a field another value, and reports whether it knew how.
func alter(field reflect.Value) bool {
	switch field.Kind() {
	case reflect.String:
		field.SetString("changed")
	case reflect.Bool:
		field.SetBool(true)
	case reflect.Int, reflect.Int8, reflect.Int32, reflect.Int64:
		field.SetInt(1)
	case reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
	case reflect.Slice:
		field.Set(reflect.MakeSlice(field.Type(), 1, 1))
	default:
		return false
	}
	return true
}

func TestARecordNoticesAChangeOfAnyFieldOfAnEntry(t *testing.T) {
	g := NewWithT(t)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Entry]()) {
		if field.Anonymous {
			continue
		}
		record, entry := NewRecord("b"), &Entry{}
		record.Inventory[entry.ID] = entry
		record.MarkSaved()
		g.Expect(record.Changed()).To(BeFalse())
		g.Expect(alter(reflect.ValueOf(entry).Elem().FieldByIndex(field.Index))).To(BeTrue(), field.Name)
		g.Expect(record.Changed()).To(BeTrue(), field.Name)
	}
}

func TestANewGenerationAloneIsNotWorthASave(t *testing.T) {
	g, record := NewWithT(t), NewRecord("b")
	record.MarkSaved()
	record.Generation++
	g.Expect(record.Changed()).To(BeFalse())
	record.Complete = true
	g.Expect(record.Changed()).To(BeTrue())
}

func TestCompareHeads(t *testing.T) {
	for versions, want := range map[[2]string]error{
		{"9", "9"}: nil, {"", ""}: nil, {"9", "10"}: ErrStale, {"", "1"}: ErrStale, {"10", "9"}: ErrRestored, {"9", ""}: ErrGone,
	} {
		if got := compareHeads(versions[0], versions[1]); !errors.Is(got, want) {
			t.Errorf("%q: got %v, want %v", versions, got, want)
		}
	}
}
