package problem

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/arith"
	"github.com/pbnb/pbnb/pbnb/internal/certify"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
)

// This file says how far within its constraints a policy must stay, on rows that its score has
// not seen. The prices that bring it there are found in prices.go.

// Calibration is the rows that set a policy's prices, with the score's answers on them.
type Calibration struct {
	Rewards payoff.Rewards

	policy  rule.Policy // Without prices.
	cases   rule.Cases
	chances []float64
	bounds  []inequality
	weights [][]float64 // By constraint, each group's share of the population.
	stake   float64     // A typical one.
	// held is the number of held-out rows for each of these.
	held float64
	// A precision's price never refuses a case whose probability is above the limit, though the
	// score may be too sure. If aimsHigher is true, a high price is that of a higher precision.
	aimsHigher bool
}

// An inequality is one side of a constraint, which has a multiplier of its own. A gap has one
// for each ordered pair of groups: the first may not exceed the second by more than the limit.
type inequality struct {
	constraint int
	groups     []int
}

// Candidate is a policy that a rule may have.
type Candidate struct {
	rule.Policy
	margins    []float64 // The room that it leaves in each inequality, on the calibration rows.
	aimsHigher bool
}

// Calibration asks a score about the calibration rows. It is nil without a constraint.
func (p *Problem) Calibration(ctx context.Context, r *rule.Rule) (*Calibration, error) {
	t := p.task
	spec := t.Rewards.Spec
	if rule.NeedsForecasts(spec) && !r.Score.Foresees() {
		call := "Also"
		if spec.Constraints != nil {
			call = spec.Call(spec.Constraints[0])
		}
		return nil, fmt.Errorf("%s: this %s rule has no probabilities by which to weigh the actions: %s",
			call, r.Provenance.Learner, rule.WhoForecasts)
	}
	if spec.Constraints == nil {
		return nil, nil
	}
	cases, err := t.Cases(t.Plan.Calibration)
	if err != nil {
		return nil, err
	}
	c := &Calibration{Rewards: t.Rewards.Scored(t.Plan.Calibration), policy: t.Policy}
	if c.cases, c.chances, err = r.Score.Foresee(ctx, cases); err != nil {
		return nil, err
	}
	c.held = t.Plan.HeldRows(t.Rewards.Design) / float64(cases.Len())
	c.stake = c.typicalStake()
	for k, constraint := range spec.Constraints {
		var weights []float64
		for _, part := range c.Rewards.Rate(k, c.Rewards.Always(0)).Parts(c.Rewards.Design) {
			weights = append(weights, part.Weight)
		}
		c.weights = append(c.weights, weights)
		if constraint.Groups == nil {
			c.bounds = append(c.bounds, inequality{k, []int{0}})
		}
		for high := range constraint.Groups {
			for low := range constraint.Groups {
				if high != low {
					c.bounds = append(c.bounds, inequality{k, []int{high, low}})
				}
			}
		}
	}
	return c, nil
}

// CheckGroups refuses constraints of which the calibration rows can tell nothing, whatever the score.
func (t Task) CheckGroups() error {
	spec := t.Rewards.Spec
	if spec.Constraints == nil {
		return nil
	}
	rewards := t.Rewards.Scored(t.Plan.Calibration)
	for k, c := range spec.Constraints {
		if len(c.Groups) == 1 {
			return fmt.Errorf("%s: every row is in the group %.40q, and a gap needs rows of two: check the column, and any filter",
				spec.Call(c), c.Groups[0])
		}
		rate := rewards.Rate(k, rewards.Always(0))
		group := slices.IndexFunc(rate.Parts(rewards.Design), func(p payoff.Part) bool { return p.Rows == 0 })
		if group < 0 {
			continue
		}
		remedy := "use more rows"
		if c.Groups != nil {
			remedy += ", merge small groups in a derived column, or leave that group's rows out"
		}
		return fmt.Errorf("%s: there is no %s among the %d rows that are set aside to meet the constraint, and %d in the table: %s",
			spec.Call(c), certify.Lacking(spec, rate, group), rewards.Len(),
			t.Rewards.Rate(k, t.Rewards.Always(0)).Parts(t.Rewards.Design)[group].Rows, remedy)
	}
	return nil
}

// Votes returns what a policy makes of the calibration rows.
func (c Calibration) Votes(policy rule.Policy) rule.Votes { return policy.Choose(c.cases, c.chances) }

// Candidates returns the policies that a rule may have, the boldest first. With a holdout, each
// stays one of the [rule.Margins] within every constraint. Without one, a policy is right at them.
func (c Calibration) Candidates(ctx context.Context) ([]Candidate, error) {
	all, widest := c.candidates(ctx)
	precise := slices.ContainsFunc(c.Rewards.Spec.Constraints, func(k payoff.Constraint) bool { return k.Of == bound.Precision })
	if precise && widest < rule.Margins[1] {
		c.aimsHigher = true
		if others, wider := c.candidates(ctx); wider > widest {
			// The safest so far is still worth a try, since those that aim higher may act far less.
			all = slices.Concat(all[max(len(all)-1, 0):], others[max(len(others)+1-len(rule.Margins), 0):])
		}
	}
	if all == nil && ctx.Err() == nil {
		return nil, c.impossible(ctx)
	}
	return all, ctx.Err()
}

// candidates also returns the widest margin that they reach. That is −∞ if there are none, and +∞
// if none is needed.
func (c Calibration) candidates(ctx context.Context) (all []Candidate, reached float64) {
	exact, ok := c.search(ctx, make([]float64, len(c.bounds)), patientRounds)
	if !ok {
		return nil, math.Inf(-1)
	}
	if c.held == 0 {
		return []Candidate{exact}, math.Inf(1)
	}
	errors := c.standardErrors(exact.Policy)
	within := func(count float64) (Candidate, bool) {
		return c.search(ctx, floats.ScaleTo(make([]float64, len(errors)), count, errors), usualRounds)
	}

	// If the widest margin cannot be met, all shrink alike until it can.
	widest, shrunk := rule.Margins[len(rule.Margins)-1], 1.0
	safest, ok := within(widest)
	if !ok {
		safest, shrunk = exact, 0
		for step := 0.5; step > 0.1; step /= 2 {
			if wider, ok := within(widest * (shrunk + step)); ok {
				safest, shrunk = wider, shrunk+step
			}
		}
	}
	for _, margin := range rule.Margins[:len(rule.Margins)-1] {
		if candidate, ok := within(margin * shrunk); ok {
			all = append(all, candidate)
		}
	}
	same := func(a, b Candidate) bool { return reflect.DeepEqual(a.Policy, b.Policy) }
	return slices.CompactFunc(append(all, safest), same), widest * shrunk
}

// unpairedWidth is how much wider limits are at δ/2, as those of two groups apart must be.
const unpairedWidth = 1.12

// standardErrors returns, for each inequality, that of the difference between its room here
// and on the holdout. It is less if the widest margin would leave next to no room for any rule.
func (c Calibration) standardErrors(policy rule.Policy) []float64 {
	acts, design := c.Votes(policy).Acts(), c.Rewards.Design
	errors := make([]float64, len(c.bounds))
	for j, b := range c.bounds {
		rate := c.Rewards.Rate(b.constraint, acts)
		worst := rate.Limit // How far one row may lie beyond the limit.
		if rate.AtMost() {
			worst = 1 - rate.Limit
		}
		var each []float64
		for _, group := range b.groups {
			// A limit cannot come closer than its reach, however little the rows vary.
			part, values := rate.Within(design, group)
			reach := 3 * worst * part.Largest() / (arith.Sum(part.Sizes(len(values))) * c.held)
			each = append(each, max(reach, rate.SE(design, group)*math.Sqrt(1+1/c.held)))
		}
		errors[j] = arith.Norm(each)
		if len(each) > 1 && !certify.Paired(design, len(rate.Groups)) {
			errors[j] = unpairedWidth * arith.Sum(each)
		}
		errors[j] = min(errors[j], 0.9*(1-worst)/slices.Max(rule.Margins[:]))
	}
	return errors
}

// only returns the margins with every inequality dropped but those of some constraints.
func (c Calibration) only(margins []float64, keep func(constraint int) bool) []float64 {
	margins = slices.Clone(margins)
	for j, b := range c.bounds {
		if !keep(b.constraint) {
			margins[j] = math.Inf(-1)
		}
	}
	return margins
}

// Without returns the policy that a candidate would have been but for one constraint, if it is found.
func (c Calibration) Without(ctx context.Context, candidate Candidate, constraint int) (rule.Policy, bool) {
	c.aimsHigher = candidate.aimsHigher
	free, ok := c.search(ctx, c.only(candidate.margins, func(k int) bool { return k != constraint }), patientRounds)
	return free.Policy, ok
}

// impossible names a constraint that no prices meet, or else all that cannot be met together.
func (c Calibration) impossible(ctx context.Context) error {
	spec := c.Rewards.Spec
	var calls []string
	for k, constraint := range spec.Constraints {
		calls = append(calls, spec.Call(constraint))
		if _, ok := c.search(ctx, c.only(make([]float64, len(c.bounds)), func(other int) bool { return other == k }), patientRounds); !ok {
			return fmt.Errorf("%s: no rule from this score keeps to that, on the %d rows that were set aside to meet it. %s",
				calls[k], c.Rewards.Len(), c.whyAlone(constraint))
		}
	}
	return fmt.Errorf("%s: each can be met alone, but no rule from this score keeps to them together, "+
		"on the %d rows that were set aside to meet them. Loosen or drop one, or add predictors that tell the outcomes apart",
		strings.Join(calls, " and "), c.Rewards.Len())
}

func (c Calibration) whyAlone(constraint payoff.Constraint) string {
	spec := c.Rewards.Spec
	switch {
	case constraint.Of == bound.Precision:
		return fmt.Sprintf("It would have to act on %g of them at least, and the likeliest has a chance of %.3g that %s is %s. "+
			"Lower the precision, or add predictors or rows", fewestForPrecision(constraint.Limit), slices.Max(c.chances), spec.Column, spec.Outcomes[0])
	case c.policy.Guard != nil:
		return "A cautious rule may not take the risks that it needs. Loosen the constraint, or drop Cautious"
	}
	return "Too many of them are left undecided, or its groups are too small. Loosen the constraint, or add rows"
}
