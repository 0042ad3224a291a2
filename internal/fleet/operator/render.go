// Package operator installs and upgrades the operator in a fleet's members, from the chart that the hub was built with.
package operator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/charts"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/source"
)

const (
	// Namespace is where the operator runs in a member.
	Namespace = "platformbundle-system"
	// Name is that of its Deployment, its ServiceAccount and its Lease.
	Name = "platformbundle-operator"

	// oldestKubernetes is what the chart is rendered for. Its output does not depend on the cluster.
	oldestKubernetes = "v1.30.0"
)

// Install is the operator as members get it. It is part of a stored revision.
type Install struct {
	// Version is the operator's, for people.
	Version string `json:"version"`
	// Objects are in the order in which they are applied.
	Objects []json.RawMessage `json:"objects"`
}

// Renderer runs a chart's templates.
type Renderer interface {
	Render(context.Context, render.Input) (*render.Output, error)
}

// Render renders the chart with values laid over the hub's image. Equal inputs give an equal Install.
func Render(ctx context.Context, renderer Renderer, hub Hub, values *runtime.RawExtension) (*Install, error) {
	var own []byte
	if values != nil {
		own = values.Raw
	}
	merged, version, err := hub.values(own)
	if err != nil {
		return nil, badValues(err)
	}
	files, err := chartFiles(hub.Version)
	if err != nil {
		return nil, fmt.Errorf("reading the operator's chart: %w", err)
	}
	out, err := renderer.Render(ctx, render.Input{
		Files: files, Values: merged,
		Release:      render.Release{Name: "platformbundle", Namespace: Namespace, Revision: 1},
		Capabilities: render.Capabilities{KubeVersion: oldestKubernetes},
	})
	if err != nil {
		return nil, badValues(err)
	}
	slices.SortStableFunc(out.Documents, func(a, b manifest.Document) int { return cmp.Compare(turn(a), turn(b)) })
	install := &Install{Version: version}
	for _, document := range out.Documents {
		object, err := finish(document)
		if err != nil {
			return nil, badValues(err)
		}
		install.Objects = append(install.Objects, object.JSON)
	}
	return install, nil
}

// badValues blames the values for all but a passing failure, since the chart is known to render.
func badValues(err error) error {
	if f := fault.From(err); f.Class == fault.Transient {
		return f.At("spec.operator")
	}
	return fault.Invalidf(v1alpha1.ReasonFleetInvalid, "spec.operator.values: %s", err)
}

// chartFiles returns the chart with version as its appVersion, as a release has it.
func chartFiles(version string) (files []source.File, err error) {
	err = fs.WalkDir(charts.Files, charts.OperatorDir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := source.File{Name: strings.TrimPrefix(path, charts.OperatorDir+"/")}
		file.Data, err = charts.Files.ReadFile(path)
		if err == nil && file.Name == "Chart.yaml" && version != "" {
			file.Data, err = withAppVersion(file.Data, version)
		}
		files = append(files, file)
		return err
	})
	return files, err
}

func withAppVersion(chart []byte, version string) ([]byte, error) {
	var metadata manifest.Fields
	if err := yaml.Unmarshal(chart, &metadata); err != nil {
		return nil, err
	}
	metadata["appVersion"] = version
	return yaml.Marshal(metadata)
}

// turn puts the policy before the CRDs, so that no bundle can be written unguarded.
func turn(document manifest.Document) int {
	id := manifest.IDOf(document.Fields)
	if id.Group == manifest.AdmissionGroup {
		return -1
	}
	return render.InstallOrder(id.Kind)
}

// finish checks an object's types, so that a mistake is the fleet's and not each member's, and normalises it.
func finish(document manifest.Document) (*manifest.Object, error) {
	fields := document.Fields
	id := manifest.IDOf(fields)
	for _, owner := range []manifest.Fields{fields, manifest.PodTemplate(fields)} {
		if labels := manifest.Map(owner, "metadata", "labels"); labels != nil {
			labels["app.kubernetes.io/managed-by"] = v1alpha1.FieldManager
		}
	}
	object, err := manifest.Normalize(document, manifest.Context{Namespaced: id.Namespace != ""})
	if err != nil {
		return nil, fault.Invalidf(v1alpha1.ReasonFleetInvalid, "%s: %s", id, err)
	}
	mistakes := manifest.CheckTypes(fields).Certain
	for _, path := range manifest.UnknownFields(fields) {
		mistakes = append(mistakes, "there is no field "+path+": check its spelling")
	}
	if len(mistakes) > 0 {
		return nil, fault.Invalidf(v1alpha1.ReasonFleetInvalid, "%s: %s", id, fault.Few(mistakes, 3, "; "))
	}
	return object, nil
}
