package suspect

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/table"
)

// This file tests whether the arms of a trial were drawn with the stated chances.
//
// If they were, then in any cell of rows that is fixed beforehand, an arm's count is a sum of independent
// draws. By Hoeffding's bound it exceeds k with probability at most exp(−m·kl(k/m ‖ p)), for m rows on
// which the arm's mean chance is p, however the chances vary. The cells are cut from one column at a time,
// so arms that were chosen by an interaction alone are missed.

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
}

// Imbalance is a cell in which an arm is commoner or rarer than its chances allow.
type Imbalance struct {
	Column, Cell string // The cell completes "the rows where". Both are empty for all the rows.
	Arm, Rows    int
	// Share is the arm's in the cell, and Stated its mean chance there.
	Share, Stated float64

	surprise float64
}

// tally counts the rows of a cell, and sums each arm's draws and chances.
type tally struct {
	rows           int
	drawn, chances []float64
}

func (d Draws) newTally() tally {
	return tally{drawn: make([]float64, len(d.Chances)), chances: make([]float64, len(d.Chances))}
}

func (d Draws) count(t *tally, rows []int) {
	t.rows += len(rows)
	for _, i := range rows {
		t.drawn[d.Arms[i]]++
		for arm, chances := range d.Chances {
			t.chances[arm] += chances[i]
		}
	}
}

// worst returns the cell's most surprising arm.
func (t tally) worst() (found Imbalance) {
	for arm, drawn := range t.drawn {
		n := float64(max(t.rows, 1))
		chance := t.chances[arm] / n
		s := surprise(int(drawn), t.rows, chance)
		if len(t.drawn) > 2 { // Of two arms, one is rare just where the other is common.
			s = max(s, surprise(t.rows-int(drawn), t.rows, 1-chance))
		}
		if s > found.surprise {
			found = Imbalance{Arm: arm, Rows: t.rows, Share: drawn / n, Stated: chance, surprise: s}
		}
	}
	return found
}

func (d Draws) tallied(rows []int) tally {
	t := d.newTally()
	d.count(&t, rows)
	return t
}

// Imbalances returns that of all the rows, if there is one. Else it returns the worst of each column
// that has any, the most surprising first.
func (d Draws) Imbalances(columns []*table.Column) []Imbalance {
	tests := len(d.Chances) // In each cell.
	if tests > 2 {
		tests *= 2
	}
	limit := func(cells int) float64 { return arith.Log(2 * drawOdds * float64(cells*tests)) }
	if whole := d.tallied(d.Rows).worst(); whole.surprise > limit(1) {
		return []Imbalance{whole}
	}
	var found []Imbalance
	cells := 0
	for _, c := range columns {
		var worst Imbalance
		d.eachCell(c, func(words string, t tally) {
			cells++
			if cell := t.worst(); cell.surprise > worst.surprise {
				worst = cell
				worst.Column, worst.Cell = c.Name(), c.Name()+" "+words
			}
		})
		found = append(found, worst)
	}
	found = slices.DeleteFunc(found, func(i Imbalance) bool { return i.surprise <= limit(max(cells, 1)) })
	slices.SortStableFunc(found, func(a, b Imbalance) int { return cmp.Compare(b.surprise, a.surprise) })
	return found
}

// eachCell visits those of a column, with the words that follow its name.
func (d Draws) eachCell(c *table.Column, visit func(words string, t tally)) {
	present := slices.DeleteFunc(slices.Clone(d.Rows), c.IsMissing)
	if len(present) < len(d.Rows) {
		visit("is missing", d.tallied(slices.DeleteFunc(slices.Clone(d.Rows), func(i int) bool { return !c.IsMissing(i) })))
	}
	key := c.Float
	if c.Kind() == table.Category {
		key = func(i int) float64 { return float64(c.Code(i)) }
	}
	values := sampling.Ties(present, key)
	if c.Kind() == table.Category || len(values) <= drawQuantiles {
		slices.SortStableFunc(values, func(a, b []int) int { return len(b) - len(a) })
		for _, rows := range values[:min(len(values), drawLevels)] {
			visit(fmt.Sprintf("is %.40s", c.Text(rows[0])), d.tallied(rows))
		}
		return
	}
	all, below, decile := d.tallied(present), d.newTally(), 1
	for _, rows := range values[:len(values)-1] {
		d.count(&below, rows)
		if below.rows*drawQuantiles < decile*len(present) {
			continue
		}
		decile = below.rows*drawQuantiles/len(present) + 1
		visit(fmt.Sprintf("is at most %.6g", c.Float(rows[0])), below)
		visit(fmt.Sprintf("is above %.6g", c.Float(rows[0])), all.less(below))
	}
}

func (t tally) less(part tally) tally {
	return tally{
		rows:    t.rows - part.rows,
		drawn:   floats.SubTo(make([]float64, len(t.drawn)), t.drawn, part.drawn),
		chances: floats.SubTo(make([]float64, len(t.chances)), t.chances, part.chances),
	}
}

// Independent returns the draws of rows that the test may take as independent, and as a plain sample.
//
// A weight may depend on the reward, and so on the arm. Keeping each row with a chance in proportion to its
// weight undoes that. Where the rows of a cluster share their arm more often than chance allows, the cluster
// was drawn, and one row stands for it.
func (d Draws) Independent(design sampling.Design) Draws {
	rng := sampling.Stream(0, "draws")
	if design.Weights != nil {
		heaviest := slices.Max(design.Weights)
		d.Rows = slices.DeleteFunc(slices.Clone(d.Rows), func(i int) bool { return rng.Float64()*heaviest >= design.Weights[i] })
	}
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
	if later := len(d.Rows) - len(firsts); design.Clusters != nil && later > 0 && surprise(alike, later, chances/float64(later)) > sharing {
		d.Rows = firsts
	}
	return d
}

// sharing is the surprise from which clusters are taken to share their arms. A mistake only costs some power.
const sharing = 3
