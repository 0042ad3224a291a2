package render

import "testing"

func TestNumbersInValues(t *testing.T) {
	const values = `{"small": 999999, "large": 1000000, "list": [{"n": -9007199254740993}], "half": 1000000.5}`
	for template, want := range map[string]string{
		`{{ .Values.small }} {{ kindOf .Values.small }} {{ kindOf .Values.half }}`: "999999 float64 float64",
		`{{ .Values.large }} {{ (first .Values.list).n }}`:                         "1000000 -9007199254740993",
		`{{ printf "%d" .Values.large }} {{ gt .Values.large 1 }}`:                 "1000000 true",
		`{{ printf "%.0f" .Values.large }}`:                                        "1000000",
		`{{ gt .Values.large 1.0 }}`:                                               "true",
	} {
		expectText(t, mustRender(t, shared, printing(template).chart(values)), want)
	}
}
