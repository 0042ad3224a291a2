// Package offline describes a cluster that does not exist, so that a bundle can be built without one. It opens no
// connection.
package offline

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// DefaultKubeVersion is the version of Kubernetes that the project is tested on.
const DefaultKubeVersion = "1.34"

// Options describes a cluster. The zero value is an empty one of DefaultKubeVersion.
type Options struct {
	// KubeVersion is a version such as 1.34, or v1.34.3-eks-1.
	KubeVersion string
	// APIVersions are served besides the built-in APIs. Each is group/version or group/version/Kind.
	APIVersions []string
	// Objects are all that it holds. The CRDs among them are served.
	Objects []manifest.Document
}

// Cluster answers a build's questions from its Options. It never changes.
type Cluster struct {
	version string
	apis    apis
	kinds   map[schema.GroupKind]*kube.Kind
	objects map[manifest.ID]manifest.Fields
	crds    map[string]*live.Object
	// knowsAllFields means that this program's types are at least as new as the cluster.
	knowsAllFields bool
}

// New returns the cluster that options describe.
func New(options Options) (*Cluster, error) {
	text := cmp.Or(options.KubeVersion, DefaultKubeVersion)
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 || parsed.Minor() < oldestMinor {
		return nil, fmt.Errorf("%q is no Kubernetes version that can be checked for: give 1.%d or later, such as %s",
			text, oldestMinor, DefaultKubeVersion)
	}
	c := &Cluster{
		version: fmt.Sprintf("v1.%d.%d", parsed.Minor(), parsed.Patch()), apis: builtInAPIs(parsed.Minor()),
		objects: map[manifest.ID]manifest.Fields{}, crds: map[string]*live.Object{},
		knowsAllFields: parsed.Minor() <= newestMinor,
	}
	if exact, err := version.ParseSemantic(text); err == nil {
		c.version = "v" + exact.String()
	}
	for _, document := range options.Objects {
		object, err := stored(document)
		if err != nil {
			return nil, err
		}
		id := manifest.IDOf(object)
		c.objects[id] = object
		if id.Is(manifest.CRD) {
			c.crds[id.Name] = live.Summarize(object)
			c.apis.define(c.crds[id.Name].Definition)
		}
	}
	for _, api := range options.APIVersions {
		if err := c.apis.declare(api); err != nil {
			return nil, err
		}
	}
	c.kinds = kube.KindsOf(c.apis)
	for _, crd := range c.CRDs() {
		c.kinds[crd.Definition.Kind] = &kube.Kind{Definition: *crd.Definition, CRD: crd}
	}
	return c, nil
}

// Version returns the version of Kubernetes.
func (c *Cluster) Version() string { return c.version }

// APIVersions lists each group/version and group/version/Kind.
func (c *Cluster) APIVersions() []string {
	return slices.Sorted(slices.Values(kube.APIVersionsOf(c.apis)))
}

// Discover has nothing to read again.
func (c *Cluster) Discover(context.Context, time.Time) error { return nil }

// Silent is false, as every API answers.
func (c *Cluster) Silent(string) bool { return false }

// Kind returns nil for a kind that is unknown.
func (c *Cluster) Kind(kind schema.GroupKind) *kube.Kind { return c.kinds[kind] }

// Namespace returns a Namespace, or nil.
func (c *Cluster) Namespace(name string) *live.Object {
	object := c.objects[manifest.NewID(manifest.Namespace, "", name)]
	if object == nil {
		return nil
	}
	return live.Summarize(object)
}

// CRD returns a CRD, or nil.
func (c *Cluster) CRD(name string) *live.Object { return c.crds[name] }

// CRDs returns all CRDs, by name.
func (c *Cluster) CRDs() []*live.Object {
	byName := func(a, b *live.Object) int { return cmp.Compare(a.Key.Name, b.Key.Name) }
	return slices.SortedFunc(maps.Values(c.crds), byName)
}

// Get returns a copy of an object, or nil. It refuses the names that a client would.
func (c *Cluster) Get(_ context.Context, ref kube.Ref) (manifest.Fields, error) {
	problems := slices.Concat(rest.IsValidPathSegmentName(ref.Namespace), rest.IsValidPathSegmentName(ref.Name))
	if len(problems) > 0 {
		return nil, fmt.Errorf("invalid name %q: %v", ref.Key(), problems)
	}
	return runtime.DeepCopyJSON(c.objects[manifest.NewID(c.apis.kindOf(ref.Resource), ref.Namespace, ref.Name)]), nil
}

// List returns copies of the objects of a collection.
func (c *Cluster) List(_ context.Context, ref kube.Ref) (items []manifest.Fields, err error) {
	selector, err := labels.Parse(ref.Selector)
	if err != nil {
		return nil, err
	}
	kind := c.apis.kindOf(ref.Resource)
	for _, id := range slices.SortedFunc(maps.Keys(c.objects), manifest.ID.Compare) {
		within := id.Is(kind) && (ref.Namespace == "" || id.Namespace == ref.Namespace)
		if within && selector.Matches(labels.Set(manifest.TextMap(c.objects[id], "metadata", "labels"))) {
			items = append(items, runtime.DeepCopyJSON(c.objects[id]))
		}
	}
	return items, nil
}

// ApplyDryRun refuses, in a real server's words, the fields that no cluster of this version can have.
func (c *Cluster) ApplyDryRun(_ context.Context, _ kube.Ref, body []byte) error {
	object, err := manifest.Parse(body)
	unknown := manifest.UnknownFields(object)
	if err != nil || len(unknown) == 0 || !c.knowsAllFields {
		return err
	}
	return apierrors.NewInternalError(fmt.Errorf(
		"failed to create typed patch object (): .%s: field not declared in schema", strings.Join(unknown, ", .")))
}

// stored returns an object as a server would hand it out. A ConfigMap or Secret with no namespace is in default.
func stored(document manifest.Document) (manifest.Fields, error) {
	object, id := runtime.DeepCopyJSON(document.Fields), manifest.IDOf(document.Fields)
	metadata := manifest.Map(object, "metadata")
	metadata["resourceVersion"] = "1"
	if !id.Is(manifest.Secret) && !id.Is(manifest.ConfigMap) {
		return object, nil
	}
	metadata["namespace"] = cmp.Or(id.Namespace, "default")
	for _, section := range []string{"data", "stringData", "binaryData"} {
		for key, value := range manifest.Map(object, section) {
			text, isText := value.(string)
			_, err := base64.StdEncoding.DecodeString(text)
			switch encoded := section == "binaryData" || section == "data" && id.Is(manifest.Secret); {
			case !isText && value != nil:
				return nil, fmt.Errorf("%s: %s: %s.%s is not a string: put its value in quotes",
					document.Origin, id, section, key)
			case encoded && err != nil:
				return nil, fmt.Errorf("%s: %s: %s.%s is not base64: encode it", document.Origin, id, section, key)
			}
		}
	}
	for key, text := range manifest.TextMap(object, "stringData") {
		manifest.EnsureMap(object, "data")[key] = base64.StdEncoding.EncodeToString([]byte(text))
	}
	delete(object, "stringData")
	return object, nil
}
