package order

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/release"
)

// hookedOutputs belong in the digest because an object that moves to or from such a component has its hooks run.
func (p *Plan) hookedOutputs(components []*release.Component) (outputs []string) {
	for _, c := range components {
		if len(c.Hooks) > 0 {
			outputs = append(outputs, p.Outputs[c.Name])
		}
	}
	return outputs
}

func digestOf(steps []*Step, components []*release.Component, more ...string) string {
	hashes := slices.Clone(more)
	for _, step := range steps {
		hashes = append(hashes, step.Hash)
	}
	return digestWithHooks(hashes, components...)
}

func outputOf(component *release.Component) string {
	var hashes []string
	for _, object := range component.Objects {
		hashes = append(hashes, object.Hash)
	}
	return digestWithHooks(hashes, component)
}

// digestWithHooks identifies some objects and the components' hooks, in whatever order they come.
func digestWithHooks(hashes []string, components ...*release.Component) string {
	for _, component := range components {
		for _, hook := range component.Hooks {
			hashes = append(hashes, hook.Hash)
		}
	}
	slices.Sort(hashes)
	return digest.Of(hashes...)
}
