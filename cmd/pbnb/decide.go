package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

func decideCommand() command {
	return command{
		name:     "decide",
		operands: "RULE DATA",
		summary:  "Apply a saved rule to new rows, and print CSV",
		details:  dataDetails,
		examples: `
pbnb decide loans.rule applications.csv --keep id > decisions.csv

# With each case's probability, and three reasons for its decision.
pbnb decide loans.rule applications.csv --scores --reasons 3`,
		define: defineDecide,
	}
}

// decideFlags says how to read new rows, and what to print beside their decisions.
type decideFlags struct {
	inputFlags
	keep    names
	scores  bool
	reasons int
}

const mostReasons = 100

// A field is one column of what decide prints.
type field struct {
	name string
	cell func(row int) string
}

func defineDecide(sets flagSets) action {
	var f decideFlags
	flags := sets.about(outputsTopic)
	flags.Var(&f.keep, "keep", "`columns` of the data to print too, such as an ID, as A,B")
	flags.BoolVar(&f.scores, "scores", false, "also print the probability of the outcome's VALUE, and the expected gain from acting; "+
		"for a trial, the best treatment's expected gain and each one's expected effect")
	flags.IntVar(&f.reasons, "reasons", 0, "also print this `number` of principal reasons for each decision, the strongest first")
	f.defineForRule(sets)
	return func(ctx context.Context, c console, operands []string) error {
		if f.reasons < 0 || f.reasons > mostReasons {
			return usageError(fmt.Sprintf("--reasons wants a number from 0 to %d, as in --reasons 3", mostReasons))
		}
		_, err := untilStopped(ctx, func() (any, error) { return nil, f.run(c, operands[0], operands[1]) })
		return err
	}
}

func (f *decideFlags) run(c console, rulePath, dataPath string) error {
	rule, err := pbnb.Load(rulePath)
	if err != nil {
		return err
	}
	data, err := f.read(c, dataPath, table.Like(rule.Recipe()), table.Only(slices.Concat(rule.Columns(), f.keep)...))
	if err != nil {
		return err
	}
	options := c.stage("deciding")
	doubts, err := rule.Doubts(data)
	if err != nil {
		c.warn(data.Warnings()...) // They may explain it.
		return err
	}
	c.warn(doubts...)
	decisions, reasons, err := decide(rule, data, f.reasons, options)
	if err != nil {
		return err
	}
	c.warn(countUndecided(rule, data, decisions)...)
	c.stage("writing the decisions")
	fields, err := f.fields(rule, data, decisions, reasons)
	if err != nil {
		return err
	}
	return printCSV(c.out, fields, data.Len())
}

// decide returns each row's decision, and that many of its principal reasons, of which the last may be empty.
func decide(rule *pbnb.Rule, data *table.Table, count int, o job.Options) (decisions []pbnb.Decision, reasons [][]string, err error) {
	if count == 0 {
		decisions, err = rule.Decide(data)
		return decisions, nil, err
	}
	decisions, reasons = make([]pbnb.Decision, data.Len()), make([][]string, data.Len())
	err = rule.VisitReasons(data, func(i int, r pbnb.Reasons) {
		decisions[i], reasons[i] = r.Decision, make([]string, count)
		copy(reasons[i], r.Principal)
	}, o)
	return decisions, reasons, err
}

// printCSV prints the fields' names, and then a line for each row.
func printCSV(out io.Writer, fields []field, rows int) error {
	w, record := csv.NewWriter(out), make([]string, len(fields))
	for j, field := range fields {
		record[j] = table.SafeText(field.name)
	}
	if err := w.Write(record); err != nil {
		return err
	}
	for i := range rows {
		for j, field := range fields {
			record[j] = table.SafeText(field.cell(i))
		}
		if err := w.Write(record); err != nil {
			return err
		}
	}
	w.Flush()
	return w.Error()
}

// countUndecided returns a warning if a ceiling left any case undecided.
func countUndecided(rule *pbnb.Rule, data *table.Table, decisions []pbnb.Decision) []string {
	if !slices.ContainsFunc(decisions, func(d pbnb.Decision) bool { return d.Action == pbnb.Undecided }) {
		return nil
	}
	made, _ := rule.Recipe().Apply(data, rule.Columns()...) // The rule has decided on them.
	lacking := made.WithoutHistory(rule.Columns()...)       // The rule's doubts count those.
	var rows []int
	for i, d := range decisions {
		if d.Action == pbnb.Undecided && (lacking == nil || lacking[i] == "") {
			rows = append(rows, i+1)
		}
	}
	if rows == nil {
		return nil
	}
	terms, _ := rule.Utility().Terms() // The rule was checked when it was loaded.
	var risks []string
	for a, ceiling := range rule.Ceilings() {
		risks = append(risks, fmt.Sprintf("over %.12g to %s", ceiling, terms.Actions[a]))
	}
	return []string{fmt.Sprintf("%d of the %d rows are undecided, the first being row %d. "+
		"The rule does not risk %s. Decide those cases in another way, "+
		"or fit again with a higher pbnb fit --max-regret.",
		len(rows), len(decisions), rows[0], strings.Join(risks, ", or "))}
}

// fields returns the columns to print.
func (f *decideFlags) fields(rule *pbnb.Rule, data *table.Table, decisions []pbnb.Decision, reasons [][]string) ([]field, error) {
	fields := []field{
		{"row", func(i int) string { return strconv.Itoa(i + 1) }},
		{"decision", func(i int) string { return strconv.Itoa(decisions[i].Sign) }},
		{"action", func(i int) string { return decisions[i].Action }},
		{"vote_share", func(i int) string { return number(decisions[i].VoteShare) }},
	}
	var scores []field
	if f.scores {
		var err error
		if scores, err = scoreFields(rule, data); err != nil {
			return nil, fmt.Errorf("--scores: %w", err)
		}
	}
	for k := range f.reasons {
		scores = append(scores, field{fmt.Sprint("reason_", k+1), func(i int) string { return reasons[i][k] }})
	}
	for _, name := range f.keep {
		column, err := data.Column(name)
		if err != nil {
			return nil, fmt.Errorf("--keep: %w", err)
		}
		if slices.ContainsFunc(slices.Concat(fields, scores), func(other field) bool { return other.name == column.Name() }) {
			return nil, fmt.Errorf("--keep: the output already has a column %q: leave it out, or rename it in the data", column.Name())
		}
		fields = append(fields, field{column.Name(), column.Cell})
	}
	return append(fields, scores...), nil
}

// number spells a cell, which is blank for NaN.
func number(x float64) string {
	if math.IsNaN(x) {
		return ""
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// scoreFields returns the columns of --scores.
func scoreFields(rule *pbnb.Rule, data *table.Table) ([]field, error) {
	if terms, _ := rule.Utility().Terms(); terms.Trial { // The rule was checked when it was loaded.
		return effectFields(rule, data)
	}
	forecasts, err := rule.Forecast(data)
	return []field{
		{"probability", func(i int) string { return number(forecasts[i].Probability) }},
		{"expected_gain", func(i int) string { return number(forecasts[i].ExpectedGain) }},
	}, err
}

// effectFields returns those of a trial: the best treatment's gain, and each one's effect.
func effectFields(rule *pbnb.Rule, data *table.Table) ([]field, error) {
	treatments, err := rule.ExpectedEffects(data)
	fields := []field{{"expected_gain", func(i int) string {
		best := math.Inf(-1)
		for _, t := range treatments {
			best = max(best, t.Gains[i])
		}
		return number(best)
	}}}
	for _, t := range treatments {
		name := "expected_effect"
		if len(treatments) > 1 {
			name += "_" + t.Action
		}
		fields = append(fields, field{name, func(i int) string { return number(t.Effects[i]) }})
	}
	return fields, err
}
