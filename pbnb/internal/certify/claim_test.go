package certify

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/table"
)

func orFail[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func agree(got, want float64) bool { return math.Abs(got-want) <= 1e-9 }

func parsed(t *testing.T, stated table.Sampling, csv string) *table.Table {
	t.Helper()
	return orFail(orFail(table.Parse(strings.NewReader(csv)))(t).Sampled(stated))(t)
}

var (
	// A good loan earns its interest, and a bad one loses 4.
	loans = payoff.Spec{
		Column: "status", Outcomes: [2]string{"good", "bad"}, Actions: [2]string{"lend", "refuse"},
		Pays: [2][2]string{{"interest", "-4"}},
	}
	loanConditions = Conditions{Confidence: 0.9, MaxRegret: 10}
)

const betterConstant = "the better constant rule"

// voting returns the votes of a rule that follows the majority of these shares.
func voting(t *testing.T, shares ...float64) rule.Votes {
	t.Helper()
	blind := rule.Policy{Blind: true}
	return orFail(blind.Majority(blind.Cases(nil, payoff.Facts{}, len(shares)), shares))(t)
}

// loansWithin returns the loans under a budget, or under none if that is 0.
func loansWithin(budget float64) payoff.Spec {
	spec := loans
	if budget > 0 {
		spec.Constraints = []payoff.Constraint{{Of: bound.ActionRate, Limit: budget}}
	}
	return spec
}

// fiveLoans returns the guarantee of a rule on some copies of five loans. Lending gains 9, −4,
// 1, −4 and 6 on them, and the rule lends on the first, the second and the last.
func fiveLoans(
	t *testing.T, spec payoff.Spec, stated table.Sampling, copies int, d Decisions, rivals ...Rival,
) *Guarantee {
	t.Helper()
	const rows = "9,good,1,1\n2,bad,2,1\n1,good,3,1\n3,bad,4,5\n6,good,5,2\n"
	data := parsed(t, stated, "interest,status,month,weight\n"+strings.Repeat(rows, copies))
	votes := voting(t, slices.Repeat([]float64{1, 0.6, 0.5, 0, 0.9}, copies)...)
	d.Shares, d.Choices = votes.Shares, votes.Choices
	return new(loanConditions.Evaluate("new rows", orFail(spec.Read(data))(t), d, rivals...))
}

// wanted is a claim as it is worked by hand.
type wanted struct {
	of, baseline string
	headline     bool
	series       []Series
}

func checkClaims(t *testing.T, got []Claim, want ...wanted) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("there are %d claims, want %d", len(got), len(want))
	}
	same := func(a, b Series) bool { return a.Floor == b.Floor && slices.EqualFunc(a.Values, b.Values, agree) }
	for k, c := range got {
		w := want[k]
		if c.Of != w.of || c.Baseline != w.baseline || c.Headline != w.headline ||
			c.AtMost != (c.Of == bound.VoteRegret) || !slices.EqualFunc(c.Series, w.series, same) {
			t.Errorf("claim %d is %+v, want %+v", k, c, w)
		}
	}
}

var (
	byCeiling    = Floor{Loss: 10, NeedsCeiling: true}
	overLending  = Series{Values: []float64{0, 0, -1, 4, 0}, Floor: byCeiling}
	overRefusing = Series{Values: []float64{9, -4, 0, 0, 6}, Floor: Floor{Loss: 4}}
	lessRegret   = Series{Values: []float64{0, -4, -1, 0, 0}, Floor: byCeiling}
)

func TestClaimsWorkedByHand(t *testing.T) {
	rival := Rival{Name: "the clerk", Votes: voting(t, 0.2, 0, 0.7, 1, 1)}
	checkClaims(t, fiveLoans(t, loans, table.Sampling{}, 1, Decisions{}, rival).Claims,
		wanted{bound.VoteGain, "the clerk", true, []Series{{Values: []float64{9, -4, -1, 4, 0}, Floor: byCeiling}}},
		wanted{bound.VoteGain, betterConstant, true, []Series{overLending, overRefusing}},
		wanted{bound.VoteRegret, "", false, []Series{lessRegret}},
		wanted{bound.VoteGain, "always lend", false, []Series{overLending}},
		wanted{bound.VoteGain, "always refuse", false, []Series{overRefusing}},
	)
}

func TestAnUndecidedCaseCountsZeroInEveryClaim(t *testing.T) {
	// The rule leaves the second loan undecided, and the clerk the first.
	d := Decisions{Votes: rule.Votes{Undecided: []bool{false, true, false, false, false}}}
	rival := Rival{Name: "the clerk", Votes: voting(t, 0.2, 0, 0.7, 1, 1)}
	rival.Undecided = []bool{true, false, false, false, false}
	overRefusing := Series{Values: []float64{9, 0, 0, 0, 6}, Floor: Floor{Loss: 4}}
	checkClaims(t, fiveLoans(t, loans, table.Sampling{}, 1, d, rival).Claims,
		wanted{bound.VoteGain, "the clerk", true, []Series{{Values: []float64{0, 0, -1, 4, 0}, Floor: byCeiling}}},
		wanted{bound.VoteGain, betterConstant, true, []Series{overLending, overRefusing}},
		wanted{bound.VoteRegret, "", false, []Series{{Values: []float64{0, 0, -1, 0, 0}, Floor: byCeiling}}},
		wanted{bound.VoteGain, "always lend", false, []Series{overLending}},
		wanted{bound.VoteGain, "always refuse", false, []Series{overRefusing}},
	)
}

func TestClaimsUnderABudgetWorkedByHand(t *testing.T) {
	atRandom := Series{Values: []float64{6.75, -3, -0.25, 1, 4.5}, Floor: Floor{Loss: 0.75 * 4, NeedsCeiling: true}}
	claims := fiveLoans(t, loansWithin(0.25), table.Sampling{}, 1, Decisions{}).Claims
	checkClaims(t, claims,
		wanted{bound.VoteGain, "always refuse", true, []Series{overRefusing}},
		wanted{bound.ActionRate, "", true, nil},
		wanted{bound.VoteRegret, "", false, []Series{lessRegret}},
		wanted{bound.VoteGain, "lend at random in 25%", false, []Series{atRandom}},
	)
	if rate := claims[1].Rate; !slices.Equal(rate.Values, []float64{1, 1, 0, 0, 1}) || !rate.AtMost() || rate.Limit != 0.25 {
		t.Errorf("the budget is on the rate %+v", rate)
	}
}

func TestABudgetInTheOrderOfTimeHasACaveat(t *testing.T) {
	timed := table.Sampling{Time: "month", Independent: true} // The copies in a month would seem to share a shock.
	for _, c := range []struct {
		budget float64
		stated table.Sampling
		caveat bool
	}{{0.9, timed, true}, {0, timed, false}, {0.9, table.Sampling{}, false}} {
		g := fiveLoans(t, loansWithin(c.budget), c.stated, 40, Decisions{})
		g.Join(nil)
		if gain := orFail(g.Certificates())(t)[0]; gain.Rigorous() == c.caveat {
			t.Errorf("%+v: the gain has the caveats %q", c, gain.Caveats)
		}
	}
}

func TestATrialClaimsNoRegret(t *testing.T) {
	spec := loans
	spec.Pays, spec.Trial = [2][2]string{}, payoff.Trial{Reward: "interest", Range: [2]float64{0, 9}, Propensity: "0.5"}
	for _, c := range fiveLoans(t, spec, table.Sampling{}, 1, Decisions{Policy: rule.Policy{Blind: true}}).Claims {
		if c.Of != bound.VoteGain || c.Series[0].Floor != (Floor{Loss: 9 / 0.5}) {
			t.Errorf("a trial claims %+v", c)
		}
	}
}

func TestFloorsFollowThePolicyAndTheDesign(t *testing.T) {
	caseControl := table.Sampling{Prevalence: 0.8}
	priced := rule.Policy{Prices: []rule.Price{{Amounts: [2]float64{1, 1}}}}
	for _, c := range []struct {
		name   string
		budget float64
		stated table.Sampling
		policy rule.Policy
		want   [2]float64
	}{
		{"blind", 0, table.Sampling{}, rule.Policy{Blind: true}, [2]float64{10, 10}},
		{"cautious", 0, table.Sampling{}, rule.Policy{Guard: &rule.Guard{Stay: 0, Floor: 7}}, [2]float64{7, 4}},
		{"tuples", 0, caseControl, rule.Policy{}, [2]float64{0.8 * 10, 0.2 * 4}},
		{"blind tuples", 0, caseControl, rule.Policy{Blind: true}, [2]float64{10, 10}},
		{"priced tuples", 0.25, caseControl, priced, [2]float64{0.25*10 + 0.75*0.2*4, 0.2 * 4}},
	} {
		spec := loansWithin(c.budget)
		claims := fiveLoans(t, spec, c.stated, 1, Decisions{Policy: c.policy}).Claims
		for k, baseline := range spec.Baselines() {
			claim := claims[slices.IndexFunc(claims, func(c Claim) bool { return c.Baseline == baseline.Name })]
			if got := claim.Series[0].Floor.Loss; !agree(got, c.want[k]) {
				t.Errorf("%s: the floor against %s is %g, want %g", c.name, baseline.Name, got, c.want[k])
			}
		}
	}
}

func TestCertificatesLieOnTheSafeSideOfThePopulationsMeans(t *testing.T) {
	// The gain over the better constant rule, the regret, and the gain over each constant rule.
	for stated, want := range map[table.Sampling][]float64{
		{}:                                {0.6, 1, 0.6, 2.2},
		{Time: "month"}:                   {0.6, 1, 0.6, 2.2},
		{Weights: "weight", MaxWeight: 6}: {1.7, 0.5, 1.9, 1.7},
		{Prevalence: 0.9}:                 {-0.1, 0.5, -0.1, 4.3},
	} {
		for k, c := range orFail(fiveLoans(t, loans, stated, 400, Decisions{}).Certificates())(t) {
			var margin float64
			if c.Of == bound.VoteRegret {
				margin = *c.Upper - c.Estimate
			} else {
				margin = c.Estimate - *c.Lower
			}
			if !agree(c.Estimate, want[k]) || !(margin > 0 && margin < 0.6) || c.Rows != 2000 || c.Confidence != 0.9 {
				t.Errorf("%s: certificate %d has the estimate %g and the margin %g, want %g",
					stated, k, c.Estimate, margin, want[k])
			}
		}
	}
}

func limitsOf(t *testing.T, g *Guarantee, confidence float64) (limits []float64) {
	t.Helper()
	g.Confidence = confidence
	for _, c := range orFail(g.Certificates())(t) {
		if c.Upper != nil {
			limits = append(limits, *c.Upper)
		} else {
			limits = append(limits, *c.Lower)
		}
	}
	return limits
}

func TestCandidatesShareDelta(t *testing.T) {
	for _, stated := range []table.Sampling{{}, {Weights: "weight", MaxWeight: 6}} {
		chosen := fiveLoans(t, loansWithin(0.25), stated, 40, Decisions{Candidates: 3})
		alone := fiveLoans(t, loansWithin(0.25), stated, 40, Decisions{})
		if got, want := limitsOf(t, chosen, 0.85), limitsOf(t, alone, 0.95); !slices.EqualFunc(got, want, agree) {
			t.Errorf("%s: one of three has the limits %v at 85%%, and one alone %v at 95%%", stated, got, want)
		}
		got, want := orFail(chosen.RowsToBeat(1.5, DefaultPower))(t), orFail(alone.RowsToBeat(1.5, DefaultPower))(t)
		if !reflect.DeepEqual(got, want) {
			t.Errorf("one of three at 85%%: %v\none alone at 95%%: %v", got, want)
		}
	}
}

func TestTheBetterConstantRuleSharesDeltaOnlyInTheOrderOfTime(t *testing.T) {
	for stated, eachAt := range map[table.Sampling]float64{{}: 0.9, {Time: "month"}: 0.95} {
		g := fiveLoans(t, loans, stated, 40, Decisions{})
		got, each := limitsOf(t, g, 0.9)[0], limitsOf(t, g, eachAt)[2:]
		if !agree(got, slices.Min(each)) {
			t.Errorf("%s: the limit is %g, want the least of %v", stated, got, each)
		}
	}
}

func TestOneLookMakesTheBetThatItsGuessAndItsFloorAllow(t *testing.T) {
	// The first guess sets its bet. The second is so bold that the floor of 4 does.
	guesses := []Guess{{Variance: 50}, {Variance: 0.01}}
	bets := []float64{math.Sqrt(2 * math.Log(10) / (200 * 50)), 0.9 / 4}
	limits := limitsOf(t, fiveLoans(t, loans, table.Sampling{Time: "month"}, 40, Decisions{Guesses: guesses}), 0.9)[2:]
	for k, series := range []Series{overLending, overRefusing} {
		growth := -math.Log(10) / 200
		for _, gain := range series.Values {
			growth += math.Log1p(bets[k]*gain) / 5
		}
		if want := math.Expm1(growth) / bets[k]; !agree(limits[k], want) {
			t.Errorf("over constant rule %d the limit is %g, want %g", k, limits[k], want)
		}
	}
}

func TestAGainHoldsOnlyTogetherWithItsBudget(t *testing.T) {
	// The rule lends in 120 of 200 rows, and is one of three that share δ = 0.1.
	exact := distuv.Beta{Alpha: 121, Beta: 80}.Quantile(1 - 0.1/3)
	for _, budget := range []float64{exact - 1e-6, exact + 1e-6, 0.9} {
		g := fiveLoans(t, loansWithin(budget), table.Sampling{}, 40, Decisions{Candidates: 3})
		apart := orFail(g.Certificates())(t)
		if gain, rate := apart[0], apart[1]; !gain.Rigorous() || !rate.Rigorous() || !agree(*rate.Upper, exact) {
			t.Errorf("a budget of %g, apart from the gain: %s\n%s", budget, gain, rate)
		}

		unmet, met := orFail(g.Unmet(loansWithin(budget), ""))(t), budget > exact
		g.Join(unmet)
		together := orFail(g.Certificates())(t)
		gain, rate := together[0], together[1]
		if (unmet == nil) != met || gain.Rigorous() != met || rate.Rigorous() != met {
			t.Errorf("a budget of %g: %q is unmet, and the gain has the caveats %q", budget, unmet, gain.Caveats)
		}
		if !agree(rate.Estimate, 0.6) || !agree(*rate.Upper, max(exact, budget)) {
			t.Errorf("a budget of %g: the rate is %g, and at most %g", budget, rate.Estimate, *rate.Upper)
		}
	}
}

func TestPlainMethodsMatchTheirFormulas(t *testing.T) {
	g := fiveLoans(t, loans, table.Sampling{}, 40, Decisions{})
	by := func(of string, methods ...string) bound.Certificate {
		return orFail(orFail(g.Ask(Question{Of: of, By: methods}, &rule.Record{}))(t).Certificate())(t)
	}
	hoeffding := 1 + 10*math.Sqrt(math.Log(10)/400)
	if got := *by(bound.VoteRegret, bound.MethodHoeffding).Upper; !agree(got, hoeffding) {
		t.Errorf("Hoeffding's limit is %g, want %g", got, hoeffding)
	}
	divergence := func(q float64) float64 { return 0.1*math.Log(0.1/q) + 0.9*math.Log(0.9/(1-q)) }
	if got := divergence(*by(bound.VoteRegret, bound.MethodKL).Upper / 10); !agree(got, math.Log(10)/200) {
		t.Errorf("the kl limit lies at the divergence %g, want ln(1/δ)/n", got)
	}
	both := by(bound.VoteRegret, bound.MethodKL, bound.MethodHoeffding)
	if got := divergence(*both.Upper / 10); !agree(got, math.Log(20)/200) {
		t.Errorf("as one of two methods it lies at the divergence %g, want ln(2/δ)/n", got)
	}
	want := orFail(bound.BettingLower(slices.Repeat(overLending.Values, 40), -10, 10, 0.1))(t)
	if got := *by(bound.VoteGain, bound.MethodBetting).Lower; !agree(got, want) {
		t.Errorf("the betting limit is %g, want %g", got, want)
	}
	g.GainMethod = bound.MethodBetting
	if got := limitsOf(t, g, 0.9)[0]; !agree(got, want) {
		t.Errorf("as the method for gains its limit is %g, want %g", got, want)
	}
}

func TestACaveatReachesOnlyTheClaimsThatRestOnIt(t *testing.T) {
	rival := Rival{Name: "the clerk", Votes: voting(t, 0, 0, 0, 0, 0), Caveats: []string{"rival"}}
	g := fiveLoans(t, loans, table.Sampling{}, 1, Decisions{}, rival)
	g.Caveats, g.CeilingCaveats = []string{"all"}, []string{"ceiling"}
	want := []string{"all ceiling rival", "all ceiling", "all ceiling", "all ceiling", "all"}
	for k, c := range orFail(g.Certificates())(t) {
		if got := strings.Join(c.Caveats, " "); got != want[k] {
			t.Errorf("%s over %q has the caveats %q, want %q", c.Of, c.Baseline, got, want[k])
		}
	}
}

func TestAGuaranteeSurvivesTheCache(t *testing.T) {
	for _, stated := range []table.Sampling{
		{}, {Prevalence: 0.9}, {Time: "month"}, {Weights: "weight", Clusters: "month"},
	} {
		d := Decisions{Candidates: 3, Guesses: []Guess{{0.1, 2}, {0.3, 9}}}
		g := fiveLoans(t, loansWithin(0.8), stated, 10, d)
		var again Guarantee
		if err := json.Unmarshal(orFail(json.Marshal(g))(t), &again); err != nil {
			t.Fatal(err)
		}
		if got, want := orFail(again.Certificates())(t), orFail(g.Certificates())(t); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", stated, got, want)
		}
	}
}
