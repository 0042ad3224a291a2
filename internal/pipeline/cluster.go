package pipeline

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/cluster"
	"github.com/platformbundle/operator/internal/live"
	"github.com/platformbundle/operator/internal/manifest"
)

// Cluster is all that a build reads of a cluster. The methods are those of a synced *cluster.Cluster, and the plugin
// has a second implementation for the commands that need no cluster.
type Cluster interface {
	// These make no request.
	Version() string
	APIVersions() []string
	Silent(group string) bool
	Kind(schema.GroupKind) *cluster.Kind
	Namespace(name string) *live.Object
	CRD(name string) *live.Object
	CRDs() []*live.Object

	Discover(ctx context.Context, since time.Time) error
	Get(context.Context, cluster.Ref) (manifest.Fields, error)
	List(context.Context, cluster.Ref) ([]manifest.Fields, error)
	ApplyDryRun(ctx context.Context, ref cluster.Ref, body []byte) error
}
