package suspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/cells"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file tests whether the arms of a trial were drawn with the stated chances.
//
// If they were, then in any cell of rows that is fixed beforehand, an arm's count is a sum of independent
// draws. By Hoeffding's bound it exceeds k with probability at most exp(−m·kl(k/m ‖ p)), for m rows on
// which the arm's mean chance is p, however the chances vary. The cells are cut from one column at a time,
// so arms that were chosen by an interaction alone are missed.
//
// A sampling weight may depend on the reward, and so on the arm. Under weights the test is therefore on the
// weighted sum of the draws less their chances, by Bernstein's bound with an estimated variance.

const (
	// drawOdds is the odds against any alarm in an honest trial. Half of that risk goes to the cell of all
	// the rows, and the other cells share the rest.
	drawOdds = 1000
	// A category's cells are its commonest levels, and a number's lie on each side of each decile.
	drawLevels, drawQuantiles = 50, 10
)

// Draws is the arms of some independent rows, with the stated chances by arm and then by row.
type Draws struct {
	Rows    []int
	Arms    []int
	Chances [][]float64

	weights []float64 // Nil unless they are unequal.
}

// Imbalance is a cell in which an arm is commoner or rarer than its chances allow.
type Imbalance struct {
	Column, Cell string // The cell completes "the rows where". Both are empty for all the rows.
	Arm, Rows    int
	// Share is the arm's in the cell, and Stated its mean chance there.
	Share, Stated float64

	surprise float64
}

// tally counts the rows of a cell, and holds some weighted sums over them.
type tally struct {
	rows   int
	weight float64
	arms   []armTally
}

// armTally sums an arm's draws and its chances, and the squares of their differences as seen and as expected.
type armTally struct{ drawn, chances, squares, variances float64 }

func (d Draws) newTally() tally { return tally{arms: make([]armTally, len(d.Chances))} }

// count adds some rows to a tally, or with a sign of −1 takes them out.
func (d Draws) count(t *tally, rows []int, sign int) {
	t.rows += sign * len(rows)
	for _, i := range rows {
		w := sampling.Design{Weights: d.weights}.Weight(i)
		signed := float64(float64(sign) * w)
		t.weight += signed
		for arm, chances := range d.Chances {
			a, drawn, chance := &t.arms[arm], arith.Indicator(arm == d.Arms[i]), chances[i]
			a.drawn += float64(signed * drawn)
			a.chances += float64(signed * chance)
			a.squares += float64(signed * w * (drawn - chance) * (drawn - chance))
			a.variances += float64(signed * w * chance * (1 - chance))
		}
	}
}

// worst returns a cell's most surprising arm, given the tally of all the rows.
func (d Draws) worst(t, all tally) (found Imbalance) {
	for arm, a := range t.arms {
		if s := d.surprise(t, all, arm); s > found.surprise {
			found = Imbalance{Arm: arm, Rows: t.rows, Share: a.drawn / t.weight, Stated: a.chances / t.weight, surprise: s}
		}
	}
	return found
}

// surprise returns minus the logarithm of the chance of an arm's tally in a cell, or of one further from its mean.
func (d Draws) surprise(t, all tally, arm int) float64 {
	a := t.arms[arm]
	excess := a.drawn - a.chances
	if t.rows == 0 || excess < 0 && len(t.arms) == 2 { // Of two arms, one is rare just where the other is common.
		return 0
	}
	if d.weights == nil {
		drawn, chance := int(a.drawn), a.chances/t.weight
		return max(surprise(drawn, t.rows, chance), surprise(t.rows-drawn, t.rows, 1-chance))
	}
	// Some arm's rows may be rare and heavy. A cell that lacks them by chance would understate its variance.
	variance, step := max(a.squares, a.variances, t.weight*all.arms[arm].squares/all.weight), 0.0
	for _, other := range all.arms {
		if other.drawn > 0 {
			step = max(step, other.squares/other.drawn)
		}
	}
	return excess * excess / (2 * (variance + step*math.Abs(excess)/3))
}

func (d Draws) tallied(rows []int) tally {
	t := d.newTally()
	d.count(&t, rows, 1)
	return t
}

// Imbalances returns that of all the rows, if there is one. Else it returns the worst of each column
// that has any, the most surprising first.
func (d Draws) Imbalances(columns []*table.Column) []Imbalance {
	tests := len(d.Chances) // In each cell.
	if tests > 2 {
		tests *= 2
	}
	limit := func(count int) float64 { return arith.Log(2 * drawOdds * float64(count*tests)) }
	all := d.tallied(d.Rows)
	if whole := d.worst(all, all); whole.surprise > limit(1) {
		return []Imbalance{whole}
	}
	var found []Imbalance
	count := 0
	for _, c := range columns {
		var worst Imbalance
		d.eachCell(c, func(words string, t tally) {
			count++
			if cell := d.worst(t, all); cell.surprise > worst.surprise {
				worst = cell
				worst.Column, worst.Cell = c.Name(), c.Name()+" "+words
			}
		})
		found = append(found, worst)
	}
	found = slices.DeleteFunc(found, func(i Imbalance) bool { return i.surprise <= limit(max(count, 1)) })
	slices.SortStableFunc(found, func(a, b Imbalance) int { return cmp.Compare(b.surprise, a.surprise) })
	return found
}

// eachCell visits those of a column, with the words that follow its name.
func (d Draws) eachCell(c *table.Column, visit func(words string, t tally)) {
	present := slices.DeleteFunc(slices.Clone(d.Rows), c.IsMissing)
	if len(present) < len(d.Rows) {
		visit("is missing", d.tallied(slices.DeleteFunc(slices.Clone(d.Rows), func(i int) bool { return !c.IsMissing(i) })))
	}
	key, ordered := orderOf(c)
	values := sampling.Ties(present, key)
	if !ordered || len(values) <= drawQuantiles {
		slices.SortStableFunc(values, func(a, b []int) int { return len(b) - len(a) })
		for _, rows := range values[:min(len(values), drawLevels)] {
			visit("is "+spelt(c, rows[0]), d.tallied(rows))
		}
		return
	}
	above, below, decile := d.tallied(present), d.newTally(), 1
	for _, rows := range values[:len(values)-1] {
		d.count(&below, rows, 1)
		d.count(&above, rows, -1)
		if below.rows*drawQuantiles < decile*len(present) {
			continue
		}
		decile = below.rows*drawQuantiles/len(present) + 1
		visit("is at most "+spelt(c, rows[0]), below)
		visit("is above "+spelt(c, rows[0]), above)
	}
}

// orderOf returns a key that sorts a column's rows, and whether its order means anything, as that of dates does.
func orderOf(c *table.Column) (key func(row int) float64, ordered bool) {
	if c.Kind() == table.Number {
		return c.Float, true
	}
	var times []float64
	for _, level := range c.Levels() {
		when, isDate := cells.ParseDate(level)
		if !isDate {
			return func(i int) float64 { return float64(c.Code(i)) }, false
		}
		times = append(times, float64(when.Unix()))
	}
	return func(i int) float64 { return times[c.Code(i)] }, true
}

func spelt(c *table.Column, row int) string {
	if v := c.Float(row); c.Kind() == table.Number && v != math.Round(v) {
		return fmt.Sprintf("%.6g", v)
	}
	return fmt.Sprintf("%.40s", c.Text(row))
}

// Independent returns the draws of rows that the test may take as independent, with their weights. Where the rows
// of a cluster share their arm more often than chance allows, the cluster was drawn, and one row stands for it.
func (d Draws) Independent(design sampling.Design) Draws {
	if design.Weights != nil && slices.Min(design.Weights) < slices.Max(design.Weights) {
		d.weights = design.Weights
	}
	if design.Clusters == nil {
		return d
	}
	rng := sampling.Stream(0, "draws")
	var firsts []int
	first, alike, chances := map[float64]int{}, 0, 0.0
	for _, j := range rng.Perm(len(d.Rows)) { // A file may be sorted by arm.
		i := d.Rows[j]
		other, seen := first[design.Unit(i)]
		if !seen {
			first[design.Unit(i)], firsts = i, append(firsts, i)
			continue
		}
		alike += int(arith.Indicator(d.Arms[i] == d.Arms[other]))
		chances += d.Chances[d.Arms[other]][i]
	}
	if later := len(d.Rows) - len(firsts); later > 0 && surprise(alike, later, chances/float64(later)) > sharing {
		d.Rows = firsts
	}
	return d
}

// sharing is the surprise from which clusters are taken to share their arms. A mistake only costs some power.
const sharing = 3
