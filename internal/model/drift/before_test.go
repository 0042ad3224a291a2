package drift

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/manifest"
)

func TestExceedsFindsAValueThatIsNotDeclared(t *testing.T) {
	for name, c := range map[string]struct {
		actual, desired string
		want            bool
	}{
		"the same":         {`{"a": [{"b": 1}]}`, `{"a": [{"b": 1}]}`, false},
		"another spelling": {`{"a": [{"cpu": "500m"}]}`, `{"a": [{"cpu": "0.5"}]}`, false},
		"an empty map":     {`{"a": [{"b": {}}]}`, `{"a": [{}]}`, true},
		"a key less":       {`{"a": [{}]}`, `{"a": [{"b": 1}]}`, false},
		"a key more":       {`{"a": [{"b": {"c": false}}]}`, `{"a": [{"b": {}}]}`, true},
		"an item more":     {`{"a": [{}, {}]}`, `{"a": [{}]}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			actual, err := manifest.Parse([]byte(c.actual))
			g.Expect(err).NotTo(HaveOccurred())
			desired, err := manifest.Parse([]byte(c.desired))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(exceeds(actual, desired)).To(Equal(c.want))
		})
	}
}

func TestBeforeShowsWhatAnApplyConcerns(t *testing.T) {
	const port = `'k:{"port":80,"protocol":"TCP"}'`
	for name, c := range map[string]struct{ ours, theirs, actual, previous, desired, want string }{
		"no defaults, and nothing that others have added": {
			ours: `{f:a: {}}`, theirs: `{f:b: {}}`, actual: `{a: 1, b: 2, c: 3}`, desired: `{a: 2}`, want: `{a: 1}`},
		"a field that goes, but not one that is shared": {
			ours: `{f:a: {}, f:b: {}}`, theirs: `{f:b: {}}`, actual: `{a: 1, b: 2}`, desired: `{}`, want: `{a: 1}`},
		"the server's spelling as it was written": {
			ours: `{f:cpu: {}, f:quiet: {}}`, actual: `{cpu: 500m}`, desired: `{cpu: "0.5", quiet: false}`, want: `{cpu: "0.5", quiet: false}`},
		"only our items of a list": {
			ours: `{f:ports: {` + port + `: {f:port: {}}}}`, theirs: `{f:ports: {'k:{"port":81,"protocol":"TCP"}': {f:port: {}}}}`,
			actual: `{ports: [{port: 81, protocol: TCP}, {port: 80, protocol: TCP}]}`, desired: `{ports: [{port: 82}]}`, want: `{ports: [{port: 80}]}`},
		"a key that leaves an atomic list": {
			ours: `{f:rules: {}}`, actual: `{rules: [{a: 1, b: 2, scope: all}]}`, previous: `{rules: [{a: 1, b: 2}]}`,
			desired: `{rules: [{a: 1}]}`, want: `{rules: [{a: 1, b: 2}]}`},
		"a label that leaves a selector": {
			theirs: `{f:selector: {}}`, actual: `{selector: {a: b, c: d}}`, desired: `{selector: {a: b}}`, want: `{selector: {a: b, c: d}}`},
		"a zero that an old installer declared too, and not one that is new": {
			theirs: `{f:a: {}}`, actual: `{a: 1}`, previous: `{a: 1, delay: 0}`, desired: `{a: 1, delay: 0, user: 0}`, want: `{a: 1, delay: 0}`},
		"what an old installer declared, and not what it was defaulted": {
			theirs: `{f:a: {}, f:b: {}}`, actual: `{a: 1, b: 2}`, previous: `{a: 1}`, desired: `{}`, want: `{a: 1}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			read := func(text string) manifest.Fields {
				data, err := yaml.YAMLToJSON([]byte(text))
				g.Expect(err).NotTo(HaveOccurred())
				fields, err := manifest.Parse(data)
				g.Expect(err).NotTo(HaveOccurred())
				return fields
			}
			actual := read(c.actual)
			actual["metadata"] = manifest.Fields{"managedFields": []any{
				manifest.Fields{"manager": "us", "operation": "Apply", "fieldsV1": read(c.ours)},
				manifest.Fields{"manager": "them", "operation": "Update", "fieldsV1": read(c.theirs)},
			}}
			g.Expect(Before("us", read(c.desired), read(c.previous), actual)).To(Equal(read(c.want)))
		})
	}
}
