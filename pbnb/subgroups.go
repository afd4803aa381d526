package pbnb

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/pbnb/table"
)

const (
	// A column of numbers with more values than this is cut at its quartiles.
	mostNumberGroups = 10
	maxSubgroups     = 1000
)

// Breakdown holds a rule's held-out results in each subgroup of the rows. Its payoffs' errors
// and its rates' intervals are approximate. Its gaps and ratios are certified.
type Breakdown struct {
	Column string // The column that defines the subgroups.
	Groups []Subgroup
	// Reference is the level with the most rows, against which the others' gaps and ratios are taken.
	Reference  string
	Utility    UtilityBuilder
	Provenance learn.Provenance

	certificates []bound.Certificate
}

// Subgroup is a rule's result on the rows that share a level.
type Subgroup struct {
	Level     string
	Rows      int
	Positives int      // Rows with the first outcome.
	Undecided int      // Rows that the rule left undecided. They earn 0, and count as no mistake.
	Payoff    Estimate // Per row. Its SE is 0 if the subgroup is one row or cluster.
	// ActionRate is the share of the rows that got the first action, or in a trial any treatment.
	ActionRate Rate
	// MissRate is the share of the rows with the first outcome that got another
	// action, and FalseAlarmRate that of the others that got the first. A trial has neither.
	MissRate, FalseAlarmRate Rate
	// Gap is its action rate less the reference's, and Ratio its rate over that. All the groups'
	// limits hold together, with the confidence and the caveats of the certificates. Both are nil for
	// the reference and for the rows whose level is missing, and a ratio to a rate of 0 is too.
	Gap, Ratio *Limits
}

// Limits is an estimate with its certified limits. The upper one of a ratio may be infinite.
type Limits struct{ Estimate, Lower, Upper float64 }

// Rate is a share of some rows, with Wilson's interval, which takes the rows as
// independent. Under a table's weights or clusters they count for fewer, by Kish's
// formula. Under a Time they count for no more than the share's standard error
// allows. With no rows the share is 0 and the interval runs from 0 to 1.
type Rate struct {
	Rows                int
	Share, Lower, Upper float64
}

// rate returns the weighted mean over some rows of a value from 0 to 1.
func (r tested) rate(rows []int, value func(row int) float64) Rate {
	r.rows = rows
	sampled, values, count := r.design(), make([]float64, len(rows)), 0.0
	for j, i := range rows {
		values[j] = value(i)
		count += float64(sampled.Weight(j) * values[j])
	}
	sizes := sampled.Sizes(len(rows))
	total, squares := arith.Sum(sizes), arith.Dot(sizes, sizes)
	if squares == 0 {
		return Rate{Upper: 1}
	}
	p, n, z := min(count/total, 1), total*total/squares, arith.NormalQuantile(0.975)
	if sampled.Times != nil {
		n = min(n, worthInTime(r.estimate(values), n/float64(sampled.Horizon())))
	}
	centre := (float64(n*p) + float64(z*z/2)) / (n + float64(z*z))
	half := z * math.Sqrt(max(n*p*(1-p), 0)+float64(z*z/4)) / (n + float64(z*z))
	return Rate{Rows: len(rows), Share: p, Lower: max(min(centre-half, p), 0), Upper: min(max(centre+half, p), 1)}
}

// worthInTime returns how many independent rows would give a share an interval as wide as its
// estimate's. A share that never varies shows nothing of that, and is worth the given number.
func worthInTime(share Estimate, otherwise float64) float64 {
	const leastError = 1e-12 // Anything less is rounding.
	if share.SE < leastError {
		return otherwise
	}
	lower, upper := share.Interval()
	se := (upper - lower) / (2 * arith.NormalQuantile(0.975))
	return share.Mean * (1 - share.Mean) / (se * se)
}

// Subgroups breaks the rule's results down by a column, which need not be a predictor, and
// certifies how far its rate of the first action differs between the groups. Pass the table of a
// fit with a holdout, with any columns added since, or new rows. It uses the rows that [Certify]
// would. For a loaded rule or another tool's decisions, see [Certification.Subgroups].
func (r *Rule) Subgroups(t *table.Table, column string) (*Breakdown, error) {
	if r.inner() == nil {
		return nil, rule.ErrNoRule
	}
	c, err := Certify(r).On(context.Background(), t)
	if err != nil {
		return nil, fmt.Errorf("Subgroups: %w", err)
	}
	if c.allSeen {
		return nil, fmt.Errorf("Subgroups: %w: fit it with a Holdout, pass new rows, or use a Comparison's Subgroups", errAllSeen)
	}
	return c.Subgroups(column)
}

// Subgroups breaks the certified rows down by a column, as [Rule.Subgroups] does.
func (c *Certification) Subgroups(column string) (*Breakdown, error) {
	if c == nil || c.certificates == nil {
		return nil, errNoCertification
	}
	data, err := c.table.Rows(c.rows)
	if err != nil {
		return nil, err
	}
	r := tested{data: data, rewards: c.rewards.Without(c.votes.Undecided), rows: sampling.All(len(c.rows)), votes: c.votes}
	return r.breakDown(column, c.guarantee, c.provenance)
}

// Subgroups breaks one entry's results on the test folds down by a column. Its
// certificates are indicative, since the folds' rules learnt from each other's test rows.
func (c *Comparison) Subgroups(name, column string) (*Breakdown, error) {
	entry, err := c.find(name)
	if err != nil {
		return nil, err
	}
	r := *c.tested
	r.votes = rule.Votes{Shares: c.acts[entry][0], Choices: c.acts[entry], Drawn: true}
	g := certify.Guarantee{Sample: "test rows", Design: r.rewards.Design.Rows(r.rows)}
	g.Conditions = certify.Conditions{Confidence: defaultConfidence, Seed: c.Provenance.Seed, Caveats: []string{
		"The folds' rules learnt from each other's test rows. Use the Subgroups of a fit with a Holdout.",
	}}
	return r.breakDown(column, g, c.Provenance)
}

// breakDown divides the rows by a column. The guarantee holds the conditions of any claim on them.
func (r tested) breakDown(name string, g certify.Guarantee, provenance learn.Provenance) (*Breakdown, error) {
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
	acts := r.votes.Acts()
	for k, level := range append(levels, "(missing)") {
		if members[k] != nil {
			part := r
			part.rows = members[k]
			b.Groups = append(b.Groups, part.subgroup(level, acts))
		}
	}
	if byQuartile(column) {
		g.Caveats = setting.Appended(g.Caveats, "The groups were cut at the quartiles of these rows. Derive a column with fixed cuts.")
	}
	present := slices.DeleteFunc(members[:len(levels)], func(rows []int) bool { return rows == nil })
	return b, r.compareGroups(b, g, present)
}

func (r tested) subgroup(level string, acts payoff.Acts) Subgroup {
	g := Subgroup{Level: level, Rows: len(r.rows), Payoff: r.estimate(r.earnings(acts))}
	byOutcome := map[bool][]int{}
	for _, i := range r.rows {
		byOutcome[r.rewards.First[i]] = append(byOutcome[r.rewards.First[i]], i)
		if !r.votes.Decided(i) {
			g.Undecided++
		}
	}
	chances := r.rewards.Spec.Acted(acts)
	acted := func(i int) float64 { return chances[i] }
	g.Positives = len(byOutcome[true])
	g.ActionRate = r.rate(r.rows, acted)
	if !r.rewards.Spec.HasRegret() {
		clear(byOutcome)
	}
	g.MissRate = r.rate(byOutcome[true], func(i int) float64 { return arith.Indicator(r.votes.Decided(i)) - acts[0][i] })
	g.FalseAlarmRate = r.rate(byOutcome[false], acted)
	return g
}

func byQuartile(c *table.Column) bool {
	return c.Kind() == table.Number && len(c.Levels()) > mostNumberGroups
}

// subgroupLevels names the subgroups, and places a row that is not missing.
func subgroupLevels(c *table.Column, rows []int) (levels []string, levelOf func(row int) int) {
	levels = c.Levels()
	if !byQuartile(c) {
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
