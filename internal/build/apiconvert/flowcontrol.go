package apiconvert

import "github.com/platformbundle/operator/internal/model/manifest"

// zeroSharesAnnotation made v1beta3 take zero shares literally.
const zeroSharesAnnotation = "flowcontrol.k8s.io/v1beta3-preserve-zero-concurrency-shares"

// keepConcurrencyShares renames the shares, and keeps zero asking for the default. In v1 it asks for none.
func keepConcurrencyShares(c *conversion) {
	const shares = "nominalConcurrencyShares"
	limited := manifest.Map(c.spec(), "limited")
	move(limited, "assuredConcurrencyShares", shares)
	literal := take(manifest.Map(c.object, "metadata", "annotations"), zeroSharesAnnotation) != nil
	if literal {
		fill(limited, int64(0), shares)
	} else if limited[shares] == int64(0) {
		delete(limited, shares)
	}
}
