package pbnb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// A column of numbers with more values than this is cut at its quartiles.
	mostNumberGroups = 10
	maxSubgroups     = 1000
)

// Breakdown holds a rule's held-out results in each subgroup of the rows. Its
// intervals are approximate, at 95% each, and are no certificates.
type Breakdown struct {
	Column     string // The column that defines the subgroups.
	Groups     []Subgroup
	Utility    UtilityBuilder
	Provenance learn.Provenance
}

// Subgroup is a rule's result on the rows that share a level.
type Subgroup struct {
	Level     string
	Rows      int
	Positives int      // Rows with the first outcome.
	Undecided int      // Rows that the rule left undecided. They earn 0, and count as no mistake.
	Payoff    Estimate // Per row. Its SE is 0 if the subgroup is one row or cluster.
	// ActionRate is the share of the rows that got the first action.
	ActionRate Rate
	// MissRate is the share of the rows with the first outcome that got the second
	// action, and FalseAlarmRate that of the others that got the first. A trial has neither.
	MissRate, FalseAlarmRate Rate
}

// Rate is a share of some rows, with Wilson's interval, which takes the rows as
// independent. Under a table's weights or clusters they count for fewer, by Kish's
// formula. With no rows the share is 0 and the interval runs from 0 to 1.
type Rate struct {
	Rows                int
	Share, Lower, Upper float64
}

// rate returns the weighted mean over some rows of a value from 0 to 1.
func (r tested) rate(rows []int, value func(row int) float64) Rate {
	var count float64
	sampled := r.rewards.Design
	sampled.First = nil // Its weights are to stay those of the whole table.
	for _, i := range rows {
		count += float64(sampled.Weight(i) * value(i))
	}
	sizes := sampled.Rows(rows).Sizes(len(rows))
	total, squares := arith.Sum(sizes), arith.Dot(sizes, sizes)
	if squares == 0 {
		return Rate{Upper: 1}
	}
	p, n, z := min(count/total, 1), total*total/squares, arith.NormalQuantile(0.975)
	centre := (float64(n*p) + float64(z*z/2)) / (n + float64(z*z))
	half := z * math.Sqrt(max(n*p*(1-p), 0)+float64(z*z/4)) / (n + float64(z*z))
	return Rate{Rows: len(rows), Share: p, Lower: max(min(centre-half, p), 0), Upper: min(max(centre+half, p), 1)}
}

// Subgroups breaks the rule's results on its holdout down by a column, which
// need not be a predictor. Pass the table that the rule was fitted to, with any
// columns added since, or new rows. Rows that the rule is found to have seen are
// left out. The table's Clusters or Time cluster the payoffs' standard errors.
func (f *Fit) Subgroups(t *table.Table, column string) (*Breakdown, error) {
	if f == nil {
		return nil, rule.ErrNoRule
	}
	votes, err := f.inner().Votes(context.Background(), t)
	if err != nil {
		return nil, err
	}
	r, _, err := f.unseen(t, votes)
	if errors.Is(err, errAllSeen) {
		err = fmt.Errorf("Subgroups: %w: fit it with a Holdout, pass new rows, or use a Comparison's Subgroups", err)
	}
	if err != nil {
		return nil, err
	}
	return r.breakDown(column, r.votes.Acts(), f.Provenance())
}

var errAllSeen = errors.New("there are no rows that the rule has not seen")

// unseen returns the rows that the rule is not found to have seen, given its votes. They are
// sampled as for [Certify]. The caveats say if it has seen some, and cannot tell which.
func (r *Rule) unseen(t *table.Table, votes rule.Votes) (test tested, caveats []string, err error) {
	spec := r.core.Payoffs
	if t, err = r.core.Prepare(t, spec.Scored()...); err != nil {
		return test, nil, err
	}
	if t.Len() == 0 {
		return test, nil, errAllSeen
	}
	survey, err := certify.Surveyed(t, spec, r.core)
	if err != nil {
		return test, nil, err
	}
	rewards, err := survey.Read(spec)
	if err != nil {
		return test, nil, err
	}
	test = tested{data: survey.Table, rewards: rewards.Without(votes.Undecided), votes: votes, unit: rewards.Design.Unit}
	d := r.source().Doubts(t, spec)
	test.rows = slices.DeleteFunc(sampling.All(t.Len()), func(i int) bool {
		_, found := slices.BinarySearch(d.Seen, i)
		return found
	})
	if len(test.rows) == 0 {
		return test, nil, errAllSeen
	}
	return test, d.Caveats("the rule"), test.rewards.Design.Rows(test.rows).Usable("rows that the rule has not seen")
}

// Subgroups breaks one entry's results on the test folds down by a column.
func (c *Comparison) Subgroups(name, column string) (*Breakdown, error) {
	entry, err := c.find(name)
	if err != nil {
		return nil, err
	}
	return c.tested.breakDown(column, c.acts[entry], c.Provenance)
}

func (r tested) breakDown(name string, acts []float64, provenance learn.Provenance) (*Breakdown, error) {
	column, err := r.data.Column(name)
	if err != nil {
		return nil, fmt.Errorf("Subgroups: %w", err)
	}
	levels, levelOf := subgroupLevels(column, r.rows)
	if len(levels) > maxSubgroups {
		return nil, fmt.Errorf("Subgroups: column %q has %d levels, and the limit is %d: derive a coarser column",
			name, len(levels), maxSubgroups)
	}
	members := make([][]int, len(levels)+1)
	for _, i := range r.rows {
		k := len(levels)
		if !column.IsMissing(i) {
			k = levelOf(i)
		}
		members[k] = append(members[k], i)
	}
	b := &Breakdown{Column: name, Utility: utilityOf(r.rewards.Spec), Provenance: provenance}
	for k, level := range append(levels, "(missing)") {
		if members[k] != nil {
			part := r
			part.rows = members[k]
			b.Groups = append(b.Groups, part.subgroup(level, acts))
		}
	}
	return b, nil
}

func (r tested) subgroup(level string, acts []float64) Subgroup {
	g := Subgroup{Level: level, Rows: len(r.rows), Payoff: r.estimate(r.earnings(acts))}
	byOutcome := map[bool][]int{}
	for _, i := range r.rows {
		byOutcome[r.rewards.First[i]] = append(byOutcome[r.rewards.First[i]], i)
		if !r.votes.Decided(i) {
			g.Undecided++
		}
	}
	acted := func(i int) float64 { return acts[i] }
	g.Positives = len(byOutcome[true])
	g.ActionRate = r.rate(r.rows, acted)
	if !r.rewards.Spec.HasRegret() {
		clear(byOutcome)
	}
	g.MissRate = r.rate(byOutcome[true], func(i int) float64 { return arith.Indicator(r.votes.Decided(i)) - acts[i] })
	g.FalseAlarmRate = r.rate(byOutcome[false], acted)
	return g
}

// subgroupLevels names the subgroups, and places a row that is not missing.
func subgroupLevels(c *table.Column, rows []int) (levels []string, levelOf func(row int) int) {
	levels = c.Levels()
	if c.Kind() != table.Number || len(levels) <= mostNumberGroups {
		return levels, c.Code
	}
	var cuts []float64
	values := encode.Present(c, rows)
	for quarter := 1; quarter <= 4 && len(values) > 0; quarter++ {
		cuts = append(cuts, values[(quarter*len(values)-1)/4])
	}
	cuts, levels = slices.Compact(cuts), nil
	for _, cut := range cuts {
		// Each quartile is named by the least and the greatest value in it.
		levels = append(levels, fmt.Sprintf("%.6g to %.6g", values[0], cut))
		values = slices.DeleteFunc(values, func(v float64) bool { return v <= cut })
	}
	return levels, func(row int) int {
		k, _ := slices.BinarySearch(cuts, c.Float(row))
		return k
	}
}
