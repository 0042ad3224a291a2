package apply

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// holdJob gives a new Job that expires our finalizer, so that it cannot go before its result is seen. A Job that exists
// keeps the finalizer if it has it, and never gains it.
func (r Request) holdJob(metadata manifest.Fields) {
	finalizers := manifest.Get[[]any](metadata, "finalizers")
	if r.Object.Expires && (r.Live == nil || r.Live.Held) && !slices.Contains(finalizers, any(v1alpha1.JobFinalizer)) {
		metadata["finalizers"] = append(finalizers, v1alpha1.JobFinalizer)
	}
}

// ReleaseJob takes our finalizer, and no other, off a Job.
func ReleaseJob(ctx context.Context, c *kube.Cluster, ref kube.Ref, uid types.UID) error {
	// A UID cannot change, so it is a precondition.
	const patch = `{"metadata":{"uid":%q,"$deleteFromPrimitiveList/finalizers":[%q]}}`
	fields, err := c.Patch(ctx, ref, types.StrategicMergePatchType, fmt.Appendf(nil, patch, uid, v1alpha1.JobFinalizer))
	if err == nil {
		c.Seen(ref, fields)
	}
	return err
}
