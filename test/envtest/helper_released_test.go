package envtest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/test/chartrepo"
)

const (
	releasedDir   = "testdata/released"
	recordingFile = releasedDir + "/recording.yaml"
)

// recording is what a released operator left in a cluster.
type recording struct {
	// Archives are the charts byte for byte, since the state holds their digests.
	Archives map[string][]byte `json:"archives"`
	// Objects are by their key in etcd.
	Objects map[string]*unstructured.Unstructured `json:"objects"`
}

func packReleasedChart(name string) []byte {
	GinkgoHelper()
	files, root := chartrepo.Files{}, os.DirFS(releasedDir)
	Expect(fs.WalkDir(root, name, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(must(fs.ReadFile(root, path)))
		}
		return err
	})).To(Succeed())
	return files.TarGz()
}

// serveCharts returns the operator's flag for a mirror that has them, so that the bundles name no port.
func (r recording) serveCharts() string {
	GinkgoHelper()
	server := newServer()
	for _, archive := range r.Archives {
		Expect(server.AddArchive(archive)).To(Succeed())
	}
	mirrors := fmt.Sprintf(`mirrors: [{from: "https://charts.invalid", to: %q}]`, server.URL)
	return "--source-mirrors=" + fileHolding(mirrors)
}

// save writes the recording, with the objects that have come since a census.
func (r recording) save(before census) {
	GinkgoHelper()
	stored := must(cluster.plane.Stored())
	r.Objects = map[string]*unstructured.Unstructured{}
	for _, o := range listEverything([]string{"list", "create"}).since(before) {
		if isMadeByControlPlane(o) {
			continue
		}
		o.SetResourceVersion("")
		r.Objects[etcdKeyOf(o, stored)] = o
	}
	Expect(os.WriteFile(recordingFile, must(yaml.Marshal(r)), 0o600)).To(Succeed())
}

func etcdKeyOf(o *unstructured.Unstructured, stored map[string][]byte) string {
	GinkgoHelper()
	var keys []string
	name := path.Join("/", o.GetNamespace(), o.GetName())
	for key, value := range stored {
		if strings.HasSuffix(key, name) && bytes.Contains(value, []byte(o.GetUID())) {
			keys = append(keys, key)
		}
	}
	Expect(keys).To(HaveLen(1), "the keys of %s", object{o})
	return keys[0]
}

func loadRecording() recording {
	GinkgoHelper()
	var r recording
	Expect(yaml.Unmarshal(must(os.ReadFile(recordingFile)), &r)).To(Succeed())
	return r
}

// restore returns once the API server serves every object.
func (r recording) restore() {
	GinkgoHelper()
	for key, o := range r.Objects {
		Expect(cluster.plane.Store(map[string][]byte{key: must(o.MarshalJSON())})).To(Succeed())
	}
	for _, o := range r.Objects {
		Eventually(object{o}).Should(haveUID(string(o.GetUID())))
	}
}

// setMode changes the value "mode" of the bundle's only component.
func (b bundle) setMode(mode string) {
	GinkgoHelper()
	patch := []map[string]string{{"op": "replace", "path": "/spec/phases/0/components/0/values/mode", "value": mode}}
	Expect(cluster.Patch(ctx, b.manifest.DeepCopy(), client.RawPatch(types.JSONPatchType, must(json.Marshal(patch))))).
		To(Succeed())
}
