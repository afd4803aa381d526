package pbnb

import (
	"strings"
	"testing"
)

func TestFitPassesOnDoubtsAboutTheData(t *testing.T) {
	file := policies(240)
	stingy := insuring.Pays("insure", "yes", -1e7)
	for want, c := range map[string]struct {
		learner Learner
		file    string
	}{
		`MarkMissing("age", "999")`:      {ML(insuring), file},
		`"approx" in row 1 (line 2)`:     {ML(insuring), strings.Replace(file, "999", "approx", 1)},
		`"yes" is rare: 5 of 240`:        {ML(insuring), strings.Replace(file, "yes\n", "no\n", strings.Count(file, "yes\n")-5)},
		`it chooses "refuse" in every`:   {ML(stingy), file},
		`holds; did you mean "city"?`:    {ML(insuring.Pays("insure", "no", `zone == "City" ? 100 : premium`)), file},
		`"copy" may be known only after`: {ML(insuring), strings.NewReplacer("claim\n", "claim,copy\n", "no\n", "no,0\n", "yes\n", "yes,1\n").Replace(file)},
	} {
		fit, err := c.learner.Fit(t.Context(), parsedTable(t, c.file))
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(strings.Join(fit.Warnings, "\n"), want) {
			t.Errorf("got %q, want %s", fit.Warnings, want)
		}
	}
	for _, learner := range []Learner{ML(insuring), Constant(insuring)} {
		for _, w := range fitPolicies(t, learner).Warnings {
			if strings.Contains(w, `Column "age"`) || strings.Contains(w, "rare") || strings.Contains(w, "same thing") {
				t.Errorf("sound data gave the warning %q", w)
			}
		}
	}
}

func TestOutcomeSpellingsGiveOneFit(t *testing.T) {
	file := policies(120)
	var want string
	for _, c := range []struct{ no, yes, first, second string }{
		{"no", "yes", "no", "yes"}, {" No ", "YES", "no", "yes"}, {"0", "1", "0", "1"}, {"0.0", "1.0", "0", ""},
		{"-1", "+1", "-1", "1"}, {"FALSE", "True", "false", ""}, {"<=50K.", ">50K.", "<=50k.", ""},
	} {
		text := strings.NewReplacer(",no\n", ","+c.no+"\n", ",yes\n", ","+c.yes+"\n").Replace(file)
		text = strings.Replace(text, c.no+"\n", strings.ToUpper(c.no)+"\n", 3)
		// Names in another letter case must not let the outcome in as a predictor.
		fit, err := ML(Utility().Outcome("CLAIM", c.first, c.second).ZeroOne()).Exclude("Premium").Fit(t.Context(), parsedTable(t, text))
		if err != nil {
			t.Fatal(err)
		}
		if got := decisionBits(t, fit.Rule); strings.Join(fit.Columns(), " ") != "age zone" || want != "" && got != want {
			t.Errorf("%q and %q give another rule, on %q", c.no, c.yes, fit.Columns())
		} else {
			want = got
		}
	}
}

func TestRowWithoutOutcomeIsNeverDropped(t *testing.T) {
	for text, want := range map[string]string{
		"x,claim\n1,0\n2,\n3,1\n":       `"not missing(claim)"`,
		"x,claim\n1,0\n2,7\n3,1\n4,1\n": `holds "7"`,
		"x,claim\n1,0\n2,maybe\n3,1\n":  `"maybe"`,
	} {
		_, err := ML(Utility().Outcome("claim", "0", "").ZeroOne()).Fit(t.Context(), parsedTable(t, text))
		if err == nil || !strings.Contains(err.Error(), "row 2") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want row 2 and %s", err, want)
		}
	}
}
