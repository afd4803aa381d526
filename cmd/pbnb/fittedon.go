package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file reads the rows of --fitted-on, which a certification leaves out.

// withOldRows gives a rule the rows of the file that it was fitted to, if one is named.
func withOldRows(rule *pbnb.Rule, c console, path string) (pbnb.Decider, error) {
	if path == "" {
		return rule, nil
	}
	old, err := readOldRows(c, path, rule.Recipe())
	if err == nil {
		_, err = rule.Recipe().Apply(old, rule.Columns()...)
	}
	if err != nil {
		return nil, fmt.Errorf("--fitted-on: %w", err)
	}
	return pbnb.FittedOn(rule, old), nil
}

// readOldRows reads the file of --fitted-on.
func readOldRows(c console, path string, like table.Recipe) (*table.Table, error) {
	var unflagged inputFlags // The reader's flags are about the new rows.
	old, err := unflagged.read(c, path, table.Like(like))
	if err == nil {
		old, err = withoutBlankRows(old)
	}
	if err == nil && old.Len() == 0 {
		err = errors.New("the file has no rows: name the one that the rule was fitted to")
	}
	return old, err
}

// oldRowsLike reads the rows that the column's model learnt from, and prepares them as the new
// ones were, since a row is known by the columns that both share.
func (f *certifyFlags) oldRowsLike(c console, data *table.Table) (*table.Table, error) {
	recipe, err := data.Recipe(data.Names()...)
	if err != nil {
		return nil, err
	}
	old, err := readOldRows(c, f.fittedOn, recipe)
	if err != nil {
		return nil, err
	}
	var shared []*table.Column
	for _, name := range data.Names() {
		made, err := recipe.Apply(old, name)
		if err != nil {
			made = old // It is absent, or else its levels are new, as those of an ID are.
		}
		if before, err := made.Column(name); err == nil {
			shared = append(shared, before)
		}
	}
	outcome, _ := splitOutcome(f.column.outcome, data.Names())
	if !slices.ContainsFunc(shared, func(c *table.Column) bool { return !strings.EqualFold(c.Name(), outcome) }) {
		return nil, errors.New("it shares no column with DATA by which to know its rows: " +
			"keep an ID or the predictors in both files, or state that the rows are --unseen")
	}
	return table.New(shared...)
}
