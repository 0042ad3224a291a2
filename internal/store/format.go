package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// formatVersion is written to every head. A change that an older operator would misread needs a new version, and a
// migration from each earlier one.
const formatVersion = 1

// maxUnpacked bounds what a stored document may expand to.
const maxUnpacked = 1 << 30

// The options are valid, so neither constructor fails.
var (
	compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(2<<20), zstd.WithLowerEncoderMem(true))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxUnpacked))
)

type storedState struct {
	State
	Inventory []*Entry `json:"inventory,omitempty"`
	Current   blobRef  `json:"current,omitzero"`
	Previous  blobRef  `json:"previous,omitzero"`
	Pending   blobRef  `json:"pending,omitzero"`
	// SharedCRDs repeats those of Current, for other bundles to read.
	SharedCRDs []string `json:"sharedCRDs,omitempty"`
}

type storedRelease struct {
	Phases       []storedPhase         `json:"phases"`
	Certificates []release.Certificate `json:"certificates,omitempty"`
	Namespaces   []v1alpha1.Namespace  `json:"namespaces,omitempty"`
}

type storedPhase struct {
	Name       string            `json:"name"`
	Components []storedComponent `json:"components"`
}

type storedComponent struct {
	release.Provenance
	Objects []storedObject `json:"objects,omitempty"`
	Hooks   []storedHook   `json:"hooks,omitempty"`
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

// pack encodes a document, and puts objects in the places that it leaves for them, in order. They are compact already,
// and the encoder would spend longer on checking that than on all the rest.
func pack[T storedState | storedRelease](document T, objects ...[]byte) ([]byte, error) {
	const key, place = `"object":`, `"object":null`
	frame, err := json.Marshal(document)
	if err != nil {
		return nil, fmt.Errorf("encoding state: %w", err)
	}
	around := bytes.Split(frame, []byte(place))
	if len(around) != len(objects)+1 {
		return nil, fmt.Errorf("encoding state: there are %d places for %d objects", len(around)-1, len(objects))
	}
	parts := [][]byte{around[0]}
	for i, object := range objects {
		parts = append(parts, []byte(key), object, around[i+1])
	}
	return compressor.EncodeAll(slices.Concat(parts...), nil), nil
}

func unpack[T storedState | storedRelease](packed []byte) (T, error) {
	var document T
	data, err := decompressor.DecodeAll(packed, nil)
	if err == nil {
		err = json.Unmarshal(data, &document)
	}
	return document, err
}

func packState(r *Record) ([]byte, error) {
	return pack(storedState{
		State:     r.State,
		Inventory: slices.SortedFunc(maps.Values(r.Inventory), func(a, b *Entry) int { return a.Compare(b.ID) }),
		Current:   r.blobs[r.Current],
		Previous:  r.blobs[r.Previous],
		Pending:   r.blobs[r.Pending],

		SharedCRDs: r.Current.SharedCRDs(),
	})
}

func packRelease(r *release.Release) ([]byte, error) {
	stored := storedRelease{Certificates: r.Certificates, Namespaces: r.Namespaces}
	for _, phase := range r.Phases {
		stored.Phases = append(stored.Phases, storedPhase{Name: phase.Name})
	}
	var objects [][]byte
	for phase, component := range r.Components() {
		c := storedComponent{Provenance: component.Provenance}
		for _, object := range component.Objects {
			c.Objects = append(c.Objects, storedObject{Origin: object.Origin, Unresolved: object.Unresolved})
			objects = append(objects, object.JSON)
		}
		for _, hook := range component.Hooks {
			c.Hooks = append(c.Hooks, storedHook{storedObject{Origin: hook.Origin}, hook.HookRules})
			objects = append(objects, hook.JSON)
		}
		stored.Phases[phase].Components = append(stored.Phases[phase].Components, c)
	}
	return pack(stored, objects...)
}

// unpackRelease takes the objects that are unchanged from like, so that two releases share their memory.
func unpackRelease(packed []byte, like *release.Release) (*release.Release, error) {
	stored, err := unpack[storedRelease](packed)
	if err != nil {
		return nil, err
	}
	known := map[string]*manifest.Object{}
	for _, object := range like.Objects() {
		known[object.Hash] = object
	}
	r := &release.Release{Certificates: stored.Certificates, Namespaces: stored.Namespaces}
	for _, phase := range stored.Phases {
		p := release.Phase{Name: phase.Name}
		for _, c := range phase.Components {
			component, err := c.restore(known)
			if err != nil {
				return nil, err
			}
			p.Components = append(p.Components, component)
		}
		r.Phases = append(r.Phases, p)
	}
	return r, nil
}

func (c storedComponent) restore(known map[string]*manifest.Object) (*release.Component, error) {
	component := &release.Component{Provenance: c.Provenance}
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
