package export_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// policies returns a file of insurance policies, with gaps and the code 999. New ones also have
// unseen levels, levels in another case, and premiums that are far beyond the fitted ones or leave no choice.
func policies(rows int, isNew bool) string {
	rng, zones := rand.New(rand.NewPCG(uint64(rows), 31)), []string{"city", "01", "02", ""}
	if isNew {
		zones = append(zones, "moon", "CITY", "3")
	}
	text := "policy_id,age,zone,premium,claim\n"
	for i := range rows {
		age, zone, premium := 18+rng.IntN(63), zones[rng.IntN(len(zones))], 200+float64(rng.IntN(30000))/100
		risk := 1 - float64(age)/25 + math.Sin(premium/30)
		if zone == "city" {
			risk += 1.5
		}
		if isNew && i%9 == 0 {
			premium = []float64{0, 5, 899, 900, 2500}[rng.IntN(5)]
		}
		spelt := []string{"", "999", fmt.Sprint(age)}[min(rng.IntN(20), 2)]
		claim := map[bool]string{true: "yes", false: "no"}[rng.Float64() < 1/(1+math.Exp(-risk))]
		text += fmt.Sprintf("p%d,%s,%s,%.2f,%s\n", i*7919%10007, spelt, zone, premium, claim)
	}
	return text
}

var insuring = pbnb.Utility().Outcome("claim", "no", "yes").Actions("insure", "refuse").Payoffs("premium", "premium - 900", 0, 0)

func TestEachLearnerAndPolicyDecidesAlike(t *testing.T) {
	var (
		plain     = pbnb.Utility().Outcome("claim", "no", "yes").Payoffs(3, -2, 0, 0)
		referring = insuring.Also("refer", "premium - 120", -150)
		prior     = pbnb.Prior()
		few       = func(u pbnb.UtilityBuilder) pbnb.GibbsBuilder { return pbnb.Gibbs(u).Particles(8).Exclude("policy_id") }
		logit     = func(u pbnb.UtilityBuilder) pbnb.MLBuilder { return pbnb.ML(u).Exclude("policy_id") }
		trial     = pbnb.Utility().Treatment("claim", "yes", 0.4).EstimatedPropensities().Reward("premium", 200, 500)
	)
	learners := map[string]pbnb.Learner{
		"default":   few(insuring),
		"classes":   few(insuring).Prior(prior.Degrees(1, 3), prior.Stumps(5), prior.Bumps(3).InPairs(), prior.Degrees(1).Logistic()).Lambda(50),
		"monotone":  few(insuring).Prior(prior.Bumps(4).Rising("age").Informed()).Lambda(50),
		"boosted":   few(insuring).Prior(prior.Degrees(0).Boosted()).Lambda(50),
		"ML":        logit(insuring),
		"MU":        pbnb.MU(insuring).Exclude("policy_id"),
		"MU-SMD":    pbnb.MUSMD(insuring).Exclude("policy_id"),
		"PB-GP":     pbnb.PBGP(insuring).Predictors("age"),
		"PB-NP":     pbnb.PBNP(insuring).Lambda(100).Exclude("policy_id"),
		"Forest":    pbnb.Forest(insuring).Trees(6).Exclude("policy_id"),
		"OccamTree": pbnb.OccamTree(insuring).Exclude("policy_id"),
		"Recursive": pbnb.Recursive(insuring).Exclude("policy_id"),
		"Constant":  pbnb.Constant(insuring),

		"blind":                 few(insuring.MaxRegret(900)).Blind(),
		"blind under a budget":  logit(plain.Budget(0.4)).Blind(),
		"ties act":              pbnb.Forest(insuring.Ties("insure")).Trees(2).Exclude("policy_id"),
		"cautious":              few(insuring.Cautious("refuse")),
		"cautious with a third": logit(referring.Cautious("refuse")),
		"referral":              few(referring.BudgetOn("refer", 0.2).Ties("refer")),
		"referral by a forest":  pbnb.Forest(referring).Trees(6).Exclude("policy_id"),
		"precision and recall":  logit(insuring.MinPrecision(0.7).MinRecall(0.2)),
		"gap":                   logit(insuring.MaxGap("zone", 0.2)),
		"drawn by a key":        pbnb.ML(plain.Budget(0.4).DrawBy("policy_id")).Predictors("zone"),
		"in turn":               pbnb.ML(plain.Budget(0.4)).Predictors("zone"),
		"three in turn":         pbnb.ML(plain.Also("refer", 2.5, -1.2).Budget(0.1).BudgetOn("refer", 0.1)).Predictors("zone"),
		"trial":                 pbnb.Gibbs(trial.Cost("age ?? 0")).Predictors("age", "zone"),
	}
	data := must(parsed(t, policies(1200, false)).MarkMissing("age", "999"))(t)
	cases := policies(400, true)
	for name, learner := range learners {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rule := must(learner.Fit(t.Context(), data))(t).Rule
			counts := agree(t, rule, cases, sheetOf(t, cases))
			delete(counts, pbnb.Undecided)
			if len(counts) < 2 && name != "Constant" {
				t.Errorf("its decisions are %v, which shows little", counts)
			}
			if shared := sharers(t, rule, cases); strings.Contains(name, "turn") && shared < 2+strings.Count(name, "three") ||
				strings.Contains(name, "key") && shared < 2 {
				t.Errorf("at most %d actions share a case", shared)
			}
		})
	}
}

// sharers returns the most actions that have a chance on one case.
func sharers(t *testing.T, rule *pbnb.Rule, cases string) (most int) {
	t.Helper()
	chances := must(rule.Chances(parsed(t, cases)))(t)
	for i := range chances[0] {
		most = max(most, len(slices.DeleteFunc(slices.Clone(chances), func(action []float64) bool { return action[i] == 0 })))
	}
	return most
}

func TestSavedRulesOfEveryFormatDecideAlike(t *testing.T) {
	paths := must(filepath.Glob("../../testdata/format*/*.rule"))(t)
	if len(paths) < 34 {
		t.Fatalf("found %d rules", len(paths))
	}
	// The recipes' own file has decimal commas and days first, which a database has read already.
	const typed = "sum,rate,land,zip,opened,months\n"
	for _, path := range paths {
		name := strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(path), "../../testdata/"), ".rule")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rule, cases := must(pbnb.Load(path))(t), policies(200, true)
			switch own, err := os.ReadFile(path + ".csv"); {
			case name == "format3/lags":
				if _, err := rule.SQL(pbnb.SQLite, "cases"); err == nil || !strings.Contains(err.Error(), `column "growth"`) {
					t.Errorf("the error is %v, want one that names the lag", err)
				}
			case strings.HasSuffix(name, "recipe"):
				file := "-\n" + string(own)[strings.Index(string(own), "\n")+1:]
				rows := parsed(t, file, table.Like(rule.Recipe()))
				text := typed
				for i := range rows.Len() {
					var cells []string
					for _, column := range strings.Split(strings.TrimSpace(typed), ",") {
						cells = append(cells, must(rows.Column(column))(t).Text(i))
					}
					text += strings.Join(cells, ",") + "\n"
				}
				agree(t, rule, file, sheetOf(t, text, "zip", "TEXT", "opened", "DATE"))
			case err == nil:
				agree(t, rule, string(own), sheetOf(t, string(own)))
			default:
				agree(t, rule, cases, sheetOf(t, cases))
			}
		})
	}
}

// A hash is worked out in blocks of 64 bytes, so keys of every length up to three blocks are tried.
func TestKeysOfAnyLengthAreDrawnAlike(t *testing.T) {
	rule := must(pbnb.Load("../../testdata/format3/drawn.rule"))(t)
	cases := "zone,policy_id\n"
	for length := range 150 {
		for _, zone := range []string{"01", "02"} {
			cases += fmt.Sprintf("%s,é%s%s\n", zone, zone, strings.Repeat("k", length))
		}
	}
	if sharers(t, rule, cases) < 2 {
		t.Fatal("no case is drawn")
	}
	agree(t, rule, cases, sheetOf(t, cases))
}

func TestAWideRuleWithManyLevelsFitsEveryEngine(t *testing.T) {
	const columns, shops = 300, 2500
	rng := rand.New(rand.NewPCG(5, 31))
	file := func(rows int) string {
		var b strings.Builder
		for j := range columns {
			fmt.Fprintf(&b, "x%d,", j)
		}
		b.WriteString("shop,sold\n")
		for i := range rows {
			shop := i * 7 % (shops + rows%7)
			score := 3 * float64(2*(shop%2)-1)
			for range columns {
				x := rng.IntN(7) - 3
				score += float64(x) / 20
				fmt.Fprintf(&b, "%d,", x)
			}
			fmt.Fprintf(&b, "s%d,%t\n", shop, score+rng.NormFloat64() > 0)
		}
		return b.String()
	}
	learner := pbnb.Gibbs(pbnb.Utility().Outcome("sold", "true", "false").ZeroOne()).Particles(4)
	data := must(parsed(t, file(4*shops-4)).Sampled(table.Sampling{Independent: true}))(t)
	rule, cases := must(learner.Fit(t.Context(), data))(t).Rule, file(400)
	if query := must(rule.SQL(pbnb.SQLite, "cases"))(t); len(rule.Columns()) < 200 || strings.Count(query, "WHEN 's") < 2001 {
		t.Fatalf("the rule reads %d columns, and too few shops", len(rule.Columns()))
	}
	agree(t, rule, cases, sheetOf(t, cases))
}
