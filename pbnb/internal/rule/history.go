package rule

import (
	"fmt"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file holds what a rule with lags does about the rows before a case.

// WithoutHistory names, for each row of a prepared table, a column of the rule whose lags read a period
// that the table did not hold. It is "" for a row with all its history, and nil if all rows have theirs.
func (r *Rule) WithoutHistory(t *table.Table) []string { return t.WithoutHistory(r.Columns()...) }

// Withhold returns the votes on a prepared table, with the rows that lack their history undecided.
// Their lags are missing only because of where the file was cut, so a vote on them would be a guess.
func (r *Rule) Withhold(votes Votes, t *table.Table) Votes {
	lacking := r.WithoutHistory(t)
	if lacking == nil {
		return votes
	}
	undecided := make([]bool, len(lacking))
	for i, column := range lacking {
		undecided[i] = column != "" || !votes.Decided(i)
	}
	votes.Undecided = undecided
	return votes
}

// HistoryDoubts counts those rows, if there are any.
func (r *Rule) HistoryDoubts(t *table.Table) []string {
	lacking := r.WithoutHistory(t)
	first := slices.IndexFunc(lacking, func(column string) bool { return column != "" })
	if first < 0 {
		return nil
	}
	count := 0
	for _, column := range lacking {
		if column != "" {
			count++
		}
	}
	return []string{fmt.Sprintf("%d of the %d rows lack their history, and are undecided. The first is row %d, where column %q "+
		"reads a period that the table does not hold. To decide them, give the earlier rows too, "+
		"and a row with only its time and cluster for a period that has no data.", count, t.Len(), first+1, lacking[first])}
}

// Filter returns the rows that meet a condition. It first makes the lags and leads among the rules' columns,
// and among some others as the first rule makes them, since those read the rows that go. It passes over a nil rule.
func Filter(t *table.Table, condition string, rules []*Rule, others []string) (*table.Table, error) {
	lagged := t
	var wanted []*table.Table // Each rule's own.
	for _, r := range rules {
		if r == nil {
			continue
		}
		names := r.Recipe.Shifted(slices.Concat(r.Columns(), others)...)
		others = nil
		if names == nil {
			continue
		}
		own, err := r.Recipe.Apply(t, names...)
		if err != nil { // The filter may be what it needs, as when it picks one of several series.
			return t.Filter(condition)
		}
		own, _ = own.Select(names...) // They have just been made.
		wanted = append(wanted, own)
		if lagged, err = r.Recipe.Apply(lagged, names...); err != nil {
			return nil, errTwoLags(condition, names)
		}
	}
	if wanted == nil {
		return t.Filter(condition)
	}
	for _, own := range wanted {
		if shared, _ := lagged.Select(own.Names()...); shared.Fingerprint() != own.Fingerprint() {
			return nil, errTwoLags(condition, own.Names())
		}
	}
	// A condition on a column that a lag has replaced would be about other values.
	before, err := t.Eval(condition)
	if after, _ := lagged.Eval(condition); err == nil && slices.Compare(before, after) != 0 {
		return nil, fmt.Errorf("Filter(%q): a rule replaces a column of that condition by a formula with a lag or a lead: "+
			"filter on another column, or filter the table itself", condition)
	}
	return lagged.Filter(condition)
}

func errTwoLags(condition string, names []string) error {
	return fmt.Errorf("Filter(%q): the rules make different lags under one name, among %s: "+
		"give each its own name and fit again, or filter the table itself", condition, setting.List(names))
}

// BindWithHistory is like [Rule.Bind], but its predictors leave out the rows that lack their history.
// Those are undecided, so nothing stands in for their missing values.
func (r *Rule) BindWithHistory(t *table.Table) (*table.Table, *encode.Rows, error) {
	t, encoded, err := r.Bind(t)
	if err != nil {
		return nil, nil, err
	}
	lacking := r.WithoutHistory(t)
	if lacking == nil {
		return t, encoded, nil
	}
	var rows []int
	for i, column := range lacking {
		if column == "" {
			rows = append(rows, i)
		}
	}
	decided, _ := t.Rows(rows) // They are its own.
	encoded, err = r.Encoder.Bind(decided)
	return t, encoded, err
}

// RowsWithoutHistory lists those of a table that the rule can read, prepared or not.
func (r *Rule) RowsWithoutHistory(t *table.Table) (rows []int) {
	t, _ = r.Prepare(t)
	for i, column := range r.WithoutHistory(t) {
		if column != "" {
			rows = append(rows, i)
		}
	}
	return rows
}
