package customize

import (
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// growthLimit stops a few copy operations, each of which can double an object, from using up the memory.
const growthLimit = 4 << 20

// operations is a JSON patch.
type operations jsonpatch.Patch

func parseOperations(data []byte) (edit, error) {
	patch, err := jsonpatch.DecodePatch(data)
	if err != nil {
		return nil, errors.New("the list is not a JSON patch; give each item an op (add, remove, replace, move, copy " +
			"or test), a path, and the value or from that its op needs")
	}
	return operations(patch), nil
}

func (o operations) apply(object manifest.Fields) (manifest.Fields, []string, error) {
	data, err := json.Marshal(object)
	if err != nil {
		return nil, nil, fmt.Errorf("encoding the object: %w", err)
	}
	limit := len(data) + growthLimit
	for i, operation := range o {
		if data, err = applyOperation(operation, data, limit); err != nil {
			path, _ := operation.Path() // Decoding has checked it.
			return nil, nil, fmt.Errorf("operation %d (%s %s) %w", i+1, operation.Kind(), path, err)
		}
	}
	patched, err := manifest.Parse(data)
	id := manifest.IDOf(patched)
	if err != nil || id.Kind == "" || id.Name == "" || manifest.KindOf(patched).Version == "" {
		return nil, nil, errors.New("it leaves no apiVersion, kind or name; " +
			"to drop an object, use the patch `$patch: delete`")
	}
	return patched, nil, nil
}

var errNoSuchPath = errors.New("names a path that the object does not have; " +
	"correct the path, add its parent first, or narrow the target")

// applyOperation rewords the library's errors, which may quote the object. The library panics at some nulls.
func applyOperation(operation jsonpatch.Operation, data []byte, limit int) (patched []byte, err error) {
	defer func() {
		if recover() != nil {
			err = errNoSuchPath
		}
	}()
	patched, err = jsonpatch.Patch{operation}.Apply(data)
	switch {
	case errors.Is(err, jsonpatch.ErrTestFailed):
		return nil, errors.New("finds another value; correct the test, or narrow the target")
	case err != nil:
		return nil, errNoSuchPath
	case len(patched) > limit:
		return nil, fmt.Errorf("makes the object grow by more than %d MiB; copy less", growthLimit>>20)
	}
	return patched, nil
}
