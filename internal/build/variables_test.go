package build

import (
	"encoding/json"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/digest"
)

// These digests are stored. If they changed, an upgrade of the operator would draw every chart's random values again.
func TestDigestsWithoutVariablesStayAsStored(t *testing.T) {
	const patches = `[{"target":{},"patch":"a: \u0026x '${b}'\nc: *x"}]`
	in := inputs{spec: &v1alpha1.Component{Name: "b", Namespace: "a"}, values: []byte(`{"a":"${b}"}`)}
	if err := json.Unmarshal([]byte(patches), &in.spec.Patches); err != nil {
		t.Fatal(err)
	}
	var err error
	if in.patches, err = preparePatches(in.spec.Patches, nil); err != nil {
		t.Fatal(err)
	}
	want := digest.Of("content", `{"a":"${b}"}`, "a/b", "false", digest.Of(patches))
	if got := in.digest("content"); got != want {
		t.Errorf("the input is %s, want %s", got, want)
	}
	spec := &v1alpha1.PlatformBundleSpec{Phases: []v1alpha1.Phase{{Name: "main"}}}
	if got, want := SpecDigest(spec), digest.Of("main"); got != want {
		t.Errorf("the spec's digest is %s, want %s", got, want)
	}
}

func TestSpecDigestCoversVariables(t *testing.T) {
	seen := map[string]string{}
	for _, text := range []string{
		`{}`, `{"vars":{"a":""}}`, `{"vars":{"a":"b"}}`, `{"vars":{"ab":""}}`,
		`{"varsFrom":[{"name":"a"}]}`, `{"varsFrom":[{"name":"a","optional":true}]}`, `{"varsFrom":[{"name":"a","kind":"Secret"}]}`,
		`{"varsFrom":[{"name":"a","namespace":"b"}]}`, `{"varsFrom":[{"name":"a"},{"name":"b"}]}`, `{"varsFrom":[{"name":"b"},{"name":"a"}]}`,
	} {
		var spec v1alpha1.PlatformBundleSpec
		if err := json.Unmarshal([]byte(text), &spec); err != nil {
			t.Fatal(err)
		}
		if other, taken := seen[SpecDigest(&spec)]; taken {
			t.Errorf("%s and %s have one digest", text, other)
		}
		seen[SpecDigest(&spec)] = text
	}
}
