package gibbs

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
	"github.com/pbnb/pbnb/pbnb/learn"
	"github.com/pbnb/pbnb/sampler"
)

// knowledge is what a group states about particular columns, matched to an encoding.
type knowledge struct {
	scope    encode.Scope
	signs    map[int]int    // By column: 1 if the score rises with it, and −1 if it falls.
	beliefs  map[int]Belief // By variable, per standard deviation.
	start    int            // The variable that is the user's score, or −1.
	warnings []string
}

func (g Group) knowledge(p learn.Problem, e *encode.Encoder) (knowledge, error) {
	var mistakes setting.Mistakes
	k := knowledge{scope: e.All(), signs: map[int]int{}, beliefs: map[int]Belief{}, start: -1}
	predictors := p.Cases().Predictors
	column := func(call, name string) int {
		c, err := predictors.Column(name)
		if err != nil {
			mistakes.Add(fmt.Errorf("%s(%q): want a predictor: %w", call, name, err))
			return -1
		}
		source := slices.IndexFunc(e.Sources, func(s encode.Source) bool { return s.Name == c.Name() })
		mistakes.Check(slices.Contains(k.scope.Columns, source),
			"%s(%q): that column is not among those of On: add it there", call, name)
		return source
	}
	// number returns the variable that is a column's value.
	number := func(call, name string) int {
		source := column(call, name)
		if values := (encode.Scope{Encoder: e, Columns: []int{source}}).Of(encode.Value); values != nil {
			return values[0]
		}
		mistakes.Check(source < 0, "%s(%q): want a column of numbers, and this one holds text or nothing; "+
			"for a level, Derive a column that is 1 there and 0 elsewhere", call, name)
		return -1
	}
	if g.On.Set {
		var on []int
		for _, name := range g.On.Value {
			on = append(on, column("On", name))
		}
		k.scope.Columns = slices.Compact(sampling.Sorted(on))
	}
	for _, trend := range g.Trends {
		if j := number(trend.call(), trend.Column); j >= 0 {
			k.signs[e.Variables[j].Source] = trend.Sign
		}
	}
	for _, b := range g.Beliefs {
		if j := number("Coefficient", b.Column); j >= 0 {
			scale := e.Variables[j].Scale
			e.Variables[j].Unclipped = true
			k.beliefs[j] = Belief{Mean: b.Mean * scale, SD: b.SD * scale}
			mistakes.Check(b.SD*scale >= leastSpread && max(b.SD, math.Abs(b.Mean))*scale <= greatestSpread,
				"%s: the column's standard deviation is %g, which makes that too large or too small: check its units", b, scale)
		}
	}
	if g.Start.Set {
		k.start = number("StartingFrom", g.Start.Value)
	}
	if k.start >= 0 {
		e.Variables[k.start].Unclipped = true
		c, _ := predictors.Column(g.Start.Value) // It has just been found.
		warnings, err := g.checkStart(encode.Present(c, sampling.All(c.Len())), p.Blind())
		k.warnings = warnings
		mistakes.Add(err)
	}
	return k, mistakes.Err()
}

// mostLogOdds is beyond those of any probability that differs from 1 in a float64.
const mostLogOdds = 40

// checkStart says if the sorted values of a starting score are not on the group's scale.
func (g Group) checkStart(values []float64, blind bool) (warnings []string, err error) {
	low, high := values[0], values[len(values)-1]
	switch call, chances := fmt.Sprintf("StartingFrom(%q)", g.Start.Value), low >= 0 && high <= 1; {
	case g.offset() == rule.LogitOffset && max(-low, high) > mostLogOdds:
		err = fmt.Errorf("%s: want log odds, and the column runs from %g to %g: "+
			"rescale a score in points with Derive, and mark any codes as missing", call, low, high)
	case g.offset() == rule.LogitOffset && chances:
		warnings = []string{call + " is read as log odds, but all its values lie from 0 to 1. " +
			"If it is a probability p, Derive log(p / (1 - p)) and start from that."}
	case g.offset() == rule.LogitOffset:
	case blind || g.offset() == rule.NoOffset:
		err = fmt.Errorf("%s: a rule without a cutoff compares its score with 0, so start from log odds, "+
			"in an Informed group", call)
	case !chances:
		err = fmt.Errorf("%s: want a probability, and the column runs from %g to %g: "+
			"for log odds, make the group Logistic or Informed", call, low, high)
	}
	return warnings, err
}

// divide returns a scope's columns that are free, and those that are monotone.
func (k knowledge) divide(s encode.Scope) (free, monotone encode.Scope) {
	free, monotone = encode.Scope{Encoder: s.Encoder}, encode.Scope{Encoder: s.Encoder}
	for _, column := range s.Columns {
		if k.signs[column] == 0 {
			free.Columns = append(free.Columns, column)
		} else {
			monotone.Columns = append(monotone.Columns, column)
		}
	}
	return free, monotone
}

// completed returns a basis with a linear term for every column whose coefficient
// has been spoken of.
func (k knowledge) completed(b encode.Basis) encode.Basis {
	for j := range k.scope.Variables {
		if _, believed := k.beliefs[j]; (believed || j == k.start) && termOf(b, j) < 0 {
			b = append(b, []int{j})
		}
	}
	return b
}

func termOf(b encode.Basis, variable int) int {
	return slices.IndexFunc(b, func(term []int) bool { return len(term) == 1 && term[0] == variable })
}

// believe returns the prior means of a class's coefficients, and calls stated for
// each whose spread the user gave.
func (c class) believe(stated func(term int, sd float64)) []float64 {
	mean := make([]float64, len(c.Basis))
	if c.start >= 0 {
		v := c.scope.Variables[c.start]
		mean[0], mean[termOf(c.Basis, c.start)] = v.Mean, v.Scale
	}
	for j, b := range c.beliefs {
		mean[termOf(c.Basis, j)] = b.Mean
		stated(termOf(c.Basis, j), b.SD)
	}
	return mean
}

// termSigns returns the sign that each coefficient must have, 0 for either, or nil
// if all are free.
func (c class) termSigns() []float64 {
	if len(c.signs) == 0 {
		return nil
	}
	signs := make([]float64, len(c.Basis))
	for t, term := range c.Basis[1:] {
		switch v := c.scope.Variables[term[0]]; v.Kind {
		case encode.Trees:
			signs[t+1] = 1
		case encode.Value, encode.Stump, encode.Ramp:
			signs[t+1] = float64(c.signs[v.Source])
		}
	}
	return signs
}

// rules returns the rules for which some particles stand: a coefficient of the wrong
// sign counts as 0. So the prior keeps its density, and the divergence between
// rules is no more than that between particles.
func rules(theta, signs []float64) []float64 {
	if signs == nil {
		return theta
	}
	theta = slices.Clone(theta)
	for i, v := range theta {
		if v*signs[i%len(signs)] < 0 {
			theta[i] = 0
		}
	}
	return theta
}

// signed is the energy of particles whose rules keep to some signs.
type signed struct {
	sampler.Energy
	signs []float64
}

func (s signed) Energies(ctx context.Context, dst []float64, batch sampler.Batch) error {
	q := batch.Dim()
	theta := make([]float64, batch.Len()*q)
	for i := range batch.Len() {
		batch.Particle(theta[i*q:], i)
	}
	return s.Energy.Energies(ctx, dst, sampler.NewBatch(q, rules(theta, s.signs)))
}
