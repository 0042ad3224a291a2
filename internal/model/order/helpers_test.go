package order_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// component holds objects as YAML documents.
type component struct {
	name, namespace string
	objects         []string
}

func of(name string, objects ...string) component { return component{name: name, objects: objects} }

// phases are named p0, p1 and so on.
type phases [][]component

func (ps phases) release(tb testing.TB) *release.Release {
	tb.Helper()
	r := &release.Release{}
	for i, components := range ps {
		phase := release.Phase{Name: fmt.Sprint("p", i)}
		for _, c := range components {
			phase.Components = append(phase.Components, c.render(tb))
		}
		r.Phases = append(r.Phases, phase)
	}
	return r
}

func (c component) render(tb testing.TB) *release.Component {
	tb.Helper()
	documents, err := manifest.Decode(c.name+".yaml", []byte(strings.Join(c.objects, "\n---\n")))
	if err != nil {
		tb.Fatal(err)
	}
	rendered := &release.Component{Provenance: release.Provenance{Name: c.name, Namespace: c.namespace}}
	for _, document := range documents {
		object, err := manifest.NewObject(document.Origin, document.Fields)
		if err != nil {
			tb.Fatal(err)
		}
		rendered.Objects = append(rendered.Objects, object)
	}
	return rendered
}

// build plans for a cluster whose namespace "meshed" is labelled for injection.
func build(r *release.Release) (*order.Plan, []*fault.Fault) {
	return order.Build(r, order.Surroundings{
		NamespaceLabels: func(name string) map[string]string {
			return map[string]map[string]string{"meshed": {"inject": "enabled"}}[name]
		},
		Plural: func(kind schema.GroupKind) string { return strings.ToLower(kind.Kind) + "s" },
	})
}

func (ps phases) plan(t *testing.T) *order.Plan {
	t.Helper()
	p, faults := build(ps.release(t))
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	return p
}

// needs lists who waits for whom, by name.
func needs(p *order.Plan) []string {
	var lines []string
	for _, step := range p.Steps {
		for _, need := range step.Needs {
			line := step.ID.Name + " after " + need.Step.ID.Name
			if need.Webhook != "" {
				line += " is ready"
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return lines
}

// object takes a name, or namespace/name, and further fields as flow-style YAML.
func object(apiVersion, kind, key, fields string) string {
	namespace, name, namespaced := strings.Cut(key, "/")
	if !namespaced {
		namespace, name = "", key
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %q, name: %s}, %s}", apiVersion, kind,
		namespace, name, fields)
}

// namespace declares the Namespace "ns".
func namespace(labels string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: ns, labels: {" + labels + "}}}"
}

func configMap(key, data string) string { return object("v1", "ConfigMap", key, "data: {"+data+"}") }

func deployment(key, app, podSpec string) string {
	return object("apps/v1", "Deployment", key,
		"spec: {template: {metadata: {labels: {app: "+app+"}}, spec: {"+podSpec+"}}}")
}

// webhook is a configuration named "hook" that is backed by the Service ns/svc.
func webhook(kind, resource, fields string) string {
	return object("admissionregistration.k8s.io/v1", kind+"WebhookConfiguration", "hook",
		`webhooks: [{name: w, clientConfig: {service: {namespace: ns, name: svc}},
		rules: [{operations: [CREATE], apiGroups: ["*"], resources: [`+resource+"]}], "+fields+"}]")
}

var (
	crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "crd",
		"spec: {group: example.com, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true}]}")
	widget   = object("example.com/v1", "Widget", "ns/widget", "")
	service  = object("v1", "Service", "ns/svc", "spec: {selector: {app: server}}")
	server   = deployment("ns/server", "server", "")
	injector = webhook("Mutating", "pods", "namespaceSelector: {matchLabels: {inject: enabled}}")
	binding  = object("rbac.authorization.k8s.io/v1", "RoleBinding", "ns/binding", "roleRef: {kind: Role, name: role}")
	role     = object("rbac.authorization.k8s.io/v1", "Role", "ns/role", "")
)
