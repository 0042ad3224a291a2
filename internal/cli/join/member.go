package join

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fleet/operator"
)

// accountLabel marks what was made in a member for the ServiceAccount that it names.
const accountLabel = "platformbundle.io/hub-account"

func newClient(config *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme})
}

// identify returns the UID of a cluster's kube-system.
func identify(ctx context.Context, c client.Client) (types.UID, error) {
	var system corev1.Namespace
	err := c.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, &system)
	return system.UID, err
}

// ensureNamespace only reads one that exists, for a user who may not create any.
func ensureNamespace(ctx context.Context, c client.Client, name string) (*corev1.Namespace, error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	_, err := controllerutil.CreateOrUpdate(ctx, c, namespace, func() error { return nil })
	return namespace, err
}

// memberCluster is a member, as the user reaches it.
type memberCluster struct {
	client.Client
	config *rest.Config
	id     types.UID
}

func connect(ctx context.Context, config *rest.Config) (*memberCluster, error) {
	c, err := newClient(config)
	if err != nil {
		return nil, err
	}
	id, err := identify(ctx, c)
	return &memberCluster{Client: c, config: config, id: id}, err
}

// memberFacts is what a member has that bears on the hub's rights.
type memberFacts struct {
	// served is set if it has the PlatformBundle API.
	served bool
	// operator is the ServiceAccount of the operator that it has, or will get.
	operator v1alpha1.ObjectReference
	// accounts holds the serviceAccountRef of each bundle.
	accounts map[string]*v1alpha1.ObjectReference
}

func (m *memberCluster) inspect(ctx context.Context) (memberFacts, error) {
	s := memberFacts{
		operator: v1alpha1.ObjectReference{Namespace: operator.Namespace, Name: operator.Name},
		accounts: map[string]*v1alpha1.ObjectReference{},
	}
	var binding rbacv1.ClusterRoleBinding
	if err := m.Get(ctx, client.ObjectKey{Name: operator.Name}, &binding); client.IgnoreNotFound(err) != nil {
		return s, err
	}
	for _, subject := range binding.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind && subject.Name == operator.Name {
			s.operator.Namespace = subject.Namespace
		}
	}
	var bundles v1alpha1.PlatformBundleList
	err := m.List(ctx, &bundles)
	if meta.IsNoMatchError(err) {
		return s, nil
	}
	s.served = true
	for _, bundle := range bundles.Items {
		s.accounts[bundle.Name] = bundle.Spec.ServiceAccountRef
	}
	return s, err
}

// put creates an object of an account, or updates it if fill changes it.
func (m *memberCluster) put(ctx context.Context, account, namespace string, object client.Object, fill func()) error {
	object.SetName(account)
	object.SetNamespace(namespace)
	_, err := controllerutil.CreateOrUpdate(ctx, m, object, func() error {
		object.SetLabels(labels.Merge(object.GetLabels(), labels.Set{accountLabel: account}))
		fill()
		return nil
	})
	return err
}

// grant gives an account exactly the rules, which are by namespace.
func (m *memberCluster) grant(ctx context.Context, account string, rules map[string][]rbacv1.PolicyRule) error {
	if _, err := ensureNamespace(ctx, m, operator.Namespace); err != nil {
		return err
	}
	if err := m.put(ctx, account, operator.Namespace, &corev1.ServiceAccount{}, func() {}); err != nil {
		return err
	}
	for _, namespace := range slices.Sorted(maps.Keys(rules)) {
		if err := m.grantIn(ctx, account, namespace, rules[namespace]); err != nil {
			return err
		}
	}
	_, err := m.deleteOf(ctx, account, namespacedRBAC, rules)
	return err
}

func (m *memberCluster) grantIn(ctx context.Context, account, namespace string, rules []rbacv1.PolicyRule) error {
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: operator.Namespace, Name: account}}
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: account}
	if namespace == "" {
		role, binding := &rbacv1.ClusterRole{}, &rbacv1.ClusterRoleBinding{}
		if err := m.put(ctx, account, "", role, func() { role.Rules = rules }); err != nil {
			return err
		}
		return m.put(ctx, account, "", binding, func() { binding.RoleRef, binding.Subjects = ref, subjects })
	}
	if _, err := ensureNamespace(ctx, m, namespace); err != nil {
		return err
	}
	ref.Kind = "Role"
	role, binding := &rbacv1.Role{}, &rbacv1.RoleBinding{}
	if err := m.put(ctx, account, namespace, role, func() { role.Rules = rules }); err != nil {
		return err
	}
	return m.put(ctx, account, namespace, binding, func() { binding.RoleRef, binding.Subjects = ref, subjects })
}

var (
	namespacedRBAC = []schema.GroupVersionKind{
		rbacv1.SchemeGroupVersion.WithKind("RoleBinding"), rbacv1.SchemeGroupVersion.WithKind("Role"),
	}
	// allOfAccount starts with the ServiceAccount, whose end is that of its tokens.
	allOfAccount = append([]schema.GroupVersionKind{
		corev1.SchemeGroupVersion.WithKind("ServiceAccount"), corev1.SchemeGroupVersion.WithKind("Secret"),
		rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding"), rbacv1.SchemeGroupVersion.WithKind("ClusterRole"),
	}, namespacedRBAC...)
)

// deleteOf deletes an account's objects of some kinds, except in the namespaces that keep rules, and counts them.
func (m *memberCluster) deleteOf(
	ctx context.Context, account string, kinds []schema.GroupVersionKind, keep map[string][]rbacv1.PolicyRule,
) (deleted int, err error) {
	for _, kind := range kinds {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(kind)
		if err := m.List(ctx, &list, client.MatchingLabels{accountLabel: account}); err != nil {
			return deleted, fmt.Errorf("listing %ss: %w", kind.Kind, err)
		}
		for _, object := range list.Items {
			if keep[object.Namespace] != nil {
				continue
			}
			object.SetGroupVersionKind(kind)
			if err := m.Delete(ctx, &object); client.IgnoreNotFound(err) != nil {
				return deleted, err
			}
			deleted++
		}
	}
	return deleted, nil
}
