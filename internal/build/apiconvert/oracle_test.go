package apiconvert

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"testing"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	podDefaults = "imagePullPolicy=IfNotPresent|resources={}|terminationMessagePath=/dev/termination-log|" +
		"terminationMessagePolicy=File|dnsPolicy=ClusterFirst|restartPolicy=Always|schedulerName=default-scheduler|" +
		"securityContext={}|terminationGracePeriodSeconds=30"
	matchDefaults = `(namespace|object)Selector={}|scope=\*`
	// markers stand in for spec.preserveUnknownFields, which no new CRD may set.
	markers = "spec.preserveUnknownFields=|x-kubernetes-preserve-unknown-fields=true|openAPIV3Schema.type=object"
)

// unchangedDefaults matches, by kind, the fields that the oracle fills in and that the successor fills in alike. We
// leave them out, so as not to own them.
var unchangedDefaults = map[string][]string{
	"APIService": {"port=443"},
	"CSIDriver": {
		"attachRequired=true", "fsGroupPolicy=ReadWriteOnceWithFSType", "requiresRepublish=false", "storageCapacity=false",
		"volumeLifecycleModes.0=Persistent",
	},
	"CronJob": {podDefaults, "concurrencyPolicy=Allow", "failedJobsHistoryLimit=1",
		"successfulJobsHistoryLimit=3", "suspend=false"},
	"CustomResourceDefinition": {"strategy=None", "port=443", "listKind=.*List", "singular=.*"},
	"DaemonSet": {podDefaults, "revisionHistoryLimit=10", "type=RollingUpdate", "maxSurge=0",
		"maxUnavailable=1"},
	"Deployment": {
		podDefaults, "replicas=1", "revisionHistoryLimit=10", "progressDeadlineSeconds=600", "type=RollingUpdate",
		"max(Surge|Unavailable)=25%",
	},
	"HorizontalPodAutoscaler":      {"minReplicas=1"},
	"MutatingWebhookConfiguration": {matchDefaults, "port=443", "reinvocationPolicy=Never"},
	"NetworkPolicy":                {"policyTypes.0=Ingress"},
	"PriorityClass":                {"preemptionPolicy=PreemptLowerPriority"},
	"PriorityLevelConfiguration":   {"lendablePercent=0", "nominalConcurrencyShares=30"},
	"ReplicaSet":                   {podDefaults, "replicas=1"},
	"RoleBinding":                  {"roleRef.apiGroup=rbac.authorization.k8s.io"},
	"StatefulSet": {
		podDefaults, "replicas=1", "revisionHistoryLimit=10", "type=RollingUpdate", "partition=0",
		"podManagementPolicy=OrderedReady", "when(Deleted|Scaled)=Retain",
	},
	"StorageClass":                   {"reclaimPolicy=Delete", "volumeBindingMode=Immediate"},
	"ValidatingAdmissionPolicy":      {matchDefaults, "failurePolicy=Fail", "matchPolicy=Equivalent"},
	"ValidatingWebhookConfiguration": {matchDefaults},
}

// departures matches, by object, our value of each field in which we differ from the oracle on purpose.
var departures = map[string][]string{
	// The oracle reads back what v1 does not accept in a new object.
	"CustomResourceDefinition bares.example.com":     {markers},
	"CustomResourceDefinition claims.example.k8s.io": {markers, "api-approved.kubernetes.io=unapproved.*"},
	"CustomResourceDefinition looses.example.com":    {markers, "openAPIV3Schema.*"},
	"CustomResourceDefinition shareds.example.com":   {markers},
	"MutatingWebhookConfiguration defaults":          {"sideEffects=NoneOnDryRun"},
	"ValidatingWebhookConfiguration duplicates":      {"0.sideEffects=NoneOnDryRun", "1.name=check-3.example.com"},
	// It keeps in annotations what only the old version has.
	"DaemonSet default/extensions-defaults":  {"deprecated.daemonset.template.generation="},
	"DaemonSet default/extensions-rolling":   {"deprecated.daemonset.template.generation="},
	"DaemonSet default/v1beta2":              {"deprecated.daemonset.template.generation="},
	"Deployment default/extensions-explicit": {"deprecated.deployment.rollback.to="},
	// It does not follow references.
	"HorizontalPodAutoscaler default/moved-targets": {"scaleTargetRef.apiVersion=apps/v1",
		"describedObject.apiVersion=networking.k8s.io/v1"},
	// It loses the container's name.
	"HorizontalPodAutoscaler default/every-metric": {"containerResource.container=app"},
	// Normalising removes the empty map.
	"PriorityLevelConfiguration zero-is-zero": {"metadata.annotations={}"},
}

// withoutOracle holds schemas that only servers before 1.21 accepted, if any did.
const withoutOracle = "ancients.example.com"

func TestAgreesWithKubernetes(t *testing.T) {
	for _, file := range fixtureFiles(t) {
		recorded := map[manifest.ID]manifest.Fields{}
		for _, object := range read(t, "testdata", "oracle", file) {
			recorded[manifest.IDOf(object)] = object
		}
		for _, ours := range read(t, "testdata", "old", file) {
			mustConvert(t, ours)
			id := manifest.IDOf(ours)
			if theirs := recorded[id]; theirs != nil {
				delete(ours, "status")
				compareWithOracle(t, id, leaves(ours), leaves(theirs))
			} else if id.Name != withoutOracle {
				t.Errorf("%s has no recorded conversion: run hack/legacyoracle", id)
			}
		}
	}
}

func compareWithOracle(t *testing.T, id manifest.ID, ours, theirs map[string]string) {
	t.Helper()
	all := maps.Clone(ours)
	maps.Copy(all, theirs)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		switch {
		case ours[path] == theirs[path]:
		case ours[path] == "" && matchesAny(unchangedDefaults[id.Kind], path+"="+theirs[path]):
		case matchesAny(departures[id.String()], path+"="+ours[path]):
		default:
			t.Errorf("%s: %s is %q, and %q in Kubernetes' conversion", id, path, ours[path], theirs[path])
		}
	}
}

// matchesAny reports whether one of the expressions matches the end of a "path=value".
func matchesAny(patterns []string, leaf string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return regexp.MustCompile(`\.(` + pattern + `)$`).MatchString(leaf)
	})
}

// leaves returns an object's scalars and empty maps by path.
func leaves(object manifest.Fields) map[string]string {
	found := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case nil:
		case manifest.Fields:
			if len(value) == 0 {
				found[path] = "{}"
			}
			for key, child := range value {
				walk(path+"."+key, child)
			}
		case []any:
			for i, item := range value {
				walk(fmt.Sprintf("%s.%d", path, i), item)
			}
		default:
			found[path] = fmt.Sprint(value)
		}
	}
	walk("", object)
	return found
}
