package apply

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Inject writes caBundles, and nothing else, into an object that is not the bundle's. Those that the bundle wrote
// before and that are not given are released. It reads nothing back first, so no other writer can make it conflict.
func Inject(
	ctx context.Context, c *kube.Cluster, bundle string, id manifest.ID, target *live.Object, overlay Overlay,
) (*live.Object, error) {
	ref := kube.Ref{Resource: manifest.Injectable[id.Kind], Name: id.Name}
	body := trustOnly(id, target, overlay)
	fields, _, err := c.Apply(ctx, ref, kube.Applied{Body: body, Manager: live.GuestManager(bundle)})
	if err != nil {
		return nil, err
	}
	return live.Summarize(fields), nil
}

// PatchCABundles writes caBundles, and nothing else, into one of the bundle's own objects.
func PatchCABundles(
	ctx context.Context, c *kube.Cluster, id manifest.ID, target *live.Object, overlay Overlay,
) (*live.Object, error) {
	ref := kube.Ref{Resource: manifest.Injectable[id.Kind], Name: id.Name}
	fields, err := c.Patch(ctx, ref, types.StrategicMergePatchType, trustOnly(id, target, overlay))
	return c.Seen(ref, fields), err
}

// trustOnly returns an object that has nothing but its identity and the overlay.
func trustOnly(id manifest.ID, target *live.Object, overlay Overlay) []byte {
	resource := manifest.Injectable[id.Kind]
	object := manifest.Fields{
		"apiVersion": resource.GroupVersion().String(), "kind": id.Kind,
		"metadata": manifest.Fields{"name": id.Name, "uid": target.UID}, // The UID keeps the apply from creating it.
	}
	var webhooks []any
	for _, site := range target.Sites {
		switch {
		case overlay.CABundles[site.Key] == nil:
		case id.Is(manifest.APIService):
			object["spec"] = manifest.Fields{}
		case id.Is(manifest.CRD):
			object["spec"] = manifest.Fields{
				"conversion": manifest.Fields{"webhook": manifest.Fields{"clientConfig": manifest.Fields{}}},
			}
		default:
			webhooks = append(webhooks, manifest.Fields{"name": site.Webhook(), "clientConfig": manifest.Fields{}})
			object["webhooks"] = webhooks
		}
	}
	overlay.layOver(object)
	body, _ := json.Marshal(object) // Strings always encode.
	return body
}
