package health

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/interpreter"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// costLimit is what Kubernetes allows one validation rule, about a tenth of a second.
const costLimit = 1_000_000

// language is CEL as in a CRD's validation rules, with all of Kubernetes' libraries and their costs.
var language = sync.OnceValues(func() (*cel.Env, error) {
	base := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	return base.Extend(cel.Variable("self", cel.MapType(cel.StringType, cel.DynType)))
})

// expression is a question about an object.
type expression struct {
	text string
	// title names the expression in messages.
	title   string
	program cel.Program
}

func compileExpression(field, text string) (*expression, error) {
	e := &expression{text: text, title: fmt.Sprintf("the %s expression `%s`", field, oneLine(text))}
	env, err := language()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("%s does not compile: line %d, column %d: %s; correct it (the object is self)",
			e.title, first.Location.Line(), first.Location.Column()+1, oneLine(first.Message))
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("%s yields %s, not a bool; compare it with something", e.title, result)
	}
	if e.program, err = env.Program(ast, cel.CostLimit(costLimit)); err != nil {
		return nil, fmt.Errorf("%s does not compile: %s; correct it", e.title, oneLine(err.Error()))
	}
	return e, nil
}

// ask returns the expression's answer or, if it has none, the verdict that follows from that.
func (e *expression) ask(object manifest.Fields) (holds bool, undecided *Verdict) {
	result, _, err := e.program.Eval(map[string]any{"self": object})
	if err != nil {
		return false, new(e.explain(err))
	}
	answer, isBool := result.(types.Bool)
	if !isBool {
		return false, new(e.broken("yields " + result.Type().TypeName() + ", not a bool; compare it with something"))
	}
	return bool(answer), nil
}

// explain rewords CEL's errors, which may quote any value of the object.
func (e *expression) explain(err error) Verdict {
	if _, cancelled := errors.AsType[interpreter.EvalCancelledError](err); cancelled {
		return e.broken("costs more than the limit; simplify it, with fewer nested loops")
	}
	key, missing := strings.CutPrefix(err.Error(), "no such key: ")
	switch {
	case missing && strings.Contains(e.text, key):
		return waiting(fmt.Sprintf("has no field %s yet, which %s reads", key, e.title))
	case missing, strings.HasPrefix(err.Error(), "index out of bounds"):
		return waiting("does not yet have all that " + e.title + " reads")
	}
	return waiting("has a field that " + e.title + " cannot use; if that lasts, check the types that it expects")
}

func (e *expression) broken(problem string) Verdict {
	return Verdict{State: Failed, Detail: "cannot be judged: " + e.title + " " + problem}
}

func oneLine(text string) string { return fault.Clip(strings.Join(strings.Fields(text), " "), 200) }
