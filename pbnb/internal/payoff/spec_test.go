package payoff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/table"
)

func firstPayoffs(s Spec, t *table.Table) string {
	if _, err := s.Columns(); err != nil {
		return err.Error()
	}
	rows, err := s.Evaluate(t)
	if err != nil {
		return err.Error()
	}
	var pays []float64
	for _, r := range rows {
		pays = append(pays, r[0][0])
	}
	return fmt.Sprint(pays)
}

func TestSavedFormulasKeepTheirMeaning(t *testing.T) {
	data, err := table.Read("../../table/testdata/periods.dta")
	if err != nil {
		t.Fatal(err)
	}
	labelled, _ := table.Read("../../table/testdata/labelled.dta")
	labelled, _ = labelled.Rows([]int{0, 2})
	data, _ = data.Rows([]int{0, 3})
	text, _ := table.Parse(strings.NewReader("x,home,month,y\n-1,rent,Feb-2018,a\n7,own,Mar-2018,b\n"))
	if data, err = data.With(append(labelled.Columns(), text.Columns()...)...); err != nil {
		t.Fatal(err)
	}
	for src, want := range map[string]struct{ saved, stated string }{
		"not x < 5":           {"[1 1]", "brackets"},
		"urban == 1":          {"[0 0]", "[0 1]"},
		"home != 1":           {"[1 1]", "no level"},
		"x | max(0, 3)":       {"[3 7]", "[1 1]"},
		"x | abs()":           {"[1 7]", "abs cannot"},
		"tm - 600":            {"[97 175]", "[97 175]"},
		`month == "Feb-2018"`: {"[1 0]", "[1 0]"},
		`month == "2018-02"`:  {"[0 0]", "[1 0]"},
	} {
		var saved Spec
		if err := json.Unmarshal(fmt.Appendf(nil, `{"outcome_column":"y","outcomes":["a","b"],"pays":[[%q,"-1"],["",""]]}`, src), &saved); err != nil {
			t.Fatal(err)
		}
		stated := Spec{Column: "y", Outcomes: saved.Outcomes, Pays: saved.Pays}
		if got := firstPayoffs(saved, data); got != want.saved {
			t.Errorf("%s, saved in format 1: got %s, want %s", src, got, want.saved)
		}
		if got := firstPayoffs(stated, data); !strings.Contains(got, want.stated) {
			t.Errorf("%s, newly stated: got %s, want %s", src, got, want.stated)
		}
	}
}

func TestAcceptedFormulasNeedNotFindTheirLevelAgain(t *testing.T) {
	fitted, _ := table.Parse(strings.NewReader("kids,y\n0,a\n3+,b\n3+,a\n"))
	rewards, err := Spec{Column: "y", Outcomes: [2]string{"a", "b"}, Pays: [2][2]string{{"1 + (kids == 0 | false)", "-1"}}}.Read(fitted)
	content, _ := json.Marshal(rewards.Spec)
	var saved Spec
	if err != nil || json.Unmarshal(content, &saved) != nil {
		t.Fatal(err, string(content))
	}
	cases, _ := table.New(table.Categories("kids", []string{"3+"}))
	if got := firstPayoffs(saved, cases); got != "[1]" {
		t.Errorf("got %s", got)
	}
}
