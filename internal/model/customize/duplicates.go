package customize

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// DedupeEnv removes, in place, the repeated env entries and ports of a workload's containers, which a create accepts
// and an apply does not. Each container keeps its environment. The texts complete a sentence that starts with the
// object's name.
func DedupeEnv(object manifest.Fields) (warnings []string, err error) {
	spec := manifest.Map(manifest.PodTemplate(object), "spec")
	for _, container := range slices.Concat(manifest.Maps(spec, "initContainers"), manifest.Maps(spec, "containers")) {
		dedupePorts(container)
		found, problem := dedupeVariables(container)
		warnings = append(warnings, found...)
		if err == nil {
			err = problem
		}
	}
	return warnings, err
}

// dedupeVariables changes nothing if it fails.
func dedupeVariables(container manifest.Fields) (warnings []string, err error) {
	env := manifest.Maps(container, "env")
	if len(env) != len(manifest.Get[[]any](container, "env")) {
		return nil, nil // The type check names an entry that is no map.
	}
	var kept []any
	for i, entry := range env {
		v := variableIn(env, manifest.Text(entry, "name"))
		if v.name == "" || v.first == v.last {
			kept = append(kept, entry)
			continue
		}
		subject := fmt.Sprintf("sets the variable %s more than once in container %s",
			v.name, manifest.Text(container, "name"))
		switch survivor, found := v.survivor(); {
		case !found:
			return nil, fmt.Errorf("%s, and a value refers to the earlier one; "+
				"set it once, in the values or with a JSON patch", subject)
		case survivor != i:
			continue
		case !v.identical():
			warnings = append(warnings, subject+"; the last one is kept")
		}
		kept = append(kept, entry)
	}
	if len(kept) < len(env) {
		container["env"] = kept
	}
	return warnings, nil
}

// variable is the entries of one name in a container's env.
type variable struct {
	env         []manifest.Fields
	name        string
	first, last int
}

func variableIn(env []manifest.Fields, name string) variable {
	v := variable{env: env, name: name, first: -1}
	for i, entry := range env {
		if manifest.Text(entry, "name") != name {
			continue
		}
		v.last = i
		if v.first < 0 {
			v.first = i
		}
	}
	return v
}

func (v variable) identical() bool {
	first := withoutNulls(v.env[v.first])
	return !slices.ContainsFunc(v.env[v.first:v.last+1], func(entry manifest.Fields) bool {
		return manifest.Text(entry, "name") == v.name && !reflect.DeepEqual(withoutNulls(entry), first)
	})
}

// survivor returns the index of the one entry that can stand for all. The last entry wins, but a $(reference) sees only
// the entries before it.
func (v variable) survivor() (index int, found bool) {
	readEarly := slices.ContainsFunc(v.env[v.first+1:v.last+1], func(entry manifest.Fields) bool {
		return slices.Contains(references(entry), v.name)
	})
	if !readEarly {
		return v.last, true
	}
	return v.first, v.identical() && len(references(v.env[v.first])) == 0
}

// reference also matches $$, which escapes what follows it.
var reference = regexp.MustCompile(`\$\$|\$\(([^)]*)\)`)

func references(entry manifest.Fields) (names []string) {
	for _, match := range reference.FindAllStringSubmatch(manifest.Text(entry, "value"), -1) {
		if match[1] != "" {
			names = append(names, match[1])
		}
	}
	return names
}

func dedupePorts(container manifest.Fields) {
	ports := manifest.Get[[]any](container, "ports")
	var kept []any
	for _, port := range ports {
		same := func(other any) bool { return reflect.DeepEqual(comparablePort(port), comparablePort(other)) }
		if !slices.ContainsFunc(kept, same) {
			kept = append(kept, port)
		}
	}
	if len(kept) < len(ports) {
		container["ports"] = kept
	}
}

func comparablePort(item any) manifest.Fields {
	port, _ := item.(manifest.Fields)
	port = withoutNulls(port)
	if port["protocol"] == "TCP" {
		delete(port, "protocol")
	}
	return port
}

func withoutNulls(fields manifest.Fields) manifest.Fields {
	fields = maps.Clone(fields)
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	return fields
}
