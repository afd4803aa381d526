package table_test

import "testing"

const forFormulas = "x,w,home,owner,sex,grade,opened,closed,month\n" +
	"1,0,rent,True,F,0,2021-06-30,2021-07-02,Feb-2018\n" +
	"7,2,own,False,M,3+,2021-07-01,2022-07-01 12:00,Dec-2017\n" +
	"9,-1,,True,F,3+,,2020-01-01,Mar-2018\n"

func TestFormulasMeanWhatWasTyped(t *testing.T) {
	data := parse(t, forFormulas)
	for formula, want := range map[string]string{
		"x > 1 & w > 0":           "=0|1|0",
		"(x < 5) | missing(home)": "=1|0|1",
		"x < 5 | x > 8 & w > 0":   "=1|0|0",
		"~(x < 5) & w ~= 2":       "=0|0|1",
		"not (x < 5)":             "=0|1|1",
		"(!w) * 5 + (not w)":      "=6|0|0",
		"!missing(home) & x > 1":  "=0|1|0",
		"not w or x not in [7]":   "=1|0|1",
		"owner & x > 1":           "=0|0|1",
		"owner == true":           "=1|0|1",
		"grade == 0":              "=1|0|0",
		`home == "a|b" | w == 2`:  "=0|1|",

		`opened < "2021-07-01"`:                 "=1|0|",
		`opened == "1 Jul 2021"`:                "=0|1|",
		`"2021-01" <= opened < "2021-07"`:       "=1|0|",
		"closed > opened":                       "=1|1|",
		"closed - opened":                       "=2|365.5|",
		`month >= "Feb-2018"`:                   "=1|0|1",
		`month in ["2017-12", "February 2018"]`: "=1|1|0",

		`x > 5 ? "high" : "low"`:                    ":low|high|high",
		`ifelse(home == "rent", "tenant", home)`:    ":tenant|own|",
		`home ?? "unknown"`:                         ":rent|own|unknown",
		`x > 8 ? "9+" : x`:                          ":1|7|9+",
		`x > 8 ? "" : sex`:                          ":F|M|",
		`(home ?? "own") == "own"`:                  "=0|1|1",
		`missing(x > 5 ? "a" : "")`:                 "=1|0|0",
		`if w > 0 { "gain" } else { home ?? "no" }`: ":rent|gain|no",
	} {
		got, err := data.Derive("z", formula)
		if err == nil {
			got, err = got.Select("z")
		}
		if err != nil || show(got) != "z"+want {
			t.Errorf("%s: got %s, %v; want z%s", formula, show(got), err, want)
		}
	}
}

func TestDoubtfulFormulasAreRefused(t *testing.T) {
	data := parse(t, forFormulas)
	for formula, want := range map[string]string{
		"not x < 5":             "brackets",
		"(not x < 5)":           "brackets",
		"not (x) < 5":           "brackets",
		"!x == 1":               "brackets",
		"w > 0 & ~x + 1":        "brackets",
		"!missing(x) * 5":       "brackets",
		"2 * not x > 1":         "brackets",
		"not x in [1]":          "brackets",
		"home == 1":             `no level of column home can equal 1; it holds "own", "rent"`,
		"home != x + 1":         "can equal a number",
		"sex == 0":              "no level",
		"grade in [0, 3]":       "can equal 3",
		"owner == -1":           "can equal -1",
		"opened < 2021-07-01":   "holds dates",
		`opened < "01/07/2021"`: "year comes first",
		`opened == "1/7/2021"`:  "year first",
		`home < "p"`:            "have an order",
		`x > 1 ? "a" : 0`:       "mixes texts and numbers",
		"is.na(x)":              "missing(x)",
		"x != .":                "missing(x)",
		"x == NA":               "missing(x)",
		"owner == TRUE":         "write true",
		`home %in% c("rent")`:   "Home in [",
	} {
		wantError(t, second(data.Derive("z", formula)), want)
	}
	wantError(t, second(data.Filter(`x > 1 ? "a" : "b"`)), "not a number")
}

// A fold of a cross-validation may lack a rare level.
func TestLevelsOfRowsLeftOutCanBeCompared(t *testing.T) {
	if got, err := must(parse(t, forFormulas).Rows([]int{1, 2})).Filter("grade != 0"); err != nil || got.Len() != 2 {
		t.Errorf("got %s, %v", show(got), err)
	}
}
