package render

import "testing"

// The expected texts are what Helm 3 and 4 print.
func TestNumbersAreReadAsHelmReadsThem(t *testing.T) {
	const day = `{{ $t := toDate "2006-01-02" "2020-03-04" }}{{ $d := ($t.AddDate 0 0 1).Sub $t }}`
	for template, want := range map[string]string{
		`{{ int "1.5" }} {{ int64 "2.00" }} {{ int "3." }}`:       "0 2 0",
		`{{ int 4.5 }} {{ int "5" }} {{ int .Values.none }}`:      "4 5 0",
		`{{ add 1 "1.5" 2 }} {{ mul "2.5" 2 }} {{ max 1 "7.5" }}`: "3 0 1",
		`{{ sub 3 "1.0" }} {{ add1 (list 1) }}`:                   "2 1",
		`{{ int "1.0.0" }} {{ int "1.0." }} {{ int "0x10.0" }}`:   "0 1 16",
		`{{ slice (list 1 2 3) "1.5" "2.0" | join "" }}`:          "12",
		`{{ mustSlice (list 1 2 3) "2.5" | join "" }}`:            "123",
		`{{ float64 "1.5" }} {{ round "1.26" 1 0.7 }}`:            "1.5 1.2",
		day + `{{ int64 $d }} {{ add 1 $d }} {{ int $t.Month }}`:  "0 1 3",
		day + `{{ float64 $d }} {{ addf 1 $d }} {{ round $d 1 }}`: "0 1 0",
	} {
		expectText(t, mustRender(t, shared, printing(template).chart(`{}`)), want)
	}
}
