package render

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
	"github.com/pbnb/pbnb/render/internal/chart"
)

func checkFit(call string, fit *pbnb.Fit) error {
	if fit == nil || fit.Rule == nil {
		return errors.New(call + ": there is no fit: check the error that Fit returned")
	}
	return nil
}

func originOf(fit *pbnb.Fit) []origin {
	if fit == nil {
		return nil
	}
	return originOfRule(fit.Rule)
}

func originOfRule(rule *pbnb.Rule) []origin { return fitOrigin(rule.Provenance(), rule.Utility()) }

func fitOrigin(p learn.Provenance, utility pbnb.UtilityBuilder) []origin {
	p.Learner += " fit"
	p.Settings = append([]learn.Setting{{Name: "payoffs", Value: strings.ReplaceAll(utility.String(), "\n", "; ")}},
		p.Settings...)
	return originFrom(p)
}

func originFrom(p learn.Provenance) []origin {
	facts := [][2]string{{"seed", fmt.Sprint(p.Seed)}}
	for _, s := range p.Settings {
		facts = append(facts, [2]string{s.Name, s.Value})
	}
	facts = append(facts, [2]string{"data fingerprint", p.Fingerprint}, [2]string{"fitted by version", p.Version})
	if p.Arithmetic != "" {
		facts = append(facts, [2]string{"arithmetic", p.Arithmetic})
	}
	return []origin{{p.Learner, facts}}
}

func (o origin) table() Table {
	t := Table{header: []string{o.title, ""}}
	for _, fact := range o.facts {
		t.rows = append(t.rows, []cell{textCell(fact[0]), textCell(fact[1])})
	}
	return t
}

// actionsOf returns the names of a rule's two actions.
func actionsOf(rule *pbnb.Rule) [2]string {
	terms, _ := rule.Utility().Terms() // A rule's payoffs were checked when it was made.
	return [2]string(terms.Actions)
}

// judged returns the scores by which to judge a fit, and which rows they are of.
func judged(fit *pbnb.Fit) (pbnb.Scores, string) {
	if fit.HeldOut != nil {
		return *fit.HeldOut, "held-out"
	}
	return fit.Fitted, "fitted"
}

// Earnings returns a table of what a rule earns per row, beside the two constant
// rules: on the holdout if there is one, and otherwise on the fitted rows. The
// randomised rule comes second, if it differs.
func Earnings(fit *pbnb.Fit) Table { return earningsOfFit(fit, true) }

func earningsOfFit(fit *pbnb.Fit, randomised bool) Table {
	if err := checkFit("Earnings", fit); err != nil {
		return Table{err: err}
	}
	scores, which := judged(fit)
	terms, _ := fit.Utility().Terms()
	rules := []pbnb.Baseline{{Name: "the rule", Score: scores.Vote}}
	if randomised && scores.Gibbs != scores.Vote {
		rules = append(rules, pbnb.Baseline{Name: "the randomised rule", Score: scores.Gibbs})
	}
	t := earnings(terms, fit.Sampling(), scores, rules)
	t.title, t.from = "What it earns on the "+count(scores.Rows, which+" row"), originOf(fit)
	if len(rules) > 1 {
		t.notes[0] += " The rule takes the majority vote; the randomised rule follows one voter, drawn by weight."
	}
	if fit.HeldOut == nil {
		t.notes = append(t.notes, "The rule has seen these rows, so they flatter it. Set a Holdout for a fair figure.")
	}
	return t
}

// rivals scores the rules that read nothing.
func rivals(terms pbnb.Terms, scores pbnb.Scores) (all []pbnb.Baseline) {
	return scores.Rivals
}

// earnings sets some rules beside their rivals.
func earnings(terms pbnb.Terms, sampling table.Sampling, scores pbnb.Scores, rules []pbnb.Baseline) Table {
	t := Table{
		header: []string{"rule", "payoff per row", "regret per row", "share given " + terms.Actions[0]},
		notes:  []string{regretMeaning},
	}
	if !terms.HasRegret {
		t.header = slices.Delete(t.header, 2, 3)
		t.notes[0] = "Payoffs are rewards less costs, estimated from both arms by doubly robust scores."
	}
	for _, rule := range append(rules, rivals(terms, scores)...) {
		row := []cell{textCell(rule.Name), numberCell(rule.Score.Payoff), numberCell(rule.Score.Regret)}
		t.rows = append(t.rows, append(row[:len(t.header)-1], percentCell(rule.Score.ActionRate)))
	}
	t.notes = append(t.notes, undecided(scores)...)
	if sampling.Prevalence > 0 {
		t.notes = append(t.notes, fmt.Sprintf("The rows are weighted to a population in which %s is %s in %s.",
			terms.Column, terms.Outcomes[0], chart.Percent(sampling.Prevalence)))
	} else if sampling.Weights != "" {
		t.notes = append(t.notes, "The rows are weighted by "+sampling.Weights+".")
	}
	return t
}

// undecided counts the rows that a rule left undecided, if there are any.
func undecided(scores pbnb.Scores) []string {
	if scores.Undecided == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The rule leaves %s of the %s undecided. Every rule earns 0 on those.",
		countCell(scores.Undecided).text, count(scores.Rows, "row"))}
}

func fitCard(fit *pbnb.Fit) Card {
	if err := checkFit("Describe", fit); err != nil {
		return Card{err: err}
	}
	c := fitSummary(fit)
	c.add(fold{"Settings", c.from[0].table()})
	return c
}

func untitled(t Table) Table {
	t.title = ""
	return t
}

func fitSummary(fit *pbnb.Fit) Card {
	c := Card{title: ruleTitle(fit.Rule), from: originOf(fit)}
	terms, _ := fit.Utility().Terms()
	about := fmt.Sprintf("Of %s, %s have %s %s.", count(fit.Data.Rows, "row"), countCell(fit.Data.Positives).text,
		terms.Column, terms.Outcomes[0])
	if n := fit.Data.NoChoice; n > 0 {
		about += fmt.Sprintf(" In %s the payoffs leave no choice.", count(n, "row"))
	}
	if terms.Cautious != "" {
		about += fmt.Sprintf(" The rule is cautious: it keeps to %s unless the other action is worth the risk.", terms.Cautious)
		about += " It never risks more than " + limitCell(new(fit.MostAtRisk()), math.Ceil).text + " on a row."
	}
	c.add(paragraph(about + " " + reads(fit.Rule)))
	c.note(fit.Notes)
	c.add(earningsOfFit(fit, fit.HeldOut == nil)) // With a holdout, only the rule that decides is certified.
	if fit.Conditions() != nil {
		c.add(Conditions(fit.Rule))
	}
	c.addGuarantees(fit)
	c.warn(fit.Warnings)
	return c
}

func ruleCard(rule *pbnb.Rule) Card {
	if err := rule.Utility().Err(); err != nil {
		return Card{err: errors.New("Describe: the rule is empty: get one from Fit or Load")}
	}
	c := Card{title: ruleTitle(rule), from: originOfRule(rule)}
	c.add(paragraph(reads(rule)))
	if rule.Conditions() != nil {
		c.add(Conditions(rule))
	}
	c.addGuarantees(rule)
	c.add(fold{"Settings", c.from[0].table()})
	return c
}

func ruleTitle(rule *pbnb.Rule) string {
	actions := actionsOf(rule)
	return fmt.Sprintf("A rule to %s or %s (%s)", actions[0], actions[1], rule.Provenance().Learner)
}

func reads(rule *pbnb.Rule) string {
	if len(rule.Columns()) == 0 {
		return "Its decisions read no column."
	}
	return "Its decisions read " + some(rule.Columns(), 30) + "."
}

// addGuarantees states the headlines, and folds every certificate away below them.
func (c *Card) addGuarantees(result quotable) {
	headlines := result.Headlines()
	if len(headlines) == 0 {
		advice := "With a Holdout, any rule gets one."
		if fit, ok := result.(*pbnb.Fit); ok {
			advice = fit.Verdict()
		}
		c.add(paragraph("It has no certificate. " + advice))
		if rule, ok := result.(ceilinged); ok && keepsToCeilings(rule) {
			c.add(paragraph(ceilingsOf(rule))) // Else a certificate's scope gives them.
		}
		return
	}
	guarantees := Card{title: "What is guaranteed", bare: true}
	if r, ok := result.(interface{ Verdict() string }); ok {
		guarantees.add(paragraph(r.Verdict()))
	}
	var sentences list
	for _, h := range headlines {
		sentences = append(sentences, unscoped(h).Statement()) // The scope and the caveats follow, once.
	}
	guarantees.add(sentences)
	for _, condition := range slices.Concat(scopes(headlines), caveats(headlines)) {
		guarantees.add(paragraph(condition))
	}
	guarantees.add(footnote(assumptions(result)))
	c.add(guarantees, fold{"Every certificate", untitled(Certificates(result))})
}

// FitReport returns a report of all there is to show about a fit: what it earns and what
// is guaranteed, its payoffs, its bounds, what each column is worth, its [Weights], its
// boundary over the given columns and, for a Gibbs posterior, its sampler. Without
// columns, the boundary takes the two most important.
func FitReport(fit *pbnb.Fit, columns ...string) Document {
	if err := checkFit("FitReport", fit); err != nil {
		return Report(err)
	}
	summary := fitSummary(fit)
	title := summary.title
	summary.title = ""
	parts := []any{summary, payoffsOfFit(fit)}
	if len(fit.Certificates()) > 0 {
		bounds := Bounds(fit)
		bounds.chart.Title = "Observed and guaranteed" // The summary has its usual title.
		parts = append(parts, bounds)
	}
	unasked := func(item Item) { // It may not fail the report by having nothing to show.
		if item.Err() == nil {
			parts = append(parts, item)
		}
	}
	x, err := fit.Explain(fit.Table())
	ranked := fit.Columns()
	if err != nil {
		x = &pbnb.Explanation{}
		parts = append(parts, Warning(err.Error()))
	} else {
		ranked = columnsOf(x.Effects)
	}
	unasked(Importance(x))
	unasked(weightsOf(fit, x))
	if len(columns) > 0 {
		parts = append(parts, Boundary(fit, columns...))
	} else {
		unasked(Boundary(fit, ranked[:min(len(ranked), 2)]...))
	}
	if fit.Posterior != nil {
		parts = append(parts, Sampler(fit))
	}
	if fit.Forest != nil {
		parts = append(parts, weightingsTable(fit.Forest))
	}
	if fit.Tree != nil {
		parts = append(parts, Occam(fit.Tree.Selection))
	}
	if fit.Recursion != nil {
		parts = append(parts, Recursion(fit.Recursion), RecursionTable(fit.Recursion))
	}
	if fit.Linear != nil {
		parts = append(parts, Coefficients(fit))
	}
	if fit.Selection != nil {
		parts = append(parts, Selection(fit))
	}
	return Report(parts...).Title(title)
}

// lambdaAxis is the axis of every panel that runs along the ladder.
var lambdaAxis = chart.Axis{Title: "inverse temperature λ", Log: true}
