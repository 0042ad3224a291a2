package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/offline"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/inventory"
	"github.com/platformbundle/operator/internal/fleet/member"
	"github.com/platformbundle/operator/internal/fleet/operator"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/report"
)

const (
	// answerLimit is how long a member has for its first answer, and planLimit for all of them.
	answerLimit = 15 * time.Second
	planLimit   = 5 * time.Minute
)

// planMember fails only for what keeps the member from being asked. What would stall it is among the plan's faults.
func (p *fleetPlanner) planMember(ctx context.Context, cluster inventory.Cluster) (*report.Report, error) {
	spec, err := p.content.For(cluster.Name, cluster.Labels)
	if err != nil {
		return report.NewReport(p.fleet.Name, &engine.Preview{Faults: []*fault.Fault{fault.From(err)}}, p.full), nil
	}
	ctx, stop := context.WithTimeout(ctx, planLimit)
	defer stop()
	config, readsAll, err := p.reach(ctx, cluster)
	if err != nil {
		return nil, err
	}
	c, query, err := newQuery(ctx, config)
	if err != nil {
		return nil, err
	}
	live, err := storedBundle(ctx, c, p.fleet.Name)
	if err != nil {
		return nil, err
	}
	if live != nil && live.Spec.Vars[content.OperatorVar] != "" { // Only the hub knows the operator that it installs.
		spec.Vars[content.OperatorVar] = live.Spec.Vars[content.OperatorVar]
	}
	wanted := &v1alpha1.PlatformBundle{ObjectMeta: metav1.ObjectMeta{Name: p.fleet.Name}, Spec: *spec}
	copies, changedCopies := p.compareCopies(ctx, c)
	var result *engine.Preview
	if readsAll {
		query.Pipeline = p.pipeline
		if query.Config, err = offline.Overlay(config, copies); err != nil {
			return nil, err
		}
		if result, err = p.previewOne(ctx, c, config, query, candidate{name: wanted.Name, bundle: wanted}); err != nil {
			return nil, err
		}
	} else {
		result = previewSpec(live, wanted)
	}
	if len(changedCopies) > 0 {
		result.Notes = append(result.Notes, "The hub first writes "+fault.Few(changedCopies, 5, ", ")+".")
	}
	result.Faults = append(result.Faults, p.obstacles(ctx, config, live)...)
	plan := report.NewReport(wanted.Name, result, p.full)
	plan.Changed, plan.SpecOnly = plan.Changed || len(changedCopies) > 0, !readsAll
	return plan, nil
}

// reach returns a way to a member, and whether it may read all of the member's objects. The hub's own login often may
// not. Then the user's contexts for the same server are tried, and the operator's account, as which join lets it act.
func (p *fleetPlanner) reach(ctx context.Context, cluster inventory.Cluster) (_ *rest.Config, readsAll bool, _ error) {
	if name := p.choice.contexts[cluster.Name]; name != "" {
		config, err := p.contextConfig(name)
		if err == nil {
			_, err = mayReadAll(ctx, config)
		}
		return config, true, err
	}
	if cluster.Err != nil {
		return nil, false, cluster.Err
	}
	hubs := member.Config(cluster.Access, member.Options{AllowLoopback: true, UserAgent: "kubectl-bundle/" + p.Version})
	readsAll, err := mayReadAll(ctx, hubs)
	if err != nil || readsAll {
		return hubs, readsAll, err
	}
	asOperator := rest.CopyConfig(hubs)
	asOperator.Impersonate.UserName = "system:serviceaccount:" + operator.Namespace + ":" + operator.Name
	for _, config := range append(p.configsFor(cluster.Access.Config().Host), asOperator) {
		if readsAll, _ := mayReadAll(ctx, config); readsAll {
			return config, true, nil
		}
	}
	return hubs, false, nil
}

func mayReadAll(ctx context.Context, config *rest.Config) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	reviews, err := authorizationclient.NewForConfig(config)
	if err != nil {
		return false, err
	}
	review, err := reviews.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Group: "*", Resource: "*"},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return false, explainSilentMember(err)
	}
	return review.Status.Allowed, nil
}

// explainSilentMember words the failure of the first request to a member as the hub would, whatever the request was.
func explainSilentMember(err error) error {
	cause := member.Describe(err)
	if answer, ok := errors.AsType[*apierrors.StatusError](cause); ok {
		code := int(answer.Status().Code)
		cause = fmt.Errorf("the API server answers %d %s: check it, and any proxy before it",
			code, http.StatusText(code))
	}
	if f := fault.From(cause); f.Reason != v1alpha1.ReasonClusterUnavailable {
		return f
	}
	return fault.Transientf(v1alpha1.ReasonUnreachable, "%s", fault.Steady(explainRequest(cause).Error()))
}

// configsFor returns the contexts of the user's kubeconfig that lead to a server.
func (e *Env) configsFor(server string) (configs []*rest.Config) {
	kubeconfig, _ := e.Flags.ToRawKubeConfigLoader().RawConfig() // It has led to the hub.
	for _, name := range slices.Sorted(maps.Keys(kubeconfig.Contexts)) {
		cluster := kubeconfig.Clusters[kubeconfig.Contexts[name].Cluster]
		if cluster == nil || strings.TrimSuffix(cluster.Server, "/") != strings.TrimSuffix(server, "/") {
			continue
		}
		if config, err := e.contextConfig(name); err == nil {
			configs = append(configs, config)
		}
	}
	return configs
}

// contextConfig leaves out the connection flags, which are for the hub.
func (e *Env) contextConfig(name string) (*rest.Config, error) {
	kubeconfig, _ := e.Flags.ToRawKubeConfigLoader().RawConfig() // It has led to the hub.
	config, err := clientcmd.NewNonInteractiveClientConfig(kubeconfig, name, &clientcmd.ConfigOverrides{}, nil).
		ClientConfig()
	if err != nil {
		return nil, fault.Invalidf(v1alpha1.ReasonKubeconfigInvalid,
			"reading context %q of your kubeconfig: %v; see `kubectl config get-contexts`", name, err)
	}
	config.QPS, config.UserAgent = -1, "kubectl-bundle/"+e.Version
	return config, nil
}

// compareCopies returns the fleet's copies as documents, and the names of those that a member lacks or has otherwise.
func (p *fleetPlanner) compareCopies(ctx context.Context, c *kube.Cluster) (all []manifest.Document, changed []string) {
	for _, wanted := range p.content.Copies {
		fields, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted.Object()) // It is a built-in type.
		all = append(all, manifest.Document{Fields: fields})
		live, _ := c.Get(ctx, kube.DataRef(wanted.ID())) // What cannot be read counts as missing.
		if live == nil || !maps.EqualFunc(manifest.DataOf(live), wanted.Data, bytes.Equal) {
			changed = append(changed, wanted.ID().String())
		}
	}
	return all, changed
}

// obstacles returns what would keep the hub from writing its bundle in a member. live may be nil.
func (p *fleetPlanner) obstacles(
	ctx context.Context, config *rest.Config, live *v1alpha1.PlatformBundle,
) []*fault.Fault {
	if live != nil && !p.fleet.Spec.Adopt && !p.wrote(ctx, live) {
		return []*fault.Fault{fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"the cluster has a bundle %s that this fleet did not write: set spec.adopt to take it over", live.Name)}
	}
	if live != nil || p.fleet.Spec.Operator != nil {
		return nil
	}
	bundles, err := newBundleClient(config)
	if err == nil {
		_, err = bundles.List(ctx, metav1.ListOptions{Limit: 1})
	}
	if !apierrors.IsNotFound(err) {
		return nil
	}
	return []*fault.Fault{fault.Blockedf(v1alpha1.ReasonOperatorMissing,
		"the cluster does not serve PlatformBundles: install the operator there, or set spec.operator")}
}

// wrote reports whether a bundle is this fleet's, and not that of another hub's fleet of the same name. A user who may
// not read what tells them apart gets the benefit of the doubt.
func (p *fleetPlanner) wrote(ctx context.Context, live *v1alpha1.PlatformBundle) bool {
	if report.FleetOf(live) != p.fleet.Name {
		return false
	}
	var system corev1.Namespace
	err := p.hub.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
	if err != nil || live.Annotations[v1alpha1.FleetAnnotation] == string(system.UID)+"/"+p.fleet.Name {
		return true
	}
	// A hub that was restored into a new cluster keeps its old stamp.
	var records v1alpha1.PlatformFleetMemberList
	err = p.hub.List(ctx, &records, client.MatchingLabels{v1alpha1.FleetLabel: p.fleet.Name})
	return err != nil || slices.ContainsFunc(records.Items, func(record v1alpha1.PlatformFleetMember) bool {
		return record.Status.Applied.BundleUID == live.UID
	})
}

// previewSpec is the plan of a member whose objects cannot be read. It names what changes in the bundle, and quotes
// nothing of it, as values and inline manifests may hold secrets. live may be nil.
func previewSpec(live, wanted *v1alpha1.PlatformBundle) *engine.Preview {
	result := &engine.Preview{Notes: []string{"The hub's login may not read this cluster's objects, so what they " +
		"undergo is not known. To see it, add --member-context NAME=CONTEXT."}}
	change := decide.Change{
		Action: decide.Create, Version: v1alpha1.GroupVersion.Version,
		ID: manifest.ID{Group: v1alpha1.GroupVersion.Group, Kind: bundleKind, Name: wanted.Name},
	}
	if live != nil {
		change.Action, change.Why = decide.Update, strings.Join(specChanges(live, wanted), "; ")
	}
	if live == nil || change.Why != "" {
		result.Changes = []decide.Change{change}
	}
	return result
}

// specChanges names the components that differ, with their fields that do, and then the other fields.
func specChanges(before, after *v1alpha1.PlatformBundle) (changes []string) {
	was, is := specFields(before), specFields(after)
	old := map[string]manifest.Fields{}
	for _, phase := range manifest.Maps(was, "phases") {
		for _, component := range manifest.Maps(phase, "components") {
			old[manifest.Text(component, "name")] = component
		}
		phase["components"] = nil
	}
	for _, phase := range manifest.Maps(is, "phases") {
		for _, component := range manifest.Maps(phase, "components") {
			name := manifest.Text(component, "name")
			if old[name] == nil {
				changes = append(changes, "component "+name+" is added")
			} else if keys := differingKeys(old[name], component); len(keys) > 0 {
				changes = append(changes, "component "+name+" changes in "+strings.Join(keys, ", "))
			}
		}
		phase["components"] = nil
	}
	for _, name := range removedComponents(&before.Spec, &after.Spec) {
		changes = append(changes, "component "+name+" is removed")
	}
	for _, spec := range []manifest.Fields{was, is} {
		delete(spec, "suspend")
		delete(manifest.Map(spec, "vars"), content.CopiesVar) // The copies are compared themselves.
	}
	if keys := differingKeys(was, is); len(keys) > 0 {
		changes = append(changes, "the bundle changes in "+strings.Join(keys, ", "))
	}
	return changes
}

func differingKeys(a, b manifest.Fields) []string {
	return slices.DeleteFunc(sets.List(sets.KeySet(a).Union(sets.KeySet(b))), func(key string) bool {
		return reflect.DeepEqual(a[key], b[key])
	})
}
