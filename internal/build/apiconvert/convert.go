// Package apiconvert rewrites objects of API versions that Kubernetes has removed, keeping their meaning.
package apiconvert

import (
	"errors"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// Served reports whether the cluster serves a kind in a version.
type Served func(schema.GroupVersionKind) bool

// Result says what Convert did.
type Result struct {
	Converted bool
	// Differences says exactly how the meaning differs, each in a short clause that names the field.
	Differences []string
}

// Convert rewrites an object in place if its version is a removed one that the cluster does not serve, and the cluster
// serves the successor. The group may change. Any other object is left alone.
//
// The object need not be normalised. Unknown fields and values of the wrong type stay, for a type check to name.
//
// An error means that the object cannot be carried over, and leaves it unchanged. Its text completes a sentence that
// starts with the object's name, and includes the remedy.
func Convert(object manifest.Fields, served Served) (Result, error) {
	from := manifest.KindOf(object)
	remedy, gone := withoutSuccessor[from.GroupVersion().String()+"/"+from.Kind]
	if gone && !served(from) {
		return Result{}, fmt.Errorf("is of a kind that Kubernetes removed with no successor: %s", remedy)
	}
	to, found := successor(from, served)
	if !found {
		return Result{}, nil
	}
	c := &conversion{object: runtime.DeepCopyJSON(object), served: served}
	for _, apply := range rulesFor(from) {
		apply(c)
		if c.refusal != "" {
			return Result{}, errors.New("cannot be converted to " + to.GroupVersion().String() + ", as " + c.refusal)
		}
	}
	clear(object)
	maps.Copy(object, c.object)
	object["apiVersion"] = to.GroupVersion().String()
	return Result{Converted: true, Differences: c.differences}, nil
}

// conversion is one object on its way through the rules.
type conversion struct {
	object      manifest.Fields
	served      Served
	differences []string
	refusal     string
}

// spec returns nil if the object has none.
func (c *conversion) spec() manifest.Fields { return manifest.Map(c.object, "spec") }

func (c *conversion) differs(format string, args ...any) {
	c.differences = append(c.differences, fmt.Sprintf(format, args...))
}

// refuse ends the conversion after the current rule. The text has the form "reason: remedy".
func (c *conversion) refuse(format string, args ...any) {
	if c.refusal == "" {
		c.refusal = fmt.Sprintf(format, args...)
	}
}

// dropIgnored removes a field that old servers passed over, and that server-side apply would refuse.
func (c *conversion) dropIgnored(parent manifest.Fields, place, key string) {
	if take(parent, key) != nil {
		c.differs("%s.%s is dropped, as it never had an effect", place, key)
	}
}
