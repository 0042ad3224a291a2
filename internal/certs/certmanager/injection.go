package certmanager

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// takeInjection also removes the annotation, so that a cainjector that is installed later leaves the object alone.
func (e *Extraction) takeInjection(document manifest.Document) {
	id := manifest.IDOf(document.Fields)
	if manifest.Injectable[id.Kind].Group != id.Group || id.Group == "" {
		return
	}
	annotations := manifest.Map(document.Fields, "metadata", "annotations")
	for _, key := range []string{injectFrom, injectFromSecret} {
		wanted := manifest.Text(annotations, key)
		if wanted == "" {
			continue
		}
		delete(annotations, key)
		found := false
		for i := range e.Certificates {
			c, name := &e.Certificates[i], e.idOf(e.sources[i]).Name
			if key == injectFromSecret {
				name = c.Secret.Name
			}
			if wanted == c.Secret.Namespace+"/"+name {
				c.InjectInto, found = append(c.InjectInto, v1alpha1.InjectionTarget{Kind: id.Kind, Name: id.Name}), true
			}
		}
		if !found {
			e.refuse(document,
				"its annotation %s names %s, which no Certificate of this component provides", key, wanted)
		}
	}
}
