package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/helmimport"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// bundlePreview is the preview of one bundle.
type bundlePreview struct {
	name string
	*engine.Preview
}

// previewAll asks the engine about the named bundle or, with no name, about those in the files.
func (p *preview) previewAll(ctx context.Context, names []string) ([]bundlePreview, error) {
	config, err := p.RESTConfig()
	if err != nil {
		return nil, err
	}
	c, query, err := newQuery(ctx, config)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	var notes []string
	if len(names) > 0 {
		name, err := bundleName(names[0])
		if err != nil {
			return nil, err
		}
		candidates = []candidate{{name: name}}
	} else if candidates, notes, err = p.readForCluster(ctx, &query); err != nil {
		return nil, err
	}
	shared, closeIt, err := p.newPipeline()
	if err != nil {
		return nil, err
	}
	defer closeIt()
	query.Pipeline = shared
	notes = append(notes, strayCheckouts(shared.Fetcher.Checkouts(), candidates)...)
	previews, err := p.previewEach(ctx, c, config, query, candidates, notes)
	query.Moving = movesAmong(previews)
	if len(query.Moving) == 0 {
		return previews, err
	}
	return p.previewEach(ctx, c, config, query, candidates, notes)
}

// newQuery returns a cluster, and what every question about it starts from.
func newQuery(ctx context.Context, config *rest.Config) (*kube.Cluster, engine.Query, error) {
	c, err := kube.New(ctx, config, func(string) {})
	return c, engine.Query{Config: config, Exists: func(ctx context.Context, holder store.Holder) bool {
		bundle, err := storedBundle(ctx, c, holder.Name)
		return err != nil || bundle != nil && bundle.UID == holder.UID
	}}, err
}

func (p *preview) previewEach(
	ctx context.Context, c *kube.Cluster, config *rest.Config,
	query engine.Query, candidates []candidate, notes []string,
) (previews []bundlePreview, err error) {
	claimed := claims{}
	for _, candidate := range candidates {
		result := &engine.Preview{Faults: candidate.faults}
		if len(candidate.faults) == 0 {
			if result, err = p.previewOne(ctx, c, config, query, candidate); err != nil {
				return nil, err
			}
			result.Notes = slices.Concat(notes, result.Notes, fleetNotes(ctx, c, candidate))
			result.Warnings = append(result.Warnings, claimed.enter(candidate.name, result.Plan)...)
		}
		previews = append(previews, bundlePreview{name: candidate.name, Preview: result})
	}
	return previews, nil
}

// readForCluster has the query read the files' ConfigMaps and Secrets in place of the cluster's, and says so.
func (p *preview) readForCluster(
	ctx context.Context, query *engine.Query,
) (candidates []candidate, notes []string, err error) {
	namespace, _, err := p.Flags.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, nil, err
	}
	in, err := p.readCandidates(ctx, namespace)
	if err != nil {
		return nil, nil, err
	}
	var names []string
	for _, document := range in.data() {
		names = append(names, manifest.IDOf(document.Fields).String())
	}
	if len(names) > 0 {
		notes = []string{"Read from the files, and not from the cluster: " + fault.Few(names, 5, ", ") + "."}
	}
	query.Config, err = offline.Overlay(query.Config, in.data())
	return in.Bundles, notes, err
}

func (p *preview) previewOne(
	ctx context.Context, c *kube.Cluster, config *rest.Config, query engine.Query, wanted candidate,
) (*engine.Preview, error) {
	live, err := storedBundle(ctx, c, wanted.name)
	switch {
	case err != nil:
		return nil, err
	case live == nil && wanted.bundle == nil:
		return nil, fmt.Errorf("there is no bundle %s in the cluster; list them with `kubectl get platformbundles`, "+
			"or give a file with -f", wanted.name)
	case live != nil && !live.DeletionTimestamp.IsZero():
		return nil, fmt.Errorf("bundle %s is being deleted; wait until it is gone", wanted.name)
	}
	query.Live, query.Bundle = live, cmp.Or(wanted.bundle, live)
	if live != nil && wanted.bundle != nil {
		if err := helmimport.CheckReplacement(&live.Spec, &wanted.bundle.Spec); err != nil {
			refusal := fault.Invalidf(v1alpha1.ReasonManifestInvalid, "%v", err)
			return &engine.Preview{Faults: []*fault.Fault{refusal}}, nil
		}
		query.Bundle = asApplied(wanted.bundle, live)
	}
	state, err := p.findState(ctx, config, wanted.name, live)
	if err != nil {
		return nil, err
	}
	query.Namespace, query.Stateless = state.Namespace(), state.lack != ""
	result, err := engine.Ask(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("planning bundle %s: %w", wanted.name, err)
	}
	switch {
	case query.Stateless && live == nil:
		result.Notes = append(result.Notes,
			state.lack+". An object that seems left by another bundle may still belong to it.")
	case query.Stateless:
		result.Notes = append(result.Notes,
			state.lack+". This plan is made from live objects alone: values that charts generate, and some that "+
				"the server defaults, show as changes, certificates are left out, and what is pruned and which "+
				"hooks run are estimates.")
		if live.Status.Plan != nil {
			result.Notes = append(result.Notes,
				"It is a new render, and may differ from the output that waits for approval.")
		}
	}
	result.Notes = append(result.Notes, holdups(ctx, c, query)...)
	return result, nil
}

// fleetNotes tell that the plan of a bundle from a file would not last.
func fleetNotes(ctx context.Context, c *kube.Cluster, wanted candidate) []string {
	if wanted.bundle == nil {
		return nil
	}
	live, _ := storedBundle(ctx, c, wanted.name) // It was read a moment ago.
	if note := editIsPutBack(live); note != "" {
		return []string{note}
	}
	return nil
}

// asApplied returns the live bundle as it is once wanted is applied.
func asApplied(wanted, live *v1alpha1.PlatformBundle) *v1alpha1.PlatformBundle {
	bundle := live.DeepCopy()
	bundle.Spec, bundle.Annotations = wanted.Spec, map[string]string{}
	maps.Copy(bundle.Annotations, live.Annotations)
	maps.Copy(bundle.Annotations, wanted.Annotations)
	delete(bundle.Annotations, corev1.LastAppliedConfigAnnotation) // The file has its own nulls.
	bundle.Spec.Suspend = wanted.Spec.Suspend || suspendedByHand(live)
	return bundle
}

// suspendedByHand reports whether a suspension came from a command, and so outlasts a file that does not mention it.
func suspendedByHand(bundle *v1alpha1.PlatformBundle) bool {
	return bundle.Spec.Suspend && slices.ContainsFunc(bundle.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		if entry.Operation != metav1.ManagedFieldsOperationUpdate ||
			entry.FieldsV1 == nil || clientSideManagers.Has(entry.Manager) {
			return false
		}
		owned, _ := manifest.Parse(entry.FieldsV1.GetRawBytes()) // The server wrote it.
		return manifest.Map(owned, "f:spec")["f:suspend"] != nil
	})
}

// storedBundle returns nil if there is no such bundle, or no CRD for one.
func storedBundle(ctx context.Context, c *kube.Cluster, name string) (bundle *v1alpha1.PlatformBundle, err error) {
	fields, err := c.Get(ctx, kube.Ref{Resource: v1alpha1.GroupVersion.WithResource("platformbundles"), Name: name})
	if err != nil {
		return nil, fmt.Errorf("reading bundle %s: %w", name, explainRequest(err))
	}
	err = json.Unmarshal(encodeJSON(fields), &bundle)
	return bundle, err
}
