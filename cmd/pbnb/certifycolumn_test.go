package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb/bound"
)

// scoredCase is one row of a table that another tool has scored.
type scoredCase struct {
	p, amount float64 // The first is the true chance that y is 1.
	y         int
}

// scored returns 1000 cases over 20 days, and their table. An officer acts on two in three, by no skill.
func scored(seed uint64) (cases []scoredCase, text string) {
	text = lines("day,p,amount,group,officer,y\n", seed, 1000, func(i int, x float64, y int) string {
		c := scoredCase{p: math.Round(1e6*(0.2+0.6*x)) / 1e6, amount: float64(1 + i%4), y: y}
		cases = append(cases, c)
		return fmt.Sprintf("%d,%g,%g,%c,%t,%d", 1+i/50, c.p, c.amount, "ab"[i/2%2], i%3 > 0, y)
	})
	return cases, text
}

func certifyColumn(t *testing.T, data, flags string) certifyJSON {
	t.Helper()
	return printed[certifyJSON](t, data, strings.Fields("certify - "+flags)...)
}

func tempFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "old.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAColumnsGainOverTheIncumbentIsThatOfItsRows(t *testing.T) {
	cases, data := scored(1)
	var want float64
	for i, c := range cases {
		paid := map[int]float64{1: c.amount, 0: -2}[c.y]
		if c.p*c.amount > 2*(1-c.p) {
			want += paid / 1000
		}
		if i%3 > 0 {
			want -= paid / 1000
		}
	}
	const payoffs = " --outcome y=1 --tp amount --fp -2 --unseen"
	for _, flags := range []string{
		"--probabilities p --against officer",
		`--probabilities p --against officer=="true"`,
		"--derive d=p*amount>2*(1-p) --decisions d --against officer",
	} {
		gain := certifyColumn(t, data, flags+payoffs+" --max-regret 4").Certificates[0]
		if gain.Of != bound.VoteGain || gain.Baseline != "the incumbent" || math.Abs(gain.Estimate-want) > 1e-9 {
			t.Errorf("%s: %s, want the estimate %g", flags, gain, want)
		}
		if !gain.Rigorous() || *gain.Lower <= 0 {
			t.Errorf("%s: %s", flags, gain)
		}
	}
	undeclared := certifyColumn(t, data, "--probabilities p"+payoffs).Certificates[0]
	if !mentions(undeclared.Caveats, "pbnb certify --max-regret") || mentions(undeclared.Caveats, "pbnb fit") {
		t.Errorf("with no largest regret: %s", undeclared)
	}
}

func TestAColumnMayBeWrittenAsPandasAndRDo(t *testing.T) {
	for _, c := range []struct{ flag, heading, row, act, decline string }{
		{"--decisions", ",d,y", "%d,%s,%d", "True", "False"},
		{"--decisions", ",d,y", "%d,%s,%d.0", "1.0", "0.0"},
		{"--decisions", `"","d","y"`, `"%d",%s,%d`, "TRUE", "FALSE"},
		{"--decisions", "id,d,y", "%d,%s,%d", "1", "-1"},
		{"--probabilities", ",d,y", "%d,%s,%d", "9.5e-01", "1e-20"},
		{"--probabilities", `"";"d";"y"`, `"%d";%s;%d`, "0,95", "0,05"},
	} {
		var earned float64
		data := lines(c.heading+"\n", 1, 200, func(i int, x float64, y int) string {
			if x < 0.7 {
				return fmt.Sprintf(c.row, i, c.decline, y)
			}
			earned += float64(3*y-1) / 200
			return fmt.Sprintf(c.row, i, c.act, y)
		})
		if got := certifyColumn(t, data, c.flag+" d --outcome y=1 --tp 2 --fp -1").Scores.Vote.Payoff; math.Abs(got-earned) > 1e-9 {
			t.Errorf("%s and %s: the payoff is %g, want %g", c.act, c.decline, got, earned)
		}
	}
}

func TestAColumnHasDesignsConstraintsAndAMonitor(t *testing.T) {
	_, data := scored(1)
	const usual = "--probabilities p --outcome y=1 --tp 1 --fp -1 --unseen "
	for flags, sample := range map[string]string{
		"--weights amount --max-weight 4": "weighted new rows",
		"--prevalence 0.4":                "weighted new rows",
		"--clusters day --max-cluster 50": "new rows in whole clusters",
	} {
		if gain := certifyColumn(t, data, usual+flags).Certificates[0]; gain.Sample != sample || !gain.Rigorous() {
			t.Errorf("%s: %s", flags, gain)
		}
	}
	checked := certifyColumn(t, data, usual+"--max-gap group=0.2 --budget 0.1 --min-precision 0.55 --min-recall 0.5")
	for _, of := range []string{bound.RateGap, bound.ActionRate, bound.Precision, bound.Recall} {
		if !slices.ContainsFunc(checked.Certificates, func(c bound.Certificate) bool { return c.Of == of && c.Rigorous() }) {
			t.Errorf("no certificate of %s: %v", of, checked.Certificates)
		}
	}
	if !strings.Contains(checked.Verdict, "keeps to Budget(0.1)") || strings.Contains(checked.Verdict, "fit again") {
		t.Errorf("half the rows are acted on, and the verdict is %s", checked.Verdict)
	}
	// Referring pays best for chances from 0.4 to 0.6, which a third of the rows have.
	if rates := certifyColumn(t, data, usual+"--also refer=0.5;-0.3333333333").Scores.Rates; len(rates) != 3 || rates[2] < 0.28 {
		t.Errorf("with a referral, the rates are %v", rates)
	}
	if rows := certifyColumn(t, data, usual+"--missing-code amount=4 --filter not(missing(amount))").Rows; rows != 750 {
		t.Errorf("the filter keeps 750 rows, and left %d", rows)
	}
	report := filepath.Join(t.TempDir(), "report.html")
	if m := certifyColumn(t, data, usual+"--time day --alarm-below 0.9 --out "+report).Monitor; len(m.Looks) != 20 || m.Alarm == nil {
		t.Errorf("monitored: %+v", m)
	}
	if !strings.Contains(string(must(os.ReadFile(report))), "<img") {
		t.Error("the report has no picture")
	}
}

func TestAColumnIsJudgedByATrial(t *testing.T) {
	const trial = "--treatment arm=offer --propensity 0.5 --reward bought --reward-range 0,1 --independent --unseen"
	// The offer adds 2x − 1, so offering above 0.5 gains a quarter over either constant rule.
	gain := certifyColumn(t, campaign(1), "--derive d=x>0.5 --decisions d "+trial).Certificates[0]
	if !gain.Rigorous() || *gain.Lower <= 0 || *gain.Lower > 0.25 {
		t.Error(gain)
	}
}

func TestTheRowsThatAColumnsModelSawAreLeftOut(t *testing.T) {
	data := rowsBetween(",x,age,p,y", 0, 400, func(i int, x float64, y int) string {
		return fmt.Sprintf("%d,%.6f,%d,%.3f,%d", 400-i, x, 20+i%7, x, y)
	})
	const usual = "--outcome y=1 --tp 1 --fp -1 "
	if gain := certifyColumn(t, data, usual+"--probabilities p").Certificates[0]; !mentions(gain.Caveats, "pbnb certify --unseen") {
		t.Errorf("with no word of its past: %s", gain)
	}
	plain := rowsBetween("x,age,y", 0, 200, func(i int, x float64, y int) string { return fmt.Sprintf("%.6f,%d,%d", x, 20+i%7, y) })
	renumbered := rowsBetween(",x,p,y", 0, 200, func(i int, x float64, y int) string { return fmt.Sprintf("%d,%.6f,0.5,%d", i, x, y) })
	for _, c := range []struct{ old, flags string }{
		{plain, "--probabilities p"},
		{plain, "--missing-code age=20 --derive x=2*x --derive d=p>0.5 --decisions d"},
		{renumbered, "--probabilities p"},
	} {
		result := printed[certifyJSON](t, data, append(strings.Fields("certify - "+usual+c.flags), "--fitted-on", tempFile(t, c.old))...)
		if result.Rows != 200 || !result.Certificates[0].Rigorous() {
			t.Errorf("%.10s and %s: %d rows, want 200. %s", c.old, c.flags, result.Rows, result.Certificates[0])
		}
	}
	for old, want := range map[string]string{
		"x,y\n":           "no rows",
		"z,y\n1,0\n2,1\n": "shares no column",
	} {
		args := append(strings.Fields("certify - --probabilities p "+usual), "--fitted-on", tempFile(t, old))
		if status, _, log := invokeOn(t, data, args...); status != 1 || !strings.Contains(log, want) {
			t.Errorf("%q: status %d and %q, want %q", old, status, log, want)
		}
	}
}

func TestABadColumnIsRefused(t *testing.T) {
	const data = "p,percent,gap,y\n0.1,10,0.1,0\n0.4,40,NA,1\n0.6,60,0.6,0\n0.9,90,0.9,1\n"
	for flags, want := range map[string]string{
		"--probabilities percent":                     "not a percentage",
		"--probabilities gap":                         "row 2 has no decision",
		"--probabilities y":                           "that is the outcome",
		"--probabilities percnt":                      `did you mean "percent"`,
		"--probabilities p --against percent":         "--derive, or read probabilities with ProbabilitiesIn or pbnb certify --probabilities",
		"--derive d=p>0.5 --decisions d --also r=0;0": "Derive or pbnb certify --derive",
		"--decisions p":                               "pbnb certify --probabilities",
		"--probabilities p --derive l=lag(p,1)":       "pbnb certify --time",
	} {
		if status, _, log := invokeOn(t, data, strings.Fields("certify - --outcome y=1 "+flags)...); status != 1 || !strings.Contains(log, want) {
			t.Errorf("%s: status %d and %q, want %q", flags, status, log, want)
		}
	}
}

func TestNeitherFormOfCertifyIgnoresAFlag(t *testing.T) {
	const trial = " --treatment a=1 --propensity 0.5 --reward r --reward-range 0,1"
	mistakes := map[string]string{
		"data":                                           "give RULE and DATA, or name the column",
		"data --outcome y=1":                             "give RULE and DATA, or name the column",
		"data --decisions d":                             "--outcome Status=good",
		"data --decisions= --outcome y=1":                "wants the name of a column",
		"rule data --decisions d --outcome y=1":          "takes the place of RULE",
		"data --decisions d --decisions e":               "--decisions is given 2 times",
		"data --probabilities p --probabilities q":       "--probabilities is given 2 times",
		"rule data --against a --against b":              "--against is given 2 times",
		"rule data --fitted-on a --fitted-on b":          "--fitted-on is given 2 times",
		"rule data --fitted-on=":                         "--fitted-on wants the name of a file",
		"data --decisions d --probabilities p":           "not both",
		"data --decisions d --outcome y=1 --against=":    "--against wants a column",
		"data --decisions d --outcome y=1 --finished x":  "there is no rule here",
		"data --decisions d --outcome y=1 --ties act":    "made already",
		"data --decisions d --outcome y=1 --blind":       "belongs to pbnb fit",
		"data --decisions d --outcome y=1 --series firm": "needs --time and --derive",
		"- --decisions d --outcome y=1 --fitted-on -":    "cannot both come from standard input",
		"data --probabilities p" + trial:                 "name a column of --decisions",
		"rule data --estimated":                          "takes no --estimated",
	}
	for _, flag := range []string{
		"outcome y=1", "tp 1", "fp -1", "fn -1", "tn 1", "actions a,b", "max-regret 1", "also r=1;1", "budget 0.5", "min-precision 0.5",
		"min-recall 0.5", "max-gap g=0.1", "ties act", "treatment a=1", "propensity 0.5", "cost 1", "reward r", "reward-range 0,1",
		"missing-code x=9", "derive z=x", "series firm",
	} {
		mistakes["rule data --"+flag] = "takes no --" + strings.Fields(flag)[0] + ";"
	}
	for line, want := range mistakes {
		if status, log := mistake(t, "", strings.Fields("certify "+line)...); status != 2 || !strings.Contains(log, want) {
			t.Errorf("%s: status %d and %q, want 2 and %q", line, status, log, want)
		}
	}
}
