package order

import (
	"reflect"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// declareNamespaces adds spec.namespaces, each in the first phase that uses it.
func (p *Plan) declareNamespaces(r *release.Release) (faults []*fault.Fault) {
	for _, namespace := range r.Namespaces {
		fields := BareNamespace(namespace.Name).Fields()
		addMetadata(manifest.Map(fields, "metadata"), namespace.Labels, namespace.Annotations)
		object, _ := manifest.NewObject(manifest.Origin{}, fields) // Strings always encode.
		if first := p.Steps[object.ID]; first == nil {
			phase, component := homeOf(r, "", namespace.Name)
			p.Steps[object.ID] = p.add(phase, component, object)
		} else if !mergeNamespace(first, object) {
			faults = append(faults, p.invalid(first, "has other values in spec.namespaces: keep one of the two"))
		}
	}
	return faults
}

// addNamespaces makes sure that a namespace exists by the first phase that needs it, if it is a component's own or
// the bundle declares it. Its labels still wait for the phase that declares them: they may switch injection on.
func (p *Plan) addNamespaces(r *release.Release) {
	ensured := map[string]bool{}
	ensure := func(phase int, component, name string, own bool) {
		id := manifest.NewID(manifest.Namespace, "", name)
		declared := p.Steps[id]
		if name == "" || ensured[name] || declared == nil && !own {
			return
		}
		ensured[name] = true
		switch {
		case declared == nil:
			p.Steps[id] = p.add(phase, component, BareNamespace(name))
		case declared.Phase > phase:
			p.add(phase, component, BareNamespace(name)).Placeholder = true
		}
	}
	own := map[string]bool{}
	for _, component := range r.Components() {
		own[component.Namespace] = true
	}
	for _, certificate := range r.Certificates {
		own[certificate.Secret.Namespace] = true
	}
	for phase, component := range r.Components() {
		for _, certificate := range p.Certificates {
			if namespace := certificate.Secret.Namespace; p.Steps[certificate.Secret].Component == component.Name {
				ensure(phase, component.Name, namespace, own[namespace])
			}
		}
		ensure(phase, component.Name, component.Namespace, true)
		for _, object := range component.Objects {
			ensure(phase, component.Name, object.ID.Namespace, own[object.ID.Namespace])
		}
	}
}

// BareNamespace returns a Namespace that has nothing but a name.
func BareNamespace(name string) *manifest.Object {
	fields := manifest.Fields{
		"apiVersion": "v1", "kind": manifest.Namespace.Kind, "metadata": manifest.Fields{"name": name},
	}
	object, _ := manifest.NewObject(manifest.Origin{}, fields) // Strings always encode.
	return object
}

// mergeNamespace adds a second declaration's labels and annotations to the first, unless they contradict it.
func mergeNamespace(first *Step, second *manifest.Object) bool {
	fields := first.Fields()
	if !mergeFields(fields, second.Fields()) {
		return false
	}
	merged, err := manifest.NewObject(first.Origin, fields)
	if err == nil {
		first.Object = merged
	}
	return err == nil
}

func mergeFields(into, from manifest.Fields) bool {
	for key, value := range from {
		switch a, b := manifest.Map(into, key), manifest.Map(from, key); {
		case into[key] == nil:
			into[key] = value
		case a != nil && b != nil:
			if !mergeFields(a, b) {
				return false
			}
		case !reflect.DeepEqual(into[key], value):
			return false
		}
	}
	return true
}

func addMetadata(metadata manifest.Fields, labels, annotations map[string]string) {
	for key, entries := range map[string]map[string]string{"labels": labels, "annotations": annotations} {
		for name, value := range entries {
			manifest.EnsureMap(metadata, key)[name] = value
		}
	}
}

// IsBareNamespace reports whether an object is a Namespace that declares nothing but its name.
func IsBareNamespace(object *manifest.Object) bool {
	return object.ID.Is(manifest.Namespace) && object.Hash == BareNamespace(object.ID.Name).Hash
}
