package payoff

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/pbnb/pbnb/pbnb/table"
)

// Ceiling is the largest regret possible, B, on which most certificates rest.
type Ceiling struct {
	Value   float64
	Caveats []string // Why Value may not be the true ceiling.
	// Copied is a further caveat, if the declared value seems read off these rows.
	Copied   []string
	Warnings []string
}

// Ceiling settles B for the rewards of a table. Constant payoffs
// determine it. Otherwise it must be declared: the largest regret in a sample
// stands in for a missing declaration, but only with a caveat.
func (r Rewards) Ceiling(t *table.Table) (Ceiling, error) {
	if r.Spec.IsTrial() {
		return r.trialCeiling()
	}
	s, rows, first := r.Spec, r.Payoffs, r.First
	// A formula may round a regret that equals B to just above it.
	limit := s.MaxRegret * (1 + 1e-12)
	var seen, possible float64
	possibleRow := 0
	for i, row := range rows {
		stake := row.Stake(first[i])
		if s.MaxRegret > 0 && stake > limit {
			return Ceiling{}, fmt.Errorf("MaxRegret(%g): the wrong action in row %d has a regret of %g; "+
				"declare the largest regret that any case could have, or cap the payoffs with min(…)", s.MaxRegret, i+1, stake)
		}
		seen = max(seen, stake)
		if worst := row.Worst(); worst > possible {
			possible, possibleRow = worst, i
		}
	}
	columns, err := s.Columns()
	if err != nil {
		return Ceiling{}, err
	}
	if len(columns) == 0 {
		return Ceiling{Value: possible}, nil
	}
	if s.MaxRegret == 0 {
		return Ceiling{Value: possible, Caveats: []string{fmt.Sprintf(
			"The largest possible regret was not declared, so the largest in these rows (%.6g) stands in for it. "+
				"Declare it with MaxRegret or pbnb fit --max-regret. A Cautious rule's gain needs none.", possible)}}, nil
	}
	c := Ceiling{Value: max(s.MaxRegret, seen)}
	if possible > limit {
		c.Caveats = append(c.Caveats, fmt.Sprintf(
			"Row %d would have had a regret of %g under the other outcome, above the declared %g. "+
				"Raise MaxRegret to the largest regret that any case could have.", possibleRow+1, possible, s.MaxRegret))
	}
	switch top, below := r.atCeiling(); {
	case top == nil || r.cappedByFormula(t, columns, top[0]):
	case len(top) < fewestAtCap:
		c.Copied = []string{fmt.Sprintf("MaxRegret(%g) equals the largest regret in the rows, "+
			"so it seems read off the data, and a new case could exceed it. "+
			"Declare a limit that is known beforehand, write a real cap into the payoffs with min(…), "+
			"or make the rule Cautious, which needs no limit.", s.MaxRegret)}
	case len(top) <= below || below == 0: // A cap on a column piles the rows up at it.
		c.Warnings = []string{fmt.Sprintf(
			"MaxRegret(%g) equals the largest regret in these rows. The certificates hold only if it is a limit known "+
				"beforehand, and not a figure read off the data.", s.MaxRegret)}
	}
	return c, nil
}

// CeilingFor returns the ceiling that a learner may know, given that of the whole table.
// Where the rows stand in for an undeclared one, only its own rows may.
func (r Rewards) CeilingFor(fitted []int, whole float64) float64 {
	if r.Spec.MaxRegret > 0 || r.Payoffs == nil {
		return whole
	}
	largest := 0.0
	for _, i := range fitted {
		largest = max(largest, r.Payoffs[i].Worst())
	}
	return cmp.Or(largest, 1)
}

// fewestAtCap is how many rows at the ceiling show that it is no lone extreme.
const fewestAtCap = 5

// atCeiling returns the rows whose regret is, or could have been, the declared
// ceiling, and counts those at the next value below. A ceiling of three or more
// digits may have been rounded up from the regret. A rounder one must equal it.
func (r Rewards) atCeiling() (top []int, below int) {
	ceiling, next := r.Spec.MaxRegret, 0.0
	slack := 1e-9 * ceiling
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(ceiling, 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	if len(mantissa) >= len("1.23") {
		slack = max(slack, math.Pow10(power-len(mantissa)+2))
	}
	for i, row := range r.Payoffs {
		switch worst := row.Worst(); {
		case math.Abs(worst-ceiling) < slack || row.Stake(r.First[i]) > ceiling-slack:
			top = append(top, i)
		case worst > next:
			next, below = worst, 1
		case worst == next:
			below++
		}
	}
	return top, below
}

// cappedByFormula reports whether a row stays within the ceiling when any one of
// its numbers is halved or doubled, as it does under min(…).
func (r Rewards) cappedByFormula(t *table.Table, columns []string, i int) bool {
	row, _ := t.Rows([]int{i}) // It is one of the table's own.
	for _, name := range columns {
		c, _ := row.Column(name) // The payoffs have read it.
		for _, factor := range []float64{0.5, 2} {
			pushed, _ := row.With(table.Numbers(c.Name(), []float64{c.Float(0) * factor}))
			rows, err := r.Spec.evaluate(pushed, r.First[i:i+1], fillIn)
			if c.Kind() == table.Number && err == nil && rows[0].Worst() > r.Spec.MaxRegret*(1+1e-12) {
				return false
			}
		}
	}
	return true
}
