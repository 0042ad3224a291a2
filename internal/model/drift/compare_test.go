package drift

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const us = "platformbundle"

func parse(t *testing.T, text string) manifest.Fields {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	fields, err := manifest.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return fields
}

// managedBy gives a live object our field set, and that of the manager "editor".
func managedBy(actual, ours, theirs manifest.Fields) manifest.Fields {
	manifest.EnsureMap(actual, "metadata")["managedFields"] = []any{
		manifest.Fields{"manager": us, "operation": "Apply", "fieldsV1": ours},
		manifest.Fields{"manager": "editor", "operation": "Update", "fieldsV1": theirs},
	}
	return actual
}

// scenario has its objects and field sets in YAML.
type scenario struct {
	desired, actual, ours, theirs string
	ignored, managers             []string
	upgrade, autoscaled           bool

	want []Change
	// applies is what Compare leaves of desired. The default is all of it.
	applies string
}

func check(t *testing.T, scenarios map[string]scenario) {
	t.Helper()
	for name, s := range scenarios {
		t.Run(name, func(t *testing.T) {
			g, desired := NewWithT(t), parse(t, s.desired)
			comparison := Comparison{
				Manager: us, Applied: !s.upgrade, Ignored: s.ignored, Managers: s.managers, Autoscaled: func() bool { return s.autoscaled },
			}
			g.Expect(comparison.Compare(desired, managedBy(parse(t, s.actual), parse(t, s.ours), parse(t, s.theirs)))).
				To(Equal(s.want))
			g.Expect(desired).To(Equal(parse(t, cmp.Or(s.applies, s.desired))))
		})
	}
}

func edited(field, pointer string) []Change {
	return []Change{{Field: field, Pointer: pointer, Manager: "editor"}}
}

func TestFields(t *testing.T) {
	const a, b, both = `f:data: {f:a: {}}`, `f:data: {f:b: {}}`, `f:data: {f:a: {}, f:b: {}}`
	check(t, map[string]scenario{
		"added by another": {desired: `data: {a: 1}`, actual: `data: {a: 1, b: 2}`, ours: a, theirs: b},
		"changed":          {desired: `data: {a: 1, b: 2}`, actual: `data: {a: 1, b: 3}`, ours: a, theirs: b, want: edited(".data.b", "/data/b")},
		"removed": {
			desired: `data: {a: 1, b: 2}`, actual: `data: {a: 1}`, ours: a,
			want: []Change{{Field: ".data.b", Pointer: "/data/b", Removed: true}},
		},
		"removed with its map": {
			desired: `data: {a: 1}`, actual: `{}`, want: []Change{{Field: ".data.a", Pointer: "/data/a", Removed: true}},
		},
		"a lost field comes before one that we still own": {
			desired: `data: {a: 1, b: 2}`, actual: `data: {a: 8, b: 9}`, ours: a, theirs: b,
			want: []Change{{Field: ".data.b", Pointer: "/data/b", Manager: "editor"}, {Field: ".data.a", Pointer: "/data/a"}},
		},
		"a key that needs escaping": {
			desired: `data: {x/y~z: 1}`, actual: `data: {x/y~z: 2}`, theirs: `f:data: {f:x/y~z: {}}`, want: edited(".data.x/y~z", "/data/x~1y~0z"),
		},
		"zero values that the server leaves out": {
			desired: `data: {a: false, b: "", c: 0, d: [], e: {}}`, actual: `data: {}`, ours: `f:data: {f:a: {}, f:b: {}, f:c: {}}`,
		},
		"ours, and not declared": {
			desired: `data: {a: 1}`, actual: `data: {a: 1, b: 2}`, ours: both, want: []Change{{Field: ".data.b", Pointer: "/data/b"}},
		},
		"ours, and dropped by an upgrade": {desired: `data: {a: 1}`, actual: `data: {a: 1, b: 2}`, ours: both, upgrade: true},
		"a zero value that another has removed": {
			desired: `data: {a: 1, b: false}`, actual: `data: {a: 1}`, ours: a, want: []Change{{Field: ".data.b", Pointer: "/data/b", Removed: true}},
		},
		"changed and added by an upgrade": {desired: `data: {a: 2, b: 2}`, actual: `data: {a: 1}`, ours: a, upgrade: true},
		"changed by another before an upgrade": {
			desired: `data: {b: 2}`, actual: `data: {b: 3}`, theirs: b, upgrade: true, want: edited(".data.b", "/data/b"),
		},
	})
}

func TestListItems(t *testing.T) {
	const (
		env    = `env: [{name: a, value: 1}, {name: b, value: 2}]`
		onlyA  = `f:env: {'k:{"name":"a"}': {f:name: {}, f:value: {}}}`
		nameB  = `f:env: {'k:{"name":"a"}': {f:name: {}, f:value: {}}, 'k:{"name":"b"}': {f:name: {}}}`
		valueB = `f:env: {'k:{"name":"b"}': {f:value: {}}}`
	)
	check(t, map[string]scenario{
		"reordered and added to": {
			desired: env, actual: `env: [{name: c}, {name: b, value: 2}, {name: a, value: 1}]`, ours: nameB, theirs: valueB,
		},
		"changed, and named by its place in the bundle": {
			desired: env, actual: `env: [{name: b, value: 3}, {name: a, value: 1}]`, ours: nameB, theirs: valueB,
			want: edited(".env[name=b].value", "/env/1/value"),
		},
		"removed": {
			desired: env, actual: `env: [{name: a, value: 1}]`, ours: onlyA, want: []Change{{Field: ".env[name=b]", Pointer: "/env/1", Removed: true}},
		},
		"in place, and owned by nobody": {desired: env, actual: env, ours: onlyA},
		"removed and ignored": {
			desired: env, actual: `env: [{name: a, value: 1}]`, ours: onlyA, ignored: []string{"/env/1"}, applies: `env: [{name: a, value: 1}]`,
		},
		"changed under a wildcard": {
			desired: env, actual: `env: [{name: a, value: 1}, {name: b, value: 3}]`, ours: nameB, theirs: valueB, ignored: []string{"/env/*/value"},
			applies: `env: [{name: a, value: 1}, {name: b}]`,
		},
		"with a key left to its default": {
			desired: `ports: [{port: 80, targetPort: 8080}]`, actual: `ports: [{port: 80, protocol: TCP, targetPort: 9090}]`,
			theirs: `f:ports: {'k:{"port":80,"protocol":"TCP"}': {f:targetPort: {}}}`, want: edited(".ports[0].targetPort", "/ports/0/targetPort"),
		},
		"added to a set":    {desired: `set: [a]`, actual: `set: [b, a]`, ours: `f:set: {'v:"a"': {}}`, theirs: `f:set: {'v:"b"': {}}`},
		"replaced in a set": {desired: `set: [a]`, actual: `set: [b]`, theirs: `f:set: {'v:"b"': {}}`, want: edited(".set", "/set")},
		"added to a set of maps": {
			desired: `set: [{a: 1}]`, actual: `set: [{a: 2}, {a: 1}]`, ours: `f:set: {'v:{"a":1}': {}}`, theirs: `f:set: {'v:{"a":2}': {}}`,
		},
	})
}

func TestAtomicValues(t *testing.T) {
	const rules, whole = `rules: [{verbs: [get], resources: [pods]}]`, `f:rules: {}`
	check(t, map[string]scenario{
		"a list with defaults": {desired: rules, actual: `rules: [{verbs: [get], resources: [pods], scope: all}]`, ours: whole},
		"a list that has grown": {
			desired: rules, actual: `rules: [{verbs: [get], resources: [pods]}, {verbs: [list]}]`, theirs: whole, want: edited(".rules", "/rules"),
		},
		"an ignored path in a list": {
			desired: rules, actual: `rules: [{verbs: [list], resources: [pods]}]`, theirs: whole, ignored: []string{"/rules/*/verbs"},
			applies: `rules: [{verbs: [list], resources: [pods]}]`,
		},
		"an ignored path beside a change": {
			desired: rules, actual: `rules: [{verbs: [list], resources: [secrets]}]`, theirs: whole, ignored: []string{"/rules/0/verbs"},
			want: edited(".rules", "/rules"), applies: `rules: [{verbs: [list], resources: [pods]}]`,
		},
		"a map that has grown": {
			desired: `selector: {a: 1}`, actual: `selector: {a: 1, b: 2}`, theirs: `f:selector: {}`, want: edited(".selector", "/selector"),
		},
		"a map with defaults": {desired: `selector: {a: 1}`, actual: `selector: {a: 1, b: 2}`, ours: `f:selector: {}`},
		"an ignored key that is added to a map": {
			desired: `selector: {a: 1}`, actual: `selector: {a: 1, b: 2}`, theirs: `f:selector: {}`, ignored: []string{"/selector/b"},
			applies: `selector: {a: 1, b: 2}`,
		},
	})
}

func TestIgnoreRules(t *testing.T) {
	const desired, actual, a, b = `data: {a: 1, x/y: 2}`, `data: {a: 1, x/y: 3}`, `f:data: {f:a: {}}`, `f:data: {f:x/y: {}}`
	ceded, kept := scenario{applies: `data: {a: 1}`}, scenario{want: edited(".data.x/y", "/data/x~1y")}
	under := func(s scenario, paths, managers []string) scenario {
		s.desired, s.actual, s.ours, s.theirs, s.ignored, s.managers = desired, actual, a, b, paths, managers
		return s
	}
	check(t, map[string]scenario{
		"the field":       under(ceded, []string{"/data/x~1y"}, nil),
		"its parent":      under(ceded, []string{"/data"}, nil),
		"a wildcard":      under(ceded, []string{"/*/x~1y"}, nil),
		"another field":   under(kept, []string{"/data/a", "/data/x/y"}, nil),
		"its manager":     under(ceded, nil, []string{"editor"}),
		"another manager": under(kept, nil, []string{"tuner"}),
		"a field that only we own is sent as it is, since leaving it out would delete it": {
			desired: desired, actual: actual, ours: b, ignored: []string{"/data"}, applies: actual,
		},
		"an upgrade still changes a field that nobody has touched": {
			desired: desired, actual: actual, ours: b, ignored: []string{"/data"}, upgrade: true,
		},
	})
}

func TestReplicas(t *testing.T) {
	const two, five, none, replicas = `spec: {replicas: 2}`, `spec: {replicas: 5}`, `spec: {}`, `f:spec: {f:replicas: {}}`
	check(t, map[string]scenario{
		"scaled by hand":                    {desired: two, actual: five, theirs: replicas, want: edited(".spec.replicas", "/spec/replicas")},
		"autoscaled":                        {desired: two, actual: five, theirs: replicas, autoscaled: true, applies: none},
		"dropped":                           {desired: none, actual: five, ours: replicas, upgrade: true},
		"dropped for an autoscaler":         {desired: none, actual: five, ours: replicas, upgrade: true, autoscaled: true, applies: five},
		"dropped once the autoscaler acted": {desired: none, actual: five, theirs: replicas, upgrade: true, autoscaled: true},
	})
}

func TestKappLabels(t *testing.T) {
	spec := func(labels string) string {
		return `spec: {selector: {matchLabels: {` + labels + `}}, template: {metadata: {labels: {` + labels + `}}}}`
	}
	const deployment, widget = "apiVersion: apps/v1\nkind: Deployment\n", "apiVersion: example.com/v1\nkind: Widget\n"
	declared, live := spec("app: web"), spec("app: web, kapp.k14s.io/app: id, team: a")
	check(t, map[string]scenario{
		"stay in a workload":        {desired: deployment + declared, actual: deployment + live, applies: deployment + spec("app: web, kapp.k14s.io/app: id")},
		"are not kept in any other": {desired: widget + declared, actual: widget + live},
	})
}

func TestQuantities(t *testing.T) {
	stored := func(desired, actual string, want ...Change) scenario {
		return scenario{desired: "cpu: " + desired, actual: "cpu: " + actual, ours: `f:cpu: {}`, want: want}
	}
	changed := Change{Field: ".cpu", Pointer: "/cpu"}
	check(t, map[string]scenario{
		"a fraction":                stored(`0.5`, `500m`),
		"a larger unit":             stored(`1024Mi`, `1Gi`),
		"a number as text":          stored(`2`, `"2"`),
		"another amount":            stored(`500m`, `600m`, changed),
		"not the server's spelling": stored(`1Gi`, `1024Mi`, changed),
		"two versions":              stored(`"1.10"`, `"1.1"`, changed),
	})
}

func TestChangeNamesItsManager(t *testing.T) {
	for change, want := range map[*Change]string{
		{Field: ".a", Manager: "editor"}: ".a was changed by editor",
		{Field: ".a"}:                    ".a was changed",
		{Field: ".a", Removed: true}:     ".a was removed",
	} {
		NewWithT(t).Expect(change.String()).To(Equal(want))
	}
}
