package rbac

import (
	"cmp"
	"context"
	"encoding/json"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/platformbundle/operator/internal/kube"
)

// noNamespace can have no bindings, so a review in it shows the rules that hold everywhere.
const noNamespace = "_"

// Missing returns the permissions that the cluster's ServiceAccount lacks, each once. RBAC's rules cost one request for
// each namespace. Only what they do not allow is put to the server, which may have other authorizers.
func Missing(ctx context.Context, c *kube.Cluster, rollout Rollout) (Needs, error) {
	wanted := &collector{Rollout: rollout, cluster: c}
	wanted.collect()
	wanted.grants(ctx)
	r := &reviewer{cluster: c, rules: map[string][]rbacv1.PolicyRule{}}
	doubts, err := r.doubts(ctx, wanted.needs)
	if err != nil {
		return nil, err
	}
	denied, errs := make([]*Need, len(doubts)), make([]error, len(doubts))
	kube.Concurrently(doubts, func(i int, alike Needs) { denied[i], errs[i] = r.firstDenied(ctx, alike) })
	var missing Needs
	for _, need := range denied {
		if need != nil {
			missing = append(missing, *need)
		}
	}
	return missing, cmp.Or(errs...)
}

type reviewer struct {
	cluster *kube.Cluster
	rules   map[string][]rbacv1.PolicyRule
}

// doubts returns the needs that RBAC does not meet, in groups that differ only in their names.
func (r *reviewer) doubts(ctx context.Context, needs Needs) ([]Needs, error) {
	type likeness struct {
		verb, resource, namespace string
		optional                  bool
	}
	var groups []Needs
	positions := map[likeness]int{}
	for _, need := range needs {
		rule := rbacv1.PolicyRule{
			Verbs:     []string{need.Verb},
			APIGroups: []string{need.Resource.Group}, Resources: []string{need.Resource.Resource},
		}
		if need.Name != "" {
			rule.ResourceNames = []string{need.Name}
		}
		met, err := r.holds(ctx, need.scope(), rule)
		if err == nil && !met && need.Unless != nil {
			met, err = r.holds(ctx, need.GrantedIn, need.Unless...)
		}
		if err != nil {
			return nil, err
		} else if met {
			continue
		}
		like := likeness{need.Verb, need.Resource.String(), need.Namespace, need.Optional}
		if _, known := positions[like]; !known {
			positions[like], groups = len(groups), append(groups, nil)
		}
		groups[positions[like]] = append(groups[positions[like]], need)
	}
	return groups, nil
}

// scope is the namespace in which the server authorizes a request. For a Namespace that is the Namespace itself.
func (n Need) scope() string {
	if n.Resource.Group == "" && n.Resource.Resource == "namespaces" {
		return n.Name
	}
	return n.Namespace
}

func (r *reviewer) holds(ctx context.Context, namespace string, wanted ...rbacv1.PolicyRule) (bool, error) {
	rules, known := r.rules[namespace]
	if !known {
		review := &authorizationv1.SelfSubjectRulesReview{
			TypeMeta: reviewType("SelfSubjectRulesReview"),
			Spec:     authorizationv1.SelfSubjectRulesReviewSpec{Namespace: cmp.Or(namespace, noNamespace)},
		}
		if err := r.ask(ctx, "selfsubjectrulesreviews", review); err != nil {
			return false, err
		}
		for _, rule := range review.Status.ResourceRules {
			rules = append(rules, rbacv1.PolicyRule{
				Verbs: rule.Verbs, APIGroups: rule.APIGroups,
				Resources: rule.Resources, ResourceNames: rule.ResourceNames,
			})
		}
		for _, rule := range review.Status.NonResourceRules {
			rules = append(rules, rbacv1.PolicyRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
		}
		r.rules[namespace] = rules
	}
	covered, _ := validation.Covers(rules, wanted)
	return covered, nil
}

// firstDenied asks for all names at once, and failing that for each, up to the first refusal.
func (r *reviewer) firstDenied(ctx context.Context, alike Needs) (*Need, error) {
	anyName := alike[0]
	anyName.Name = ""
	if allowed, err := r.allows(ctx, anyName); allowed || err != nil {
		return nil, err
	}
	for _, need := range alike {
		if need.Name == "" {
			return &need, nil
		}
		if allowed, err := r.allows(ctx, need); !allowed || err != nil {
			return &need, err
		}
	}
	return nil, nil
}

func (r *reviewer) allows(ctx context.Context, need Need) (bool, error) {
	review := &authorizationv1.SelfSubjectAccessReview{TypeMeta: reviewType("SelfSubjectAccessReview")}
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{
		Verb: need.Verb, Group: need.Resource.Group,
		Resource: need.Resource.Resource, Namespace: need.scope(), Name: need.Name,
	}
	err := r.ask(ctx, "selfsubjectaccessreviews", review)
	return review.Status.Allowed, err
}

func reviewType(kind string) metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: authorizationv1.SchemeGroupVersion.String(), Kind: kind}
}

// ask posts a review, which stores nothing, and fills in its status.
func (r *reviewer) ask(ctx context.Context, resource string, review runtime.Object) error {
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	ref := kube.Ref{Resource: authorizationv1.SchemeGroupVersion.WithResource(resource)}
	answer, err := r.cluster.Create(ctx, ref, body)
	if err != nil {
		return err
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(answer, review)
}
