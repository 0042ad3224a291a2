package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/files"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// inputFlags are -f and -k.
type inputFlags struct{ files, kustomizations []string }

// addInputFlags gives a command -f and -k. Arguments that name files count as further values of -f, as a shell puts
// them there for -f *.yaml.
func addInputFlags(command *cobra.Command) *inputFlags {
	f := &inputFlags{}
	command.Flags().StringArrayVarP(&f.files, "filename", "f", nil,
		"File or folder that holds bundles, or - for standard input; may be repeated")
	command.Flags().StringArrayVarP(&f.kustomizations, "kustomize", "k", nil,
		"Folder with a kustomization whose output holds bundles; may be repeated")
	_ = command.MarkFlagFilename("filename", "yaml", "yml", "json") // The flags exist.
	_ = command.MarkFlagDirname("kustomize")
	validate, run := command.Args, (func(*cobra.Command, []string) error)(nil)
	command.Args = func(command *cobra.Command, args []string) error {
		if len(f.files) == 0 || len(args) == 0 || slices.ContainsFunc(args, isMissing) {
			return validate(command, args)
		}
		f.files, run = append(f.files, args...), command.RunE
		command.RunE = func(command *cobra.Command, _ []string) error { return run(command, nil) }
		return nil
	}
	return f
}

func (f *inputFlags) empty() bool { return len(f.files)+len(f.kustomizations) == 0 }

// String names the inputs in a message.
func (f *inputFlags) String() string {
	names := slices.Concat(f.files, f.kustomizations)
	if i := slices.Index(names, "-"); i >= 0 {
		names[i] = "standard input"
	}
	return strings.Join(names, ", ")
}

func isMissing(name string) bool {
	_, err := os.Stat(name)
	return err != nil
}

// inputFile is a file, standard input, or the output of a kustomization.
type inputFile struct {
	name      string
	data      []byte
	documents []manifest.Document
	// nested means that it was found in a subfolder of a folder that was named.
	nested bool
}

// readFiles reads each file once, however often it is named.
func (e *Env) readFiles(ctx context.Context, flags *inputFlags) (all []inputFile, err error) {
	if flags.empty() {
		return nil, errors.New("name a file with -f FILE, a folder with -f DIR, standard input with -f -, " +
			"or a kustomization with -k DIR")
	}
	places := map[string]int{}
	for _, name := range splitLists(flags.files) {
		found, err := e.readPath(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			key := files.RealPath(file.name)
			if i, seen := places[key]; seen {
				all[i].nested = all[i].nested && file.nested
				continue
			}
			places[key], all = len(all), append(all, file)
		}
	}
	for _, folder := range flags.kustomizations {
		data, err := files.Kustomize(folder)
		file, err := decodeFile("the output of kustomization "+folder, data, err)
		if err != nil {
			return nil, err
		}
		all = append(all, file...)
	}
	return withoutStrays(all), nil
}

// splitLists takes a,b for two names, as kubectl does, unless a file has that name.
func splitLists(values []string) (names []string) {
	for _, value := range values {
		if isMissing(value) {
			names = append(names, strings.Split(value, ",")...)
		} else {
			names = append(names, value)
		}
	}
	return names
}

func (e *Env) readPath(ctx context.Context, name string) ([]inputFile, error) {
	if name == "-" {
		data, err := interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(e.In) })
		return decodeFile("standard input", data, err)
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return readFolder(name)
	}
	data, err := os.ReadFile(name)
	return decodeFile(name, data, err)
}

// decodeFile passes on the error of reading data, if there was one.
func decodeFile(name string, data []byte, err error) ([]inputFile, error) {
	if err != nil {
		return nil, err
	}
	documents, err := manifest.Decode(name, data)
	return []inputFile{{name: name, data: data, documents: documents}}, err
}

func readFolder(folder string) (found []inputFile, err error) {
	names, err := files.Below(folder)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		file := inputFile{name: name, nested: filepath.Dir(name) != filepath.Clean(folder)}
		if file.data, err = os.ReadFile(name); err != nil {
			return nil, err
		}
		words := []string{v1alpha1.GroupVersion.Group + "/v", bundleKind, fleetKind}
		if !file.nested {
			words = append(words, "ConfigMap", "Secret", "CustomResourceDefinition")
		}
		if file.documents, err = files.Objects(name, file.data, words...); err != nil {
			return nil, err
		}
		found = append(found, file)
	}
	return found, nil
}

// isOurs reports whether a document is meant for the operator, even if its type is misspelt.
func isOurs(document manifest.Document) bool {
	id := manifest.IDOf(document.Fields)
	return id.Kind == bundleKind || id.Kind == fleetKind || id.Group == v1alpha1.GroupVersion.Group
}

// withoutStrays leaves of subfolders the files that hold a bundle, and the ConfigMaps and Secrets that bundles name.
// The rest may be what the bundles install, which is neither to be applied nor taken to exist.
func withoutStrays(all []inputFile) []inputFile {
	named := map[string]bool{}
	for _, file := range all {
		for _, document := range file.documents {
			if isOurs(document) {
				noteReferences("", document.Fields, named)
				noteCopies(document.Fields, named)
			}
		}
	}
	for i, file := range all {
		if !file.nested || slices.ContainsFunc(file.documents, isOurs) {
			continue
		}
		all[i].documents = slices.DeleteFunc(file.documents, func(d manifest.Document) bool {
			id := manifest.IDOf(d.Fields)
			return !holdsData(d) || !named[id.Namespace+"/"+id.Name]
		})
	}
	return all
}

// noteReferences adds namespace/name, and /name, for each reference to a ConfigMap or Secret in the value of a key.
func noteReferences(key string, value any, named map[string]bool) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			noteReferences(key, item, named)
		}
	case manifest.Fields:
		if slices.Contains([]string{"valuesFrom", "varsFrom", "secretRef", "trustedRootRef", "configMap"}, key) {
			name := "/" + manifest.Text(value, "name")
			named[name], named[manifest.Text(value, "namespace")+name] = true, true
		}
		for inner, item := range value {
			if inner != "values" {
				noteReferences(inner, item, named)
			}
		}
	}
}
