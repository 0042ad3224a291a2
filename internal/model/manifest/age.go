package manifest

import (
	"fmt"
	"hash/maphash"
	"slices"

	"k8s.io/apimachinery/pkg/version"
)

// Shape holds a hash of each field and each enum value that a schema declares, sorted. It is never stored.
type Shape []uint32

var shapeSeed = maphash.MakeSeed()

func shapeOf(schema Fields) Shape {
	shape := Shape{}.with("", schema)
	slices.Sort(shape)
	return slices.Clone(shape) // It is kept for every CRD of the cluster, so without spare room.
}

func (s Shape) with(path string, schema Fields) Shape {
	if schema == nil {
		return s
	}
	s = append(s, uint32(maphash.String(shapeSeed, path)))
	for _, value := range Get[[]any](schema, "enum") {
		s = append(s, uint32(maphash.String(shapeSeed, fmt.Sprint(path, "=", value))))
	}
	properties := Map(schema, "properties")
	for name := range properties {
		s = s.with(path+"."+name, Map(properties, name))
	}
	return s.with(path+"[]", Map(schema, "items")).with(path+".*", Map(schema, "additionalProperties"))
}

// Lacks counts the served versions of other that d does not have, and the fields and enum values that it does not
// have in the rest.
func (d *Definition) Lacks(other *Definition) (count int) {
	for _, name := range other.Served {
		if !slices.Contains(d.Versions, name) {
			count++
			continue
		}
		for _, hash := range other.Shapes[name] {
			_, found := slices.BinarySearch(d.Shapes[name], hash)
			if !found {
				count++
			}
		}
	}
	return count
}

// OlderThan reports whether putting d in place of other looks like a downgrade. A CRD has no version number, so its
// most mature API version decides, and then whether it takes away as much as it adds.
func (d *Definition) OlderThan(other *Definition) bool {
	order := version.CompareKubeAwareVersionStrings(d.mostMature(), other.mostMature())
	if order != 0 {
		return order < 0
	}
	lost := d.Lacks(other)
	return lost > 0 && lost >= other.Lacks(d)
}

func (d *Definition) mostMature() string {
	if len(d.Served) == 0 {
		return ""
	}
	return slices.MaxFunc(d.Served, version.CompareKubeAwareVersionStrings)
}
