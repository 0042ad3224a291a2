package apply

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/crd"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// preparations are the changes that an apply cannot make, because it leaves other managers' parts of a value behind
// and the rest is then invalid. Each returns a patch to send first, or nil.
var preparations = []func(Request) (types.PatchType, []byte){wholeConversion, droppedWebhooks, defaultedRollingUpdate}

func prepare(ctx context.Context, c *kube.Cluster, r *Request) error {
	if r.Interim {
		actual, err := c.Get(ctx, r.Ref)
		if err != nil {
			return err
		}
		if interim := crd.Interim(actual, r.form()); interim != nil {
			r.Form = interim
			if r.Live != nil && r.Live.OwnConversion && r.Object.Conversion == "" {
				// With its webhook gone, a write through an old version would erase the fields that it lacks.
				for _, version := range manifest.Maps(interim, "spec", "versions")[len(r.Object.Definition.Versions):] {
					version["served"] = false
				}
			}
		}
	}
	for _, preparation := range preparations {
		if r.Live == nil || r.CreateOnly {
			break
		}
		if patchType, body := preparation(*r); body != nil {
			fields, err := c.Patch(ctx, r.Ref, patchType, body)
			if err != nil {
				return err
			}
			r.Live = c.Seen(r.Ref, fields)
		}
	}
	return nil
}

// wholeConversion replaces a CRD's conversion webhook, or retires our own. One that only others have set stays.
// The versions go in the same patch, so that a CRD whose new schema is refused keeps the webhook of its old one.
func wholeConversion(r Request) (types.PatchType, []byte) {
	desired, actual := r.Object.Conversion, r.Live.Conversion
	if actual == "" || actual == desired || desired == "" && !r.Live.OwnConversion {
		return "", nil
	}
	// Both are JSON.
	patch, _ := manifest.Parse([]byte(cmp.Or(desired, `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`)))
	manifest.Map(patch, "spec")["versions"] = manifest.Map(r.form(), "spec")["versions"]
	body, _ := json.Marshal(patch)
	return types.MergePatchType, body
}

// droppedWebhooks deletes the webhooks that we no longer declare and of which another manager owns a field.
func droppedWebhooks(r Request) (types.PatchType, []byte) {
	var deletions []map[string]string
	for _, name := range r.Live.SharedWebhooks {
		if !slices.ContainsFunc(r.Object.Webhooks, func(w manifest.Webhook) bool { return w.Name == name }) {
			deletions = append(deletions, map[string]string{"name": name, "$patch": "delete"})
		}
	}
	if deletions == nil {
		return "", nil
	}
	body, _ := json.Marshal(manifest.Fields{"webhooks": deletions}) // Strings always encode.
	return types.StrategicMergePatchType, body
}

// defaultedRollingUpdate removes the parameters that the server gave to a strategy that is no longer the workload's.
func defaultedRollingUpdate(r Request) (types.PatchType, []byte) {
	desired := r.Object.Strategy
	if r.Form != nil {
		desired = manifest.StrategyOf(r.Form) // An ignore rule may leave it to another.
	}
	if !r.Live.Strategy.Rolling || desired.Rolling || desired.Type != "Recreate" && desired.Type != "OnDelete" {
		return "", nil
	}
	return types.MergePatchType, fmt.Appendf(nil,
		`{"spec":{%q:{"type":%q,"rollingUpdate":null}}}`, desired.Field, desired.Type)
}
