package order

import "github.com/platformbundle/operator/internal/model/manifest"

// Tier is an object's rank inside its phase. Tiers are stored, and spaced so that new ones fit between them.
type Tier int

// The tiers, in the order in which they are applied.
const (
	TierFoundation Tier = 10 // Namespaces and CRDs
	TierConfig     Tier = 20 // ServiceAccounts, roles, configuration, and built-in kinds with no other place
	TierBindings   Tier = 30
	TierWorkloads  Tier = 40 // Services and workloads
	TierAdmission  Tier = 50 // webhook configurations, admission policies and APIServices
	TierInjected   Tier = 60 // workloads, Ingresses and the like that follow another component's webhook
	TierCustom     Tier = 70
)

// Position is an object's place in a rollout.
type Position struct {
	Phase int  `json:"phase"`
	Tier  Tier `json:"tier"`
}

// TierOf returns the tier of an object, whatever else is in its phase.
func TierOf(object *manifest.Object) Tier {
	switch id := object.ID; {
	case id.Is(manifest.Namespace), id.Is(manifest.CRD):
		return TierFoundation
	case id.Is(manifest.RoleBinding), id.Is(manifest.ClusterRoleBinding):
		return TierBindings
	case id.Is(manifest.Service), object.Pod != nil, manifest.IsWorkload(id):
		return TierWorkloads
	case id.Group == manifest.AdmissionGroup, id.Is(manifest.APIService):
		return TierAdmission
	case !manifest.BuiltIn(id.Group):
		return TierCustom
	case id.Kind == "Ingress", id.Kind == "HorizontalPodAutoscaler":
		return TierWorkloads // They point at Services and workloads.
	}
	return TierConfig
}
