package apply

import (
	"encoding/base64"
	"encoding/json"

	"github.com/platformbundle/operator/internal/model/digest"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Overlay is what is laid over an object when it is applied. It changes without a new revision.
type Overlay struct {
	// Data is a Secret's data.
	Data map[string][]byte `json:"data,omitempty"`
	// CABundles holds PEM by manifest.Site.Key.
	CABundles map[string][]byte `json:"caBundles,omitempty"`
}

// Digest identifies an overlay, and is empty for an empty one.
func (o Overlay) Digest() string {
	if len(o.Data)+len(o.CABundles) == 0 {
		return ""
	}
	data, _ := json.Marshal(o) // Bytes always encode.
	return digest.Short(data)
}

// layOver puts the overlay into an object.
func (o Overlay) layOver(object manifest.Fields) {
	if len(o.Data) > 0 {
		object["data"] = o.Data
	}
	for _, field := range manifest.TrustFields(object) {
		if roots := o.CABundles[field.Key]; roots != nil {
			field.Set(base64.StdEncoding.EncodeToString(roots))
		}
	}
	// The server refuses a caBundle beside insecureSkipTLSVerify, whoever has set that.
	if len(o.CABundles) > 0 && manifest.KindOf(object).GroupKind() == manifest.APIService {
		manifest.Map(object, "spec")[skipVerify] = false
	}
}

const skipVerify = "insecureSkipTLSVerify"
