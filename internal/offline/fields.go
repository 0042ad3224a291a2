package offline

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/manifest"
)

// dryRun refuses, in a real server's words, the fields that no cluster of this version can have.
func (s *server) dryRun(body io.Reader) (*http.Response, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	object, err := manifest.Parse(data)
	if err != nil {
		return nil, err
	}
	unknown := manifest.UnknownFields(object)
	if len(unknown) == 0 || !s.knowsAllFields {
		return answer(http.StatusOK, object)
	}
	return refuse(apierrors.NewInternalError(
		fmt.Errorf("failed to create typed patch object (): .%s: field not declared in schema", strings.Join(unknown, ", ."))))
}
