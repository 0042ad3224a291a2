package helmrelease

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	helm "helm.sh/helm/v3/pkg/release"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// ejectedAnnotation says, as BUNDLE/COMPONENT@STAMP, what a record was written from. Helm drops it at its next upgrade.
const ejectedAnnotation = "platformbundle.io/ejected-from"

// Successor is the Helm release that takes the place of a component.
type Successor struct {
	// Release has the least Version that it may be given.
	Release           *helm.Release
	Bundle, Component string
	// Stamp identifies the bundle's revision.
	Stamp string
}

func (s Successor) origin() string { return s.Bundle + "/" + s.Component + "@" }

// Check refuses a release that Helm could not store, or whose name another has. resumed means that it may have been
// written, and have been upgraded since.
func (s Successor) Check(ctx context.Context, c Lister, resumed bool) error {
	r := s.Release
	if size := len(s.encode(r.Version)); size > corev1.MaxSecretSize {
		return fmt.Errorf("its Helm release would take %d KiB, and Helm can store 1024", size>>10)
	}
	records, err := listRecords(ctx, c, r.Namespace, r.Name)
	if newest := newestSeen(records); newest != nil && !resumed && !strings.HasPrefix(newest.ejected(), s.origin()) {
		return fmt.Errorf("there is a Helm release %s/%s already: if it is out of date, hide it with "+
			"`kubectl label secret -n %[1]s -l %[3]s=%[4]s,name=%[2]s %[3]s=%[5]s --overwrite`",
			r.Namespace, r.Name, ownerLabel, helmOwner, retiredOwner)
	}
	return err
}

// Write stores the release as the newest revision, and then shows Helm the retired ones as superseded. It writes
// nothing the second time.
func (s Successor) Write(ctx context.Context, c *kube.Cluster) error {
	r := s.Release
	records, err := listRecords(ctx, c, r.Namespace, r.Name)
	if err != nil {
		return err
	}
	newest := newestSeen(records)
	outdated := newest != nil && newest.ejected() != "" && newest.ejected() != s.origin()+s.Stamp
	if newest != nil && !outdated {
		records = slices.DeleteFunc(records, func(old record) bool { return old.revision >= newest.revision })
	} else if err := s.create(ctx, c, records); err != nil {
		return err
	}
	for _, old := range records {
		if err := old.supersede(ctx, c); err != nil {
			return fmt.Errorf("superseding the Helm record in %s: %w", old.id, err)
		}
	}
	return nil
}

// newestSeen returns the revision that Helm takes for the present one, or nil.
func newestSeen(records []record) *record {
	if len(records) == 0 {
		return nil
	}
	newest := &records[len(records)-1]
	if newest.owner != helmOwner || newest.status == string(helm.StatusUninstalled) {
		return nil
	}
	return newest
}

func (r record) ejected() string {
	return manifest.Text(r.secret, "metadata", "annotations", ejectedAnnotation)
}

func (s Successor) create(ctx context.Context, c *kube.Cluster, earlier []record) error {
	r, version := s.Release, s.Release.Version
	for _, old := range earlier {
		version = max(version, int(old.revision)+1)
	}
	id := manifest.NewID(manifest.Secret, r.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, version))
	body, _ := json.Marshal(manifest.Fields{ // Strings and bytes always encode.
		"apiVersion": "v1", "kind": "Secret", "type": recordType,
		"metadata": manifest.Fields{
			"namespace": id.Namespace, "name": id.Name,
			"labels": map[string]string{
				"name": r.Name, ownerLabel: helmOwner, "status": string(r.Info.Status),
				"version": strconv.Itoa(version),
			},
			"annotations": map[string]string{ejectedAnnotation: s.origin() + s.Stamp},
		},
		"data": map[string][]byte{"release": s.encode(version)},
	})
	if _, err := c.Create(ctx, kube.DataRef(id), body); err != nil {
		return fmt.Errorf("writing the Helm record in %s: %w", id, err)
	}
	return nil
}

// encode has Helm 4 go on with server-side apply, which is how the fields are owned. Helm 3 ignores that.
func (s Successor) encode(version int) []byte {
	numbered := *s.Release
	numbered.Version = version
	data, _ := json.Marshal(struct { // All of it was decoded from JSON or YAML.
		*helm.Release
		ApplyMethod string `json:"apply_method"`
	}{&numbered, "ssa"})
	return encodeRecord(data)
}

func encodeRecord(data []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // The level is valid, and a buffer takes any write.
	_, _ = writer.Write(data)
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, packed.Bytes())
}

// supersede makes a record an earlier revision that Helm sees. One that cannot be read stays as it is.
func (r record) supersede(ctx context.Context, c *kube.Cluster) error {
	deployed := r.status == string(helm.StatusDeployed)
	if r.owner == helmOwner && !deployed {
		return nil
	}
	labels := manifest.Fields{ownerLabel: helmOwner}
	patch := manifest.Fields{"metadata": manifest.Fields{
		"labels": labels, "annotations": manifest.Fields{retiredByAnnotation: nil, ejectedAnnotation: nil},
	}}
	if deployed {
		data, _ := recordJSON(r.content())
		content, _ := manifest.Parse(data)
		if content == nil {
			return nil
		}
		labels["status"], manifest.EnsureMap(content, "info")["status"] = helm.StatusSuperseded, helm.StatusSuperseded
		data, _ = json.Marshal(content) // It was decoded from JSON.
		patch["data"] = map[string][]byte{"release": encodeRecord(data)}
	}
	body, _ := json.Marshal(patch) // Strings and bytes always encode.
	_, err := c.Patch(ctx, kube.DataRef(r.id), types.MergePatchType, body)
	return err
}

// Ejected lists, as namespace/name, the releases that Helm has from a component or, with no name, from any of a bundle,
// and has not upgraded since.
func Ejected(ctx context.Context, c Lister, bundle, component string) (releases []string, _ error) {
	prefix := bundle + "/"
	if component != "" {
		prefix += component + "@"
	}
	selector := fmt.Sprintf("%s=%s,status=%s", ownerLabel, helmOwner, helm.StatusDeployed)
	records, err := selectRecords(ctx, c, "", selector)
	for _, r := range records {
		if strings.HasPrefix(r.ejected(), prefix) {
			releases = append(releases, r.id.Namespace+"/"+r.release)
		}
	}
	return releases, err
}
