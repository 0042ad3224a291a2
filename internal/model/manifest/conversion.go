package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
)

// ConversionOf returns a CRD's conversion webhook as a merge patch that would put it in place whole, whoever has
// written which part: each field that it lacks is null. The caBundle is left out. It returns "" for no webhook.
func ConversionOf(crd Fields) string {
	if Text(crd, "spec", "conversion", "strategy") != "Webhook" {
		return ""
	}
	webhook := Map(crd, "spec", "conversion", "webhook")
	client := Fields{"url": Map(webhook, "clientConfig")["url"], "service": nil}
	if service := Map(webhook, "clientConfig", "service"); service != nil {
		client["service"] = Fields{
			"namespace": service["namespace"], "name": service["name"], "path": service["path"],
			"port": cmp.Or(Get[int64](service, "port"), httpsPort),
		}
	}
	patch, _ := json.Marshal(Fields{"spec": Fields{"conversion": Fields{ // It was decoded from JSON.
		"strategy": "Webhook",
		"webhook":  Fields{"conversionReviewVersions": webhook["conversionReviewVersions"], "clientConfig": client},
	}}})
	return string(patch)
}

// LacksStrategy reports whether a CRD has a conversion webhook and does not say to use it.
func LacksStrategy(object Fields) bool {
	return KindOf(object).GroupKind() == CRD && len(Map(object, "spec", "conversion", "webhook")) > 0 &&
		Text(object, "spec", "conversion", "strategy") == ""
}

// settleConversion completes a webhook that has no strategy, and drops the default strategy. Owning "None" would set
// us against a controller that adds its webhook to the CRD.
func settleConversion(object Fields, _ Context) error {
	conversion := Map(object, "spec", "conversion")
	switch {
	case KindOf(object).GroupKind() != CRD || conversion == nil:
	case LacksStrategy(object):
		conversion["strategy"] = "Webhook"
	case cmp.Or(Text(conversion, "strategy"), "None") != "None":
	case len(Map(conversion, "webhook")) > 0:
		return errors.New(".spec.conversion has a webhook and the strategy None: remove one of the two")
	default:
		delete(Map(object, "spec"), "conversion")
	}
	return nil
}
