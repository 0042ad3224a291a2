package substitute

import (
	"fmt"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// findings are a Filler's problems, in the order in which they were found.
type findings struct {
	undefined []string
	// firstUse holds the place of each undefined name.
	firstUse map[string]string
	others   []string
	// unlisted counts the problems for which others had no room.
	unlisted int
}

// Err returns one fault that names every undefined variable and the first other problems, or nil. It quotes no value.
func (f *findings) Err() error {
	var problems []string
	if len(f.undefined) > 0 {
		problems = append(problems, f.describeUndefined())
	}
	problems = append(problems, f.others...)
	if len(problems) == 0 {
		return nil
	}
	if f.unlisted > 0 {
		problems = append(problems, fmt.Sprintf("and %d more", f.unlisted))
	}
	return fault.Invalidf(v1alpha1.ReasonSubstitutionFailed, "%s", strings.Join(problems, "; "))
}

// Undefined returns the names that were used, and have neither a value nor a default.
func (f *findings) Undefined() []string { return f.undefined }

// describeUndefined gives places only while there is room, so that a status message loses no name to them.
func (f *findings) describeUndefined() string {
	const namesShown = 50
	room := 480 - len(strings.Join(f.undefined, ", "))
	names := make([]string, len(f.undefined))
	for i, name := range f.undefined {
		names[i] = name
		room -= len(f.firstUse[name]) + len(" ()")
		if room >= 0 || i == 0 {
			names[i] += " (" + f.firstUse[name] + ")"
		}
	}
	noun := "variable"
	if len(names) > 1 {
		noun = "variables"
	}
	return fmt.Sprintf("undefined %s %s: add to vars or varsFrom, "+
		"or write ${name:=default}, or $${name} to keep the text", noun, fault.Few(names, namesShown, ", "))
}

func (w *walk) miss(name string) {
	if w.secret {
		w.refuse("a variable is undefined: add it to vars or varsFrom, or write $${ to keep the text")
		return
	}
	if _, known := w.firstUse[name]; known {
		return
	}
	if w.firstUse == nil {
		w.firstUse = map[string]string{}
	}
	w.undefined, w.firstUse[name] = append(w.undefined, name), w.place()
}

func (w *walk) refuse(problem string) {
	const listed = 3
	if len(w.others) == listed {
		w.unlisted++
		return
	}
	w.others = append(w.others, w.place()+": "+problem)
}

func (w *walk) place() string {
	if len(w.path) == 0 {
		return w.source
	}
	return w.source + ", at " + fault.Clip(strings.Join(w.path, ""), 120)
}

func (w *walk) describe(name string) string {
	if w.secret {
		return "a variable"
	}
	return "variable " + name
}
