package pbnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/datasets"
	"github.com/pbnb/pbnb/pbnb/table"
)

// A clerk applies printed conditions to one row. It knows nothing else of the rule.
type clerk struct {
	t    *testing.T
	text string
	data *table.Table
	row  int
}

// find returns the groups of the first line that matches, or nil.
func (c clerk) find(pattern string) []string {
	for line := range strings.SplitSeq(c.text, "\n") {
		if groups := matching(pattern).FindStringSubmatch(line); groups != nil {
			return groups[1:]
		}
	}
	return nil
}

var patterns = map[string]*regexp.Regexp{}

func matching(pattern string) *regexp.Regexp {
	if patterns[pattern] == nil {
		patterns[pattern] = regexp.MustCompile("^" + pattern + "$")
	}
	return patterns[pattern]
}

func listed(list, item string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(list, " or ", ", "), ", "), item)
}

func parsed(number string) float64 { return must(strconv.ParseFloat(number, 64)) }

// cell returns a value as the conditions would write it.
func (c clerk) cell(name string) string {
	column := must(c.data.Column(name))
	value := column.Text(c.row)
	if strings.Contains(value, " ") {
		value = strconv.Quote(value)
	}
	if codes := c.find(name + ` is missing where it is (.*)\.`); column.IsMissing(c.row) || codes != nil && listed(codes[0], value) {
		value = "missing"
	}
	if known := c.find(`Any ` + name + ` but (.*?)(?:, even a missing one,)? counts as (.*)\.`); known != nil && !listed(known[0], value) {
		return known[1]
	}
	return value
}

func (c clerk) number(name string) float64 {
	if c.cell(name) == "missing" {
		return parsed(c.find(`A missing ` + name + ` is compared as (.*)\.`)[0])
	}
	return must(c.data.Column(name)).Float(c.row)
}

func (c clerk) holds(clause string) bool {
	w := strings.SplitN(clause, " ", 3)
	switch w[1] {
	case "is":
		return (c.cell(w[0]) == "missing") == (w[2] == "missing")
	case "=":
		return c.cell(w[0]) == w[2]
	case "≠":
		return c.cell(w[0]) != w[2]
	case "≤":
		return c.number(w[0]) <= parsed(w[2])
	case ">":
		return c.number(w[0]) > parsed(w[2])
	case "<":
		name, high, _ := strings.Cut(w[2], " ≤ ")
		return parsed(w[0]) < c.number(name) && c.number(name) <= parsed(high)
	}
	c.t.Fatalf("cannot read %q", clause)
	return false
}

// byConditions returns the action before the payoffs are looked at.
func (c clerk) byConditions() string {
	for line := range strings.SplitSeq(c.text, "\n") {
		if action, last := strings.CutPrefix(line, "otherwise "); last {
			return action
		}
		action, clauses, _ := strings.Cut(line, " if ")
		if !slices.ContainsFunc(strings.Split(clauses, " and "), func(clause string) bool { return !c.holds(clause) }) {
			return action
		}
	}
	return ""
}

// decide takes the cost of each action on every row.
func (c clerk) decide(costs map[string][]float64) string {
	action := c.byConditions()
	if tie := c.find(`If either cost is 0 or less, .* or (\w+) on a tie\.`); tie != nil {
		cheaper := tie[0]
		for other := range costs {
			if costs[other][c.row] < costs[cheaper][c.row] {
				cheaper = other
			}
		}
		if costs[cheaper][c.row] <= 0 {
			action = cheaper
		}
	}
	if g := c.find(`If the cost of (\w+) is over (.*), always (\w+)\.`); g != nil && costs[g[0]][c.row] > parsed(g[1]) {
		action = g[2]
	}
	for ceiling := range slices.Chunk(c.find(`Leave a case undecided .* over (.*) for (\w+), or (.*) for (\w+)\.`), 2) {
		if action == ceiling[1] && costs[action][c.row] > parsed(ceiling[0]) {
			return pbnb.Undecided
		}
	}
	return action
}

// followByHand checks that a rule's conditions give its decisions, and returns their text.
func followByHand(t *testing.T, rule *pbnb.Rule, data *table.Table) string {
	t.Helper()
	c := clerk{t: t, text: rule.Conditions().String(), data: data}
	costs := map[string][]float64{}
	for cost := range slices.Chunk(c.find(`If wrong, (\w+) costs (.*), and (\w+) costs (.*)\.`), 2) {
		costs[cost[0]] = must(data.Eval(cost[1]))
	}
	for row, decision := range must(rule.Decide(data)) {
		c.row = row
		if got := c.decide(costs); got != decision.Action {
			t.Fatalf("row %d: Decide says %s, and these say %s:\n%s", row+1, decision.Action, got, c.text)
		}
	}
	return c.text
}

// untidyOrders draws rows in which missing values, levels and a band of a number all matter.
// Strange rows also have new levels, gaps in every predictor, and stakes of 0 or far too much.
func untidyOrders(rng *rand.Rand, n int, strange bool) *table.Table {
	shops := []string{"north", "north", "north", "south", "far east", "west", ""}
	kinds := []string{"", "", "", "gift", "bulk"}
	cards := []string{"no", "no", "yes"}
	values := []float64{1, 2, 3, 5}
	if strange {
		shops = append(shops, "moon")
		kinds = append(kinds, "swap")
		cards = append(cards, "", "maybe")
		values = append(values, 0, 40, 1000)
	}
	var effects [8]float64
	for k := range effects {
		effects[k] = 2 * rng.NormFloat64()
	}
	shop, kind, card, paid := make([]string, n), make([]string, n), make([]string, n), make([]string, n)
	size, value := make([]float64, n), make([]float64, n)
	for i := range n {
		shop[i], kind[i], card[i] = shops[rng.IntN(len(shops))], kinds[rng.IntN(len(kinds))], cards[rng.IntN(len(cards))]
		size[i], value[i] = float64(rng.IntN(12))/7, values[rng.IntN(len(values))]
		if rng.IntN(5) == 0 {
			size[i] = math.NaN()
		}
		score := rng.NormFloat64()
		for k, holds := range []bool{
			shop[i] == "north", shop[i] == "far east", shop[i] == "", kind[i] == "", kind[i] == "gift", card[i] == "yes",
			math.IsNaN(size[i]), size[i] > 0.5 && size[i] < 1.2,
		} {
			if holds {
				score += effects[k] / 2
			} else {
				score -= effects[k] / 4
			}
		}
		paid[i] = fmt.Sprint(score > 0)
	}
	return must(table.New(table.Categories("shop", shop), table.Categories("kind", kind), table.Categories("card", card),
		table.Numbers("size", size), table.Numbers("value", value), table.Categories("paid", paid)))
}

func TestOccamConditionsGiveTheRulesDecisions(t *testing.T) {
	base := pbnb.Utility().Outcome("paid", "true", "false").Actions("ship", "hold")
	varying := base.Payoffs("value", "-1.5 * value", 0, 0)
	learners := []pbnb.OccamTreeBuilder{
		pbnb.OccamTree(base.Payoffs(2, -3, 0, 0)),
		pbnb.OccamTree(varying.Ties("ship")),
		pbnb.OccamTree(varying).Blind(),
		pbnb.OccamTree(varying.Cautious("hold")),
		pbnb.OccamTree(base.Payoffs("2 * value - 1", "1 - value", "value / 4", "0.5")),
	}
	rng := rand.New(rand.NewPCG(1, 2))
	var texts string
	for trial := range 15 {
		learner := learners[trial%len(learners)].Predictors("shop", "kind", "card", "size").Thresholds(3).MaxLeaves(4 + trial%2)
		fit := fitTo(t, learner, untidyOrders(rng, 300, false))
		cases := untidyOrders(rng, 150, true)
		if trial%len(learners) == 4 { // These payoffs are the wrong way round at a value of 0.
			cases = must(cases.Filter("value > 0"))
		}
		texts += followByHand(t, fit.Rule, cases) + "\n"
		if loaded := saved(t, fit).Conditions(); loaded.String() != fit.Conditions().String() {
			t.Errorf("saving changes\n%s\nto\n%s", fit.Conditions(), loaded)
		}
	}
	for _, form := range []string{
		"size is missing", "size is not missing", "shop ≠ ", `"far east"`, "kind is missing",
		"Any shop but", "even a missing one", "undecided", "always hold", "ship if", "hold if",
	} {
		if !strings.Contains(texts, form) {
			t.Errorf("no rule had %q, so that form went untested", form)
		}
	}
	if repeated := regexp.MustCompile(`size ≤.*size ≤|size >.*size [>≤]`).FindString(texts); repeated != "" {
		t.Errorf("%q should be merged", repeated)
	}
}

func TestOccamConditionsMergeThresholdsAndKeepEveryDigit(t *testing.T) {
	size, paid := make([]float64, 400), make([]string, 400)
	for i := range size {
		size[i], paid[i] = float64(i%7)/7, fmt.Sprint(i%7 == 3 || i%7 == 4)
	}
	data := must(table.New(table.Numbers("size", size), table.Categories("paid", paid)))
	payoff := pbnb.Utility().Outcome("paid", "true", "false").Actions("ship", "hold").Payoffs(2, -3, 0, 0)
	text := followByHand(t, fitTo(t, pbnb.OccamTree(payoff).Thresholds(30).MaxLeaves(6), data).Rule, data)
	// Both actions take two tests to describe. The first takes one line.
	if want := fmt.Sprintf("ship if %v < size ≤ %v\notherwise hold\n", size[2], size[4]); !strings.HasPrefix(text, want) {
		t.Errorf("got\n%s\nwant\n%s", text, want)
	}
}

func TestOccamConditionsOfTheOldestFormat(t *testing.T) {
	rule := must(pbnb.Load("testdata/format1/occam.rule"))
	cases := must(table.New(
		table.Numbers("age", []float64{55, 55.5, 999, math.NaN(), 20, 70}),
		table.Numbers("premium", []float64{300, 300, 300, 300, 900, 0})))
	if text := followByHand(t, rule, cases); !strings.HasPrefix(text, "refuse if age ≤ 55\notherwise insure\n") {
		t.Errorf("the conditions are\n%s", text)
	}
}

func TestOnlyAnOccamTreeHasConditions(t *testing.T) {
	for i, conditions := range []*pbnb.Conditions{
		(*pbnb.Rule)(nil).Conditions(), new(pbnb.Rule).Conditions(), (*pbnb.Fit)(nil).Conditions(),
		must(pbnb.Load("testdata/format1/trees.rule")).Conditions(),
		must(pbnb.Load("testdata/format1/linear.rule")).Conditions(),
	} {
		if conditions != nil || conditions.String() != "" {
			t.Errorf("case %d has the conditions\n%s", i, conditions)
		}
	}
}

func TestOccamMaxLeavesAtItsEdges(t *testing.T) {
	tree := pbnb.OccamTree(cappedLoans).Predictors("Records")
	if err := tree.MaxLeaves(0).Err(); err == nil || !strings.Contains(err.Error(), "MaxLeaves(0): want from 1 to 32") {
		t.Errorf("no leaves give %v", err)
	}
	fit := fitTo(t, tree.MaxLeaves(1), datasets.Loans())
	if fit.Conditions().Lines[0] != "always grant" || strings.Contains(fmt.Sprint(fit.Warnings), "single leaf") {
		t.Errorf("one leaf gives\n%s\nwith the warnings %q", fit.Conditions(), fit.Warnings)
	}
	if fit = fitTo(t, tree.MaxLeaves(8), datasets.Loans()); fit.Tree.Best != 1 {
		t.Errorf("one test is charged as %d", fit.Tree.Best)
	}
}

func TestCompareShowsWhatAShortOccamTreeCosts(t *testing.T) {
	columns := []string{"Records", "Job", "Seniority", "Income", "Assets", "Amount"}
	tree := pbnb.OccamTree(cappedLoans).Predictors(columns...)
	comparison := must(pbnb.Compare(cappedLoans, datasets.Loans()).Split(pbnb.Random(0.5)).
		Learner("Gibbs", pbnb.Gibbs(cappedLoans).Predictors(columns...).Prior(pbnb.Prior().Degrees(1).Informed()).Particles(16)).
		Learner("2 leaves", tree.MaxLeaves(2)).
		Learner("4 leaves", tree.MaxLeaves(4)).
		Run(t.Context()))
	two, four := must(comparison.Gain("Gibbs", "2 leaves")), must(comparison.Gain("Gibbs", "4 leaves"))
	if !(two.Mean > four.Mean && four.Mean > 0) || two.Noise() {
		t.Errorf("two leaves cost %+v and four cost %+v: want the shorter rule to cost more", two, four)
	}
}
