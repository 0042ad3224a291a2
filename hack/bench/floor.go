package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"path"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// bareApply is one object, ready to be sent.
type bareApply struct {
	path string
	body []byte
}

// runFloor applies objects that were rendered beforehand, once each, with no hooks and no waits for workloads.
func (b *bench) runFloor(ctx context.Context, s *stage, w workload) (time.Duration, error) {
	waves, err := b.renderFloor(ctx, s, w)
	if err != nil {
		return 0, err
	}
	config := rest.CopyConfig(s.config)
	config.UserAgent = "floor"
	connection, err := rest.HTTPClientFor(config)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	for _, wave := range waves {
		if err := eightAtATime(len(wave), func(i int) error { return wave[i].send(ctx, connection, config.Host) }); err != nil {
			return 0, err
		}
	}
	return time.Since(began), nil
}

// renderFloor gives each phase two waves: its Namespaces and CRDs, and the rest.
func (b *bench) renderFloor(ctx context.Context, s *stage, w workload) (waves [][]bareApply, err error) {
	definitions, namespaces := map[schema.GroupKind]*manifest.Definition{}, map[string]bool{}
	for _, phase := range w.phases {
		var first, rest []bareApply
		for _, r := range phase {
			if !namespaces[r.namespace] {
				namespaces[r.namespace] = true
				first = append(first, bareApply{"/api/v1/namespaces/" + r.namespace, order.BareNamespace(r.namespace).JSON})
			}
			objects, err := b.template(ctx, s, r)
			if err != nil {
				return nil, err
			}
			for _, object := range objects {
				if object.Definition != nil {
					definitions[object.Definition.Kind] = object.Definition
				}
			}
			for _, object := range objects {
				path, err := s.pathOf(object, r.namespace, definitions[object.ID.GroupKind()])
				switch {
				case err != nil:
					return nil, err
				case object.Definition != nil:
					first = append(first, bareApply{path, object.JSON})
				default:
					rest = append(rest, bareApply{path, object.JSON})
				}
			}
		}
		waves = append(waves, first, rest)
	}
	return waves, nil
}

func (b *bench) template(ctx context.Context, s *stage, r release) (objects []*manifest.Object, err error) {
	output, err := b.helmOn(ctx, s, r, "template", "--include-crds", "--no-hooks", "--kube-version", "1.34.3")
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Decode(r.name, output)
	for _, document := range documents {
		object, err := manifest.NewObject(document.Origin, document.Fields)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, err
}

func (s *stage) pathOf(object *manifest.Object, namespace string, definition *manifest.Definition) (string, error) {
	kind := object.Kind()
	if definition == nil {
		mapping, err := s.client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
		if err != nil {
			return "", err
		}
		definition = &manifest.Definition{Plural: mapping.Resource.Resource, Namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace}
	}
	root := path.Join("/apis", kind.Group, kind.Version)
	if kind.Group == "" {
		root = "/api/v1"
	}
	if definition.Namespaced {
		root = path.Join(root, "namespaces", cmp.Or(object.ID.Namespace, namespace))
	}
	return path.Join(root, definition.Plural, object.ID.Name), nil
}

// send tries again while the object's CRD is not served yet.
func (a bareApply) send(ctx context.Context, connection *http.Client, host string) error {
	for {
		request, err := http.NewRequestWithContext(ctx, http.MethodPatch, host, bytes.NewReader(a.body))
		if err != nil {
			return err
		}
		request.URL.Path, request.URL.RawQuery = a.path, "fieldManager=floor&force=true"
		request.Header.Set("Content-Type", string(types.ApplyPatchType))
		response, err := connection.Do(request)
		if err != nil {
			return err
		}
		answer, err := io.ReadAll(response.Body)
		response.Body.Close()
		switch {
		case err != nil || response.StatusCode < http.StatusMultipleChoices:
			return err
		case response.StatusCode != http.StatusNotFound:
			return fmt.Errorf("applying %s: %s", a.path, answer)
		}
		time.Sleep(20 * time.Millisecond)
	}
}
