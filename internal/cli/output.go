package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// outputFormat is the value of -o. It is empty for the form that people read.
type outputFormat string

const (
	outputJSON outputFormat = "json"
	outputYAML outputFormat = "yaml"
)

// addOutputFlag gives a command -o json|yaml.
func addOutputFlag(command *cobra.Command) *outputFormat {
	format := new(outputFormat)
	command.Flags().VarP(format, "output", "o", "Print data for programs: json or yaml")
	formats := cobra.FixedCompletions([]string{string(outputJSON), string(outputYAML)},
		cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("output", formats) // The flag exists, and has no other.
	return format
}

func (f *outputFormat) String() string { return string(*f) }

func (f *outputFormat) Type() string { return "format" }

func (f *outputFormat) Set(value string) error {
	*f = outputFormat(value)
	if *f != outputJSON && *f != outputYAML {
		return errors.New("use json or yaml")
	}
	return nil
}

// chosen reports whether -o was given.
func (f *outputFormat) chosen() bool { return *f != "" }

// print writes data by its JSON tags: as JSON if that was chosen, and otherwise as YAML.
func (f *outputFormat) print(out io.Writer, data any) error {
	if *f == outputJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(data)
	}
	text, err := yaml.Marshal(data)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return err
}

// commented is an object, with the comment that heads it in YAML.
type commented struct {
	fields  manifest.Fields
	comment string
}

// printObjects writes a List in JSON, and otherwise a document for each object.
func (f *outputFormat) printObjects(out io.Writer, objects []commented) error {
	items := []manifest.Fields{}
	for _, o := range objects {
		if *f == outputJSON {
			items = append(items, o.fields)
			continue
		}
		fmt.Fprintf(out, "---\n# %s\n", strings.Join(strings.Fields(o.comment), " "))
		if err := f.print(out, o.fields); err != nil {
			return err
		}
	}
	if *f != outputJSON {
		return nil
	}
	return f.print(out, manifest.Fields{"apiVersion": "v1", "kind": "List", "items": items})
}
