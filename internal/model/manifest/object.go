package manifest

import (
	"encoding/base64"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/platformbundle/operator/internal/model/digest"
)

// Object is an object as it should be. It is held as JSON, a tenth of the size of its decoded form, beside the few
// facts that decisions need. It is never changed once made.
type Object struct {
	ID      ID
	Version string
	Origin  Origin
	JSON    []byte
	// Hash identifies JSON.
	Hash string
	// Unresolved marks an object whose kind nobody knows yet. Its scope, and so its ID, is a guess, and it must be
	// normalised again before it is applied.
	Unresolved bool
	Facts
}

// NewObject freezes fields that are already in their normal form.
func NewObject(origin Origin, fields Fields) (*Object, error) {
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, fmt.Errorf("encoding %s: %w", IDOf(fields), err)
	}
	return describe(origin, fields, data), nil
}

// Restore makes an Object again from its stored JSON.
func Restore(origin Origin, data []byte) (*Object, error) {
	fields, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return describe(origin, fields, data), nil
}

// Parse decodes one JSON object.
func Parse(data []byte) (Fields, error) {
	var fields Fields
	if err := kjson.Unmarshal(data, &fields); err != nil {
		return nil, fmt.Errorf("decoding an object: %w", err)
	}
	return fields, nil
}

func describe(origin Origin, fields Fields, data []byte) *Object {
	id := IDOf(fields)
	return &Object{
		ID: id, Version: KindOf(fields).Version, Origin: origin,
		JSON: data, Hash: digest.Short(data), Facts: factsOf(id, fields),
	}
}

// Kind returns the object's group, version and kind.
func (o *Object) Kind() schema.GroupVersionKind { return o.ID.GroupKind().WithVersion(o.Version) }

// Fields returns a decoded copy of the object, which the caller may change.
func (o *Object) Fields() Fields {
	fields, _ := Parse(o.JSON) // Both constructors have proved that it parses.
	return fields
}

// SecretValues returns the values that a Secret holds, and nothing for other kinds.
func (o *Object) SecretValues() []string {
	if !o.ID.Is(Secret) {
		return nil
	}
	var values []string
	for _, encoded := range TextMap(o.Fields(), "data") {
		value, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			value = []byte(encoded)
		}
		values = append(values, string(value))
	}
	return values
}
