package render

import "testing"

func TestATextWithAFractionIsNoInteger(t *testing.T) {
	for template, want := range map[string]string{
		`{{ int "1.5" }} {{ int64 "2.00" }} {{ int "3." }}`:       "0 2 0",
		`{{ int 4.5 }} {{ int "5" }} {{ int .Values.none }}`:      "4 5 0",
		`{{ add 1 "1.5" 2 }} {{ mul "2.5" 2 }} {{ max 1 "7.5" }}`: "3 0 1",
		`{{ sub 3 "1.0" }} {{ add1 (list 1) }}`:                   "2 1",
	} {
		expectText(t, mustRender(t, shared, printing(template).chart(`{}`)), want)
	}
}
