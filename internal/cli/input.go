package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const bundleKind = "PlatformBundle"

// input is what the files of -f hold, in their order.
type input struct {
	Bundles []candidate
	// Others are the objects that are not bundles, such as the ConfigMaps and Secrets that they refer to.
	Others []manifest.Document
}

// candidate is a bundle from a file.
type candidate struct {
	// Document is as its author wrote it.
	manifest.Document
	name string
	// bundle is as the API server would take it, or nil if the faults leave nothing to go on with.
	bundle *v1alpha1.PlatformBundle
	faults []*fault.Fault
}

// addFileFlag gives a command -f, which may be repeated.
func addFileFlag(command *cobra.Command) *[]string {
	files := command.Flags().StringArrayP("filename", "f", nil,
		"File that holds bundles, or - for standard input; may be repeated")
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json") // The flag exists.
	return files
}

// readInput reads the files of -f. They must hold a bundle, and none twice. What the CRD refuses is among the
// bundles' faults.
func (e *Env) readInput(ctx context.Context, files []string) (*input, error) {
	if len(files) == 0 {
		return nil, errors.New("name a file with -f FILE, or standard input with -f -")
	}
	in := &input{}
	var names []string
	for _, file := range files {
		name, data, err := e.readFile(ctx, file)
		if err == nil {
			err = in.add(name, data)
		}
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	if len(in.Bundles) == 0 {
		return nil, fmt.Errorf("there is no %s in %s; one starts with `apiVersion: %s` and `kind: %[1]s`",
			bundleKind, strings.Join(names, ", "), v1alpha1.GroupVersion)
	}
	return in, nil
}

func (e *Env) readFile(ctx context.Context, file string) (name string, data []byte, err error) {
	if file == "-" {
		data, err = interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(e.In) })
		return "standard input", data, err
	}
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		return "", nil, fmt.Errorf("%s is a directory; name each file with a -f of its own", file)
	}
	data, err = os.ReadFile(file)
	return file, data, err
}

// interruptibly lets Ctrl-C end a read from the terminal.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return nothing, ctx.Err()
	}
}

func (in *input) add(file string, data []byte) error {
	documents, err := manifest.Decode(file, data)
	if err != nil {
		return err
	}
	for _, document := range documents {
		id := manifest.IDOf(document.Fields)
		if id.Kind != bundleKind && id.Group != v1alpha1.GroupVersion.Group {
			in.Others = append(in.Others, document)
			continue
		}
		for _, earlier := range in.Bundles {
			if earlier.name == id.Name {
				return fmt.Errorf("%s: bundle %s is also at %s; keep one of them",
					document.Origin, id.Name, earlier.Origin)
			}
		}
		in.Bundles = append(in.Bundles, admit(document, data))
	}
	return nil
}

// refusal returns the faults of all bundles, or nil.
func (in *input) refusal() error {
	var errs []error
	for _, c := range in.Bundles {
		for _, f := range c.faults {
			errs = append(errs, errors.New(f.Message))
		}
	}
	return errors.Join(errs...)
}
