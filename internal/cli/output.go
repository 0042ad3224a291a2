package cli

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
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
