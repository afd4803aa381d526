// Package learntest checks a learner against the contract of package learn. In a
// test it takes one call:
//
//	err := learntest.Check(t.Context(), data, func(holdout pbnb.Split) pbnb.Learner {
//		return pbnb.Custom("Mine", payoff, myTrainer{}).Holdout(holdout)
//	})
package learntest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/pbnb/pbnb/pbnb"
	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/job"
	"github.com/pbnb/pbnb/pbnb/table"
)

// Check fits the learner about ten times to a table that suits it, of a few
// hundred rows, and returns every breach of the contract that it finds. build
// returns the learner with the given holdout. The contract is that
//
//   - the same rows and seed give the same rule, whatever was fitted in between;
//   - held-out rows have no part in the rule, and certify its gain;
//   - a decision needs no outcome, and depends on its own row alone;
//   - the rule is safe for concurrent use;
//   - a rule that can be saved decides alike when it is loaded;
//   - a fit ends with the context's error once the context has ended;
//   - a table with empty or constant columns, or two rows, causes no panic.
//
// It cannot show that a prior saw only the preparation rows.
func Check(ctx context.Context, data *table.Table, build func(holdout pbnb.Split) pbnb.Learner) (err error) {
	if build == nil {
		return errors.New("learntest: want a function that returns the learner")
	}
	c := checker{ctx: setting.Context(ctx), data: data}
	err = guarded(func() (err error) {
		c.learner = build(pbnb.Random(0.3))
		if c.fit, err = c.learner.Fit(c.ctx, data); err == nil {
			c.decisions, err = c.fit.Decide(data)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("learntest: the first fit fails: %w", err)
	}
	var breaches []error
	for _, clause := range []struct {
		name  string
		check func() error
	}{
		{"degenerate tables", c.degenerate}, {"one seed, one rule", func() error { return c.refit(data) }},
		{"the holdout", c.holdout}, {"row by row", c.rowByRow}, {"saving", c.saving}, {"stopping", c.stopping},
	} {
		if err := guarded(clause.check); err != nil {
			breaches = append(breaches, fmt.Errorf("learntest: %s: %w", clause.name, err))
		}
	}
	return errors.Join(breaches...)
}

// guarded turns a panic into an error.
func guarded(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it panics: %v", r)
		}
	}()
	return f()
}

// checker holds a first fit, and its decisions on all the rows.
type checker struct {
	ctx       context.Context
	data      *table.Table
	learner   pbnb.Learner
	fit       *pbnb.Fit
	decisions []pbnb.Decision
}

// decides requires a rule to repeat the first fit's decisions on some rows.
func (c checker) decides(rule *pbnb.Rule, rows []int) error {
	terms, _ := rule.Utility().Terms() // A rule's payoffs were checked when it was made.
	cases, _ := c.data.Rows(rows)      // These are the table's own rows.
	cases, err := cases.Drop(terms.Column)
	if err != nil {
		return err
	}
	decisions, err := rule.Decide(cases)
	for j, d := range decisions {
		if want := c.decisions[rows[j]]; d != want {
			return fmt.Errorf("row %d got a vote share of %g, and then of %g", rows[j]+1, want.VoteShare, d.VoteShare)
		}
	}
	return err
}

func (c checker) refit(data *table.Table) error {
	again, err := c.learner.Fit(c.ctx, data)
	if err != nil {
		return err
	}
	return c.decides(again.Rule, sampling.All(c.data.Len()))
}

// holdout overwrites every held-out row with one fitted row.
func (c checker) holdout() error {
	if c.fit.HeldOut == nil {
		return errors.New("the learner ignores the holdout that it was given")
	}
	if _, err := c.fit.Bound(bound.VoteGain).Certificate(); err != nil {
		return err
	}
	rows, fitted := sampling.All(c.data.Len()), slices.Index(c.fit.Roles, pbnb.Training)
	for i, role := range c.fit.Roles {
		if role == pbnb.Holdout {
			rows[i] = fitted
		}
	}
	altered, err := c.data.Rows(rows)
	if err != nil {
		return err
	}
	return c.refit(altered)
}

// rowByRow decides parts of the table at once, backwards and down to one row.
func (c checker) rowByRow() error {
	var group errgroup.Group
	for n := c.data.Len(); n > 0; n /= 2 {
		rows := sampling.All(n)
		slices.Reverse(rows)
		group.Go(func() error { return guarded(func() error { return c.decides(c.fit.Rule, rows) }) })
	}
	return group.Wait()
}

func (c checker) saving() error {
	dir, err := os.MkdirTemp("", "learntest")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // It is only scratch.
	path := filepath.Join(dir, "rule")
	if refused := c.fit.Save(path) != nil; refused {
		return nil
	}
	rule, err := pbnb.Load(path)
	if err != nil {
		return err
	}
	return c.decides(rule, sampling.All(c.data.Len()))
}

// stopping ends the context at the first report of progress, if that comes before
// the work is done, and then before the fit starts.
func (c checker) stopping() error {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	_, err := c.learner.Fit(ctx, c.data, job.Options{Progress: func(p job.Progress) {
		if p.Fraction < 1 {
			cancel()
		}
	}})
	if ctx.Err() == nil {
		cancel()
		_, err = c.learner.Fit(ctx, c.data)
	}
	if !errors.Is(err, context.Canceled) {
		return fmt.Errorf("after its context ended, the fit returned the error %v", err)
	}
	return nil
}

// degenerate fits tables from which little can be learnt. They may be refused.
func (c checker) degenerate() error {
	terms, _ := c.fit.Utility().Terms() // A rule's payoffs were checked when it was made.
	first, err := c.fit.Utility().Positives(c.data)
	if err != nil {
		return err
	}
	two, _ := c.data.Rows([]int{slices.Index(first, true), slices.Index(first, false)}) // The fit had both.
	flat, _ := c.data.Rows(make([]int, c.data.Len()))
	outcome, _ := c.data.Column(terms.Column)
	flat, _ = flat.With(outcome)
	empty := c.data
	for _, name := range c.fit.Columns() {
		blank, _ := empty.With(table.Numbers(name, slices.Repeat([]float64{math.NaN()}, c.data.Len())))
		if _, err := c.fit.Utility().Cutoffs(blank); err == nil {
			empty = blank // The payoffs do without it.
		}
	}
	for _, data := range []*table.Table{two, flat, empty} {
		if fit, err := c.learner.Fit(c.ctx, data); err == nil {
			if _, err := fit.Decide(data); err != nil {
				return fmt.Errorf("a rule cannot decide the table that it was fitted to: %w", err)
			}
		}
	}
	return c.ctx.Err()
}
