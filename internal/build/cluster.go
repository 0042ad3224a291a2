package build

import (
	"context"
	"iter"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// Cluster is all that a build reads of a cluster. The methods are those of a synced *cluster.Cluster, and the plugin
// has a second implementation for the commands that need no cluster.
type Cluster interface {
	// These make no request.
	Version() string
	APIVersions() []string
	Silent(group string) bool
	Kind(schema.GroupKind) *kube.Kind
	Namespace(name string) *live.Object
	CRD(name string) *live.Object
	CRDs() []*live.Object

	Discover(ctx context.Context, since time.Time) error
	Get(context.Context, kube.Ref) (manifest.Fields, error)
	List(context.Context, kube.Ref) ([]manifest.Fields, error)
	ApplyDryRun(ctx context.Context, ref kube.Ref, body []byte) error
}

// Ownership tells a build which bundle holds which object. It is zero where there is no cluster.
type Ownership struct {
	Bundle string
	// Inventory is a copy of the bundle's own.
	Inventory map[manifest.ID]store.Entry
	// Rival returns the other bundle that holds an object, if any.
	Rival func(manifest.ID) string
	// StateOf reads the state of another bundle.
	StateOf func(ctx context.Context, bundle string) (*store.Record, error)
	// Handovers tells how a Helm release is installed: by a bundle that holds any of ids, or by one that has left it.
	Handovers func(ctx context.Context, release string, ids iter.Seq[manifest.ID]) ([]store.Handover, error)
}
