package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// converter is the path of kubectl-convert, which has the server's conversions and defaults for the versions that
// 1.21 had already dropped, or did not have yet.
type converter string

func (c converter) convert(old manifest.Fields, to schema.GroupVersionKind) (manifest.Fields, error) {
	input, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	command := exec.Command(string(c), "--local", "--validate=false", "-f", "-", "-o", "json", "--output-version", to.GroupVersion().String())
	command.Env = []string{"KUBECONFIG=" + os.DevNull}
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaint
	output, err := command.Output()
	if bytes.Contains(complaint.Bytes(), []byte("is registered for version")) {
		return nil, errUnknown
	} else if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &complaint)
	}
	documents, err := manifest.Decode("its output", output) // The object comes wrapped in a List.
	if len(documents) != 1 {
		return nil, errors.Join(err, fmt.Errorf("got %d objects for one", len(documents)))
	}
	return documents[0].Fields, nil
}
