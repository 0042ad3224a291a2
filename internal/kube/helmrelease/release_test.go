package helmrelease

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"pgregory.net/rapid"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/test/controlplane"
)

func releaseJSON(revision int, values string) []byte {
	return must(json.Marshal(helmrelease.Release{
		Version: revision, Manifest: "kind: A", Config: must(chartutil.ReadValues([]byte(values))),
		Chart: &chart.Chart{Metadata: &chart.Metadata{Name: "app", Version: "1.2.3"}},
	}))
}

func pack(data []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	must(writer.Write(data))
	must(0, writer.Close())
	return packed.Bytes()
}

func encode(data []byte) []byte { return base64.StdEncoding.AppendEncode(nil, data) }

func (r *rig) record(name string, revision int, status string, payload []byte) manifest.Fields {
	secret := r.object(fmt.Sprintf(`apiVersion: v1, kind: Secret, type: helm.sh/release.v1, data: {release: %q},
      metadata: {name: sh.helm.release.v1.%[2]s.v%[3]d, labels: {owner: helm, name: %[2]s, version: "%[3]d", status: %[4]s}}`,
		encode(payload), name, revision, status))
	r.create("helm", secret)
	return secret
}

func (r *rig) history(statuses string) (secrets []manifest.Fields) {
	for i, status := range strings.Fields(statuses) {
		secrets = append(secrets, r.record(r.name, i+1, status, encode(pack(releaseJSON(i+1, "")))))
	}
	return secrets
}

func (r *rig) find() (*Release, error) {
	return FindRelease(r.t.Context(), r.cluster, namespace, r.name)
}

func (r *rig) expectBlocked(part string) {
	r.t.Helper()
	_, err := r.find()
	r.Expect(err).
		To(MatchError(And(ContainSubstring(part), ContainSubstring("Secret default/sh.helm.release.v1."+r.name))))
	r.Expect(fault.From(err)).
		To(And(HaveField("Class", fault.Blocked), HaveField("Reason", v1alpha1.ReasonOwnershipConflict)))
}

func TestFindRelease(t *testing.T) {
	for statuses, revision := range map[string]int32{
		"":                              0,
		"deployed uninstalled":          0,
		"superseded deployed failed":    2,
		"failed failed":                 2,
		"pending-upgrade deployed":      2,
		strings.Repeat("deployed ", 10): 10,
	} {
		t.Run(statuses, func(t *testing.T) {
			r := newRig(t)
			r.history(statuses)
			var want *Release
			if revision > 0 {
				want = &Release{Revision: revision, Chart: "app", Version: "1.2.3", Values: []byte("{}"), Manifest: []byte("kind: A")}
			}
			r.Expect(r.find()).To(Equal(want))
		})
	}
}

func TestABusyReleaseBlocks(t *testing.T) {
	for _, status := range []string{"pending-upgrade", "uninstalling"} {
		t.Run(status, func(t *testing.T) {
			r := newRig(t)
			r.history("deployed " + status)
			r.expectBlocked("is " + status)
		})
	}
}

func TestAnUnreadableRecordBlocks(t *testing.T) {
	for problem, payload := range map[string][]byte{
		"is not base64":               []byte("!"),
		"is damaged":                  encode(pack(releaseJSON(1, ""))[:30]),
		"does not describe a release": encode([]byte("{}")),
		"unpacks to more than":        encode(pack(make([]byte, recordLimit+1))),
	} {
		t.Run(problem, func(t *testing.T) {
			r := newRig(t)
			r.record(r.name, 1, "deployed", payload)
			r.expectBlocked(problem)
		})
	}
}

func TestValuesCompareWithABundles(t *testing.T) {
	g := NewWithT(t)
	const entry = `(null|true|-?[1-9][0-9]{0,11}|[1-9]\.[0-9]{1,3}|"[<&é a]*"|\[1, \{\}\])`
	values := rapid.StringMatching(`\{z: ` + entry + `, a: \{y1: ` + entry + `, b: ` + entry + `\}\}`)
	for seed := range 200 {
		text := values.Example(seed)
		stored := releaseJSON(1, text)
		if seed%2 == 0 {
			stored = pack(stored)
		}
		want := must(render.MergeValues([]render.ValuesFile{{Data: []byte(text)}}))
		g.Expect(decodeRelease(encode(stored))).To(HaveField("Values", want), text)
		_, err := decodeRelease(encode(stored[:seed%len(stored)]))
		g.Expect(err).To(HaveOccurred(), text)
	}
}

func TestRetireIsIdempotentAndReversible(t *testing.T) {
	r := newRig(t)
	secrets := r.history("superseded deployed")
	neighbour := r.record(r.name+"-other", 1, "deployed", nil)
	owners := func() (owners []string) {
		for _, secret := range append(secrets, neighbour) {
			owners = append(owners, manifest.Text(r.get(secret), "metadata", "labels", "owner"))
		}
		return owners
	}
	r.Expect(Retire(t.Context(), r.cluster, namespace, r.name, "first")).To(Succeed())
	r.Expect(Retire(t.Context(), r.cluster, namespace, r.name, "second")).To(Succeed())
	r.Expect(owners()).To(HaveExactElements("platformbundle", "platformbundle", "helm"))
	r.Expect(manifest.TextMap(r.get(secrets[0]), "metadata", "annotations")).
		To(HaveKeyWithValue(retiredByAnnotation, "first"))
	r.Expect(r.find()).To(HaveField("Revision", int32(2)))

	home := t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")
	r.Expect(os.WriteFile(kubeconfig, must(shared.Kubeconfig()), 0o600)).To(Succeed())
	words := strings.Fields(strings.Split(RetiredNotice(namespace, r.name), "`")[1])
	command := exec.CommandContext(t.Context(), filepath.Join(controlplane.Assets(), words[0]), words[1:]...)
	command.Env = []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig}
	output, err := command.CombinedOutput()
	r.Expect(err).NotTo(HaveOccurred(), string(output))
	r.Expect(owners()).To(HaveEach("helm"))
}
