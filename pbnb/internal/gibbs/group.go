package gibbs

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/encode"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/setting"
)

// Group states some model classes, and what is believed about their
// coefficients. The zero Group is linear scores with Normal(2) coefficients.
type Group struct {
	Degrees, Bumps   setting.Optional[[]int]
	Stumps           setting.Optional[int]
	Pairs            bool
	Informed, Guided bool
	Offset           rule.Offset
	Family           Family
	Spread, Constant setting.Optional[float64]

	Weighting Weighting
	Eta       float64
	Weights   []float64

	Boosted, Screened bool
	On                setting.Optional[[]string]
	Trends            []Trend
	Beliefs           []Belief
	Start             setting.Optional[string]
}

// Trend states that the score rises with a column if Sign is 1, and falls if it is −1.
type Trend struct {
	Column string
	Sign   int
}

func (t Trend) call() string { return map[int]string{1: "Rising", -1: "Falling"}[t.Sign] }

// Belief states the mean and standard deviation of a column's coefficient.
type Belief struct {
	Column   string
	Mean, SD float64
}

func (b Belief) String() string {
	return fmt.Sprintf("Coefficient(%q, %g, %g)", b.Column, b.Mean, b.SD)
}

// Family is the distribution of each coefficient.
type Family int

// The families are named as the builder's methods are.
const (
	Normal Family = iota
	Uniform
	Laplace
)

func (f Family) String() string { return [...]string{"Normal", "Uniform", "Laplace"}[f] }

// perDeviation returns the family's spread that gives a standard deviation of 1.
func (f Family) perDeviation() float64 { return math.Sqrt([...]float64{1, 3, 0.5}[f]) }

// Weighting is how a group's classes are weighed before the data.
type Weighting int

// Given takes Group.Weights, and ByComplexity takes Group.Eta.
const (
	Equal Weighting = iota
	ByParameters
	ByComplexity
	Given
)

const (
	paperSpread = 2 // The paper's prior is N(0, 4I).
	maxStumps   = 1000
	maxBumps    = 100
	// Coefficients beyond these sizes leave the range of the float32 kernel.
	leastSpread, greatestSpread = 1e-12, 1e12
)

// polynomials returns the degrees of the group's polynomial classes.
func (g Group) polynomials() []int {
	if g.Stumps.Set || g.Bumps.Set {
		return g.Degrees.Value
	}
	return g.Degrees.Or([]int{1})
}

func (g Group) classCount() int {
	count := len(g.polynomials()) + len(g.Bumps.Value)
	if g.Stumps.Set {
		count++
	}
	return count
}

// Err returns every problem with the group's settings.
func (g Group) Err() error {
	var p setting.Mistakes
	degrees := g.polynomials()
	p.Check(!g.Degrees.Set || len(degrees) > 0, "Degrees(): want at least one degree, as in Degrees(1, 2, 3)")
	for i, d := range degrees {
		p.Check(d >= 0 && d <= encode.MaxDegree, "Degrees(%s): want degrees from 0 to %d",
			setting.Arguments(degrees), encode.MaxDegree)
		p.Check(!slices.Contains(degrees[:i], d), "Degrees(%s): degree %d is given twice", setting.Arguments(degrees), d)
	}
	stumps := g.Stumps.Or(1)
	p.Check(stumps >= 1 && stumps <= maxStumps, "Stumps(%d): want from 1 to %d stumps for each column", stumps, maxStumps)
	badCount := func(count int) bool { return count < 2 || count > maxBumps }
	p.Check(!g.Bumps.Set || len(g.Bumps.Value) > 0 && !slices.ContainsFunc(g.Bumps.Value, badCount),
		"Bumps(%s): want counts from 2 to %d, as in Bumps(5)", setting.Arguments(g.Bumps.Value), maxBumps)
	p.Check(g.Bumps.Set || !g.Pairs, "InPairs(): it applies to Bumps, so add those, as in Bumps(5).InPairs()")
	spread, factor := g.Spread.Or(paperSpread), g.Constant.Or(1)
	p.Check(spread >= leastSpread && spread <= greatestSpread, "%s(%g): want a spread from %g to %g, such as 2",
		g.Family, spread, leastSpread, greatestSpread)
	p.Check(factor >= 1e-6 && factor <= 1e6, "WidenConstant(%g): want a factor from 1e-6 to 1e6, such as 5", factor)
	p.Check(!g.Informed || g.Offset != rule.NoOffset, "NoCutoff(): an informed or guided prior is on log odds, "+
		"which need the cutoff; drop one of the two, or make the learner Blind")
	p.Check(!g.Informed || g.Family == Normal, "%s(%g): an informed or guided prior is normal; drop one of the two",
		g.Family, spread)
	p.Check(!g.On.Set || len(g.On.Value) > 0, "On(): name at least one predictor; Degrees(0) is the class that reads none")
	for _, t := range g.Trends {
		opposite := func(u Trend) bool { return strings.EqualFold(u.Column, t.Column) && u.Sign > t.Sign }
		p.Check(!slices.ContainsFunc(g.Trends, opposite),
			"Rising(%q) and Falling(%[1]q): keep one, or leave the column out", t.Column)
	}
	for _, b := range g.Beliefs {
		against := func(t Trend) bool { return strings.EqualFold(t.Column, b.Column) && float64(t.Sign)*b.Mean < 0 }
		p.Check(!slices.ContainsFunc(g.Trends, against), "%s: its sign is against the stated trend of that column: keep one", b)
		p.Check(math.Abs(b.Mean) < math.Inf(1) && setting.FinitePositive(b.SD),
			"%s: want a finite mean and a finite, positive standard deviation", b)
	}
	switch g.Weighting {
	case ByComplexity:
		p.Check(g.Eta == 0 || setting.FinitePositive(g.Eta),
			"WeightByComplexity(%g): want a finite η of 0 or more, such as 1", g.Eta)
	case Given:
		p.Check(len(g.Weights) == g.classCount(), "Weights(%s): want one weight for each of the group's %d classes",
			setting.Arguments(g.Weights), g.classCount())
		p.Check(!slices.ContainsFunc(g.Weights, func(w float64) bool { return !setting.FinitePositive(w) }),
			"Weights(%s): want finite, positive weights; leave out a class that should have none", setting.Arguments(g.Weights))
	}
	return p.Err()
}

// logWeights returns the logarithm of each class's prior weight, before the
// groups are normalised together.
func (g Group) logWeights(classes []class) []float64 {
	logW := make([]float64, len(classes))
	for k, c := range classes {
		q := float64(len(c.Basis))
		switch g.Weighting {
		case Given:
			logW[k] = arith.Log(g.Weights[k])
		case ByParameters:
			logW[k] = arith.Log(q)
		case ByComplexity:
			if c.Offset == rule.LogitOffset {
				q++ // The VC dimension of the logistic form (Remark 1).
			}
			// Beyond this η all weight is on the simplest class anyway.
			logW[k] = -min(g.Eta, 1e6) * math.Sqrt(arith.Log(q))
		}
	}
	if g.Weighting != Given {
		normaliseLogs(logW, arith.Log(float64(len(logW))))
	}
	return logW
}

// String returns the chain of calls that builds the group.
func (g Group) String() string {
	var s strings.Builder
	s.WriteString("Prior()")
	if degrees := g.polynomials(); len(degrees) > 0 {
		fmt.Fprintf(&s, ".Degrees(%s)", setting.Arguments(degrees))
	}
	if g.Stumps.Set {
		fmt.Fprintf(&s, ".Stumps(%d)", g.Stumps.Value)
	}
	if g.Bumps.Set {
		fmt.Fprintf(&s, ".Bumps(%s)", setting.Arguments(g.Bumps.Value))
	}
	if g.Pairs {
		s.WriteString(".InPairs()")
	}
	if g.Boosted {
		s.WriteString(".Boosted()")
	}
	if g.Screened {
		s.WriteString(".Screened()")
	}
	if g.On.Set {
		fmt.Fprintf(&s, ".On(%s)", strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%#v", g.On.Value), "[]string{"), "}"))
	}
	for _, t := range g.Trends {
		fmt.Fprintf(&s, ".%s(%q)", t.call(), t.Column)
	}
	for _, b := range g.Beliefs {
		fmt.Fprintf(&s, ".%s", b)
	}
	if g.Start.Set {
		fmt.Fprintf(&s, ".StartingFrom(%q)", g.Start.Value)
	}
	s.WriteString(map[rule.Offset]string{rule.LogitOffset: ".Logistic()", rule.NoOffset: ".NoCutoff()"}[g.Offset])
	if g.Spread.Set || !g.Informed {
		fmt.Fprintf(&s, ".%s(%g)", g.Family, g.Spread.Or(paperSpread))
	}
	if g.Guided {
		s.WriteString(".Guided()")
	} else if g.Informed && !g.Boosted {
		s.WriteString(".Informed()")
	}
	if g.Constant.Set {
		fmt.Fprintf(&s, ".WidenConstant(%g)", g.Constant.Value)
	}
	switch g.Weighting {
	case ByParameters:
		s.WriteString(".WeightByParameters()")
	case ByComplexity:
		fmt.Fprintf(&s, ".WeightByComplexity(%g)", g.Eta)
	case Given:
		fmt.Fprintf(&s, ".Weights(%s)", setting.Arguments(g.Weights))
	}
	return s.String()
}
