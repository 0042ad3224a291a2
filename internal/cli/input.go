package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const bundleKind = "PlatformBundle"

// input is what the files of -f hold, in their order.
type input struct {
	Bundles []candidate
	Fleets  []fleetCandidate
	// Others are the objects of other kinds, such as the ConfigMaps and Secrets that they refer to.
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

// readInput reads the files of -f and -k. They must hold a bundle or a fleet, and none twice. What the CRD refuses is
// among their faults.
func (e *Env) readInput(ctx context.Context, flags *inputFlags) (*input, error) {
	files, err := e.readFiles(ctx, flags)
	if err != nil {
		return nil, err
	}
	in := &input{}
	for _, file := range files {
		if err := in.add(file); err != nil {
			return nil, err
		}
	}
	if len(in.Bundles)+len(in.Fleets) == 0 {
		return nil, fmt.Errorf("there is no %s in %s; one starts with `apiVersion: %s` and `kind: %[1]s`",
			bundleKind, flags, v1alpha1.GroupVersion)
	}
	return in, nil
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

func (in *input) add(file inputFile) error {
	for _, document := range file.documents {
		id := manifest.IDOf(document.Fields)
		if !isOurs(document) {
			in.Others = append(in.Others, document)
			continue
		}
		if isFleet(document) {
			if err := in.addFleet(document, file.data); err != nil {
				return err
			}
			continue
		}
		for _, earlier := range in.Bundles {
			if earlier.name == id.Name {
				return fmt.Errorf("%s: bundle %s is also at %s; keep one of them, or use -k if one is a patch",
					document.Origin, id.Name, earlier.Origin)
			}
		}
		in.Bundles = append(in.Bundles, admit(document, file.data))
	}
	return nil
}

// refusal returns the faults of all bundles and fleets, or nil.
func (in *input) refusal() error {
	var errs []error
	for _, c := range in.Bundles {
		for _, f := range c.faults {
			errs = append(errs, errors.New(f.Message))
		}
	}
	for _, c := range in.Fleets {
		for _, f := range c.faults {
			errs = append(errs, errors.New(f.Message))
		}
	}
	return errors.Join(errs...)
}

func holdsData(document manifest.Document) bool {
	id := manifest.IDOf(document.Fields)
	return id.Is(manifest.ConfigMap) || id.Is(manifest.Secret)
}

// data returns the ConfigMaps and Secrets among the Others.
func (in *input) data() []manifest.Document {
	return slices.DeleteFunc(slices.Clone(in.Others), func(d manifest.Document) bool { return !holdsData(d) })
}
