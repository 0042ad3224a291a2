package operator

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// imageVariable is where the chart tells the manager its image.
const imageVariable = "PLATFORMBUNDLE_IMAGE"

// Hub is the operator that installs others like itself.
type Hub struct {
	Version string
	// Image is empty outside a Pod. Members then get the chart's repository, with Version as the tag.
	Image string
}

// Self describes the running manager, which has the given version.
func Self(version string) Hub { return Hub{Version: version, Image: os.Getenv(imageVariable)} }

// values fills what own leaves open of the image, and tells which version that is. Another repository is taken for a
// mirror of the hub's, and another tag or digest for another build.
func (h Hub) values(own []byte) (merged []byte, version string, err error) {
	values := manifest.Fields{}
	if len(own) > 0 && string(own) != "null" {
		if values, err = manifest.Parse(own); err != nil {
			return nil, "", fault.Invalidf(v1alpha1.ReasonFleetInvalid, "write them as a map of the chart's values")
		}
	}
	if given, found := values["image"]; found && given != nil && manifest.Map(values, "image") == nil {
		return nil, "", fault.Invalidf(v1alpha1.ReasonFleetInvalid, "image: write it as {repository: NAME, tag: TAG}")
	}
	image := manifest.EnsureMap(values, "image")
	repository, tag, digest := SplitImage(h.Image)
	build := cmp.Or(manifest.Text(image, "tag"), manifest.Text(image, "digest"))
	if build != "" {
		digest = ""
	}
	for key, value := range map[string]string{"repository": repository, "tag": tag, "digest": digest} {
		if value != "" && (image[key] == nil || image[key] == "") {
			image[key] = value
		}
	}
	merged, err = json.Marshal(values)
	return merged, cmp.Or(build, h.Version), err
}

// SplitImage takes an image's name apart. What it lacks is empty.
func SplitImage(image string) (repository, tag, digest string) {
	repository, digest, _ = strings.Cut(image, "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		return repository[:colon], repository[colon+1:], digest
	}
	return repository, "", digest
}
