package store

import (
	"encoding/json"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

type storedRelease struct {
	Phases       []storedPhase         `json:"phases"`
	Certificates []release.Certificate `json:"certificates,omitempty"`
	Namespaces   []v1alpha1.Namespace  `json:"namespaces,omitempty"`
}

type storedPhase struct {
	Name       string            `json:"name"`
	Components []storedComponent `json:"components"`
}

// storedComponent has its output either in itself or in Pieces.
type storedComponent struct {
	release.Provenance
	storedOutput
	Pieces []blobRef `json:"pieces,omitempty"`
}

// storedOutput is a component's output, or a piece of it. In a piece, an object's line counts from that of the object
// before it, so that a line which is added to a file changes no later piece.
type storedOutput struct {
	Objects []storedObject `json:"objects,omitempty"`
	Hooks   []storedHook   `json:"hooks,omitempty"`
	Values  release.Values `json:"values,omitzero"`
}

type storedHook struct {
	storedObject
	release.HookRules
}

type storedObject struct {
	manifest.Origin
	Unresolved bool            `json:"unresolved,omitempty"`
	Object     json.RawMessage `json:"object"`
}

// packRelease adds a release's documents to blobs, and returns where they are.
func packRelease(r *release.Release, blobs blobSet) (at location, err error) {
	stored := storedRelease{Certificates: r.Certificates, Namespaces: r.Namespaces}
	for _, phase := range r.Phases {
		stored.Phases = append(stored.Phases, storedPhase{Name: phase.Name})
	}
	var inline [][]byte
	for phase, component := range r.Components() {
		c := storedComponent{Provenance: component.Provenance}
		if sizeOf(component) <= largestInlineComponent {
			var objects [][]byte
			c.storedOutput, objects = outputOf(component)
			inline = append(inline, objects...)
		} else if c.Pieces, err = packPieces(component, blobs); err != nil {
			return at, err
		}
		stored.Phases[phase].Components = append(stored.Phases[phase].Components, c)
	}
	packed, err := pack(stored, inline...)
	return location{root: blobs.add(packed), pieces: stored.pieces()}, err
}

func packPieces(c *release.Component, blobs blobSet) (refs []blobRef, _ error) {
	runs, line := cutObjects(c.Objects), 0
	for i, run := range runs {
		part := &release.Component{Objects: run}
		if i == len(runs)-1 {
			part.Hooks, part.Values = c.Hooks, c.Values
		}
		piece, objects := outputOf(part)
		for j, object := range run {
			piece.Objects[j].Line, line = object.Origin.Line-line, object.Origin.Line
		}
		packed, err := pack(piece, objects...)
		if err != nil {
			return nil, err
		}
		refs = append(refs, blobs.add(packed))
	}
	return refs, nil
}

// outputOf returns the objects apart, as pack takes them.
func outputOf(c *release.Component) (output storedOutput, objects [][]byte) {
	output.Values = c.Values
	for _, object := range c.Objects {
		output.Objects = append(output.Objects, storedObject{Origin: object.Origin, Unresolved: object.Unresolved})
		objects = append(objects, object.JSON)
	}
	for _, hook := range c.Hooks {
		output.Hooks = append(output.Hooks, storedHook{storedObject{Origin: hook.Origin}, hook.HookRules})
		objects = append(objects, hook.JSON)
	}
	return output, objects
}

func (s storedRelease) pieces() (refs []blobRef) {
	for _, phase := range s.Phases {
		for _, c := range phase.Components {
			refs = append(refs, c.Pieces...)
		}
	}
	return refs
}

// readRelease takes the objects that are unchanged from like, so that two releases share their memory.
func (l listing) readRelease(root blobRef, like *release.Release) (*release.Release, location, error) {
	stored, err := read[storedRelease](l, root)
	if err != nil {
		return nil, location{}, err
	}
	known := map[string]*manifest.Object{}
	for _, object := range like.Objects() {
		known[object.Hash] = object
	}
	r := &release.Release{Certificates: stored.Certificates, Namespaces: stored.Namespaces}
	for _, phase := range stored.Phases {
		p := release.Phase{Name: phase.Name}
		for _, c := range phase.Components {
			component, err := l.readComponent(c, known)
			if err != nil {
				return nil, location{}, err
			}
			p.Components = append(p.Components, component)
		}
		r.Phases = append(r.Phases, p)
	}
	return r, location{root: root, pieces: stored.pieces()}, nil
}

func (l listing) readComponent(c storedComponent, known map[string]*manifest.Object) (*release.Component, error) {
	line := 0
	for _, ref := range c.Pieces {
		piece, err := read[storedOutput](l, ref)
		if err != nil {
			return nil, err
		}
		for _, object := range piece.Objects {
			line += object.Line
			object.Line = line
			c.Objects = append(c.Objects, object)
		}
		c.Hooks, c.Values = piece.Hooks, piece.Values
	}
	return c.restore(known)
}

func (c storedComponent) restore(known map[string]*manifest.Object) (*release.Component, error) {
	component := &release.Component{Provenance: c.Provenance, Values: c.Values}
	for _, o := range c.Objects {
		object, err := o.restore(known)
		if err != nil {
			return nil, err
		}
		component.Objects = append(component.Objects, object)
	}
	for _, h := range c.Hooks {
		object, err := h.restore(known)
		if err != nil {
			return nil, err
		}
		component.Hooks = append(component.Hooks, release.Hook{Object: object, HookRules: h.HookRules})
	}
	return component, nil
}

func (o storedObject) restore(known map[string]*manifest.Object) (*manifest.Object, error) {
	same := known[digest.Short(o.Object)]
	if same != nil && same.Origin == o.Origin && same.Unresolved == o.Unresolved {
		return same, nil
	}
	object, err := manifest.Restore(o.Origin, o.Object)
	if err == nil {
		object.Unresolved = o.Unresolved
	}
	return object, err
}
