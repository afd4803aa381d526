package certify

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/pbnb/pbnb/pbnb/bound"
	"github.com/pbnb/pbnb/pbnb/internal/payoff"
	"github.com/pbnb/pbnb/pbnb/internal/rule"
	"github.com/pbnb/pbnb/pbnb/internal/sampling"
	"github.com/pbnb/pbnb/pbnb/internal/store"
)

// Claim states that the mean of some quantity over the population lies beyond a limit.
// A gain, a regret and a constraint are all claims. It is plain data.
type Claim struct {
	Of       string // The quantity, such as [bound.VoteGain].
	Baseline string // What a gain is measured against.
	// Series holds the quantity's value on each row. If there are several, as for the gain
	// over the better of two rules, the quantity is the least of their means.
	Series []Series
	// AtMost is true for an upper limit. The series then holds the quantity's negative, so
	// that every method is about a lower limit.
	AtMost bool
	// Rate, for a constraint, takes the place of the series. Drawn is true if its values could
	// have been other than 0 and 1.
	Rate  *payoff.Rate
	Drawn bool
	// SharedBy is the number of claims that have an equal share of δ with this one, itself
	// included. They are those of the rules among which the same rows chose.
	SharedBy       int
	Headline       bool     // Whether it is among those to quote.
	Subject, Scope string   // As in [bound.Certificate].
	Caveats        []string // The conditions that fail for this claim alone.
}

func (c Claim) rows() int {
	if c.Rate != nil {
		return len(c.Rate.Values)
	}
	return len(c.Series[0].Values)
}

// Series is one value for each row, with what is known of it beforehand.
type Series struct {
	Values store.Floats
	Floor  Floor
	Guess  Guess
}

// Floor says that no row that could ever occur has a value below −Loss.
type Floor struct {
	Loss float64
	// NeedsCeiling is true if that rests on the largest regret, and so has its caveats.
	NeedsCeiling bool
}

// Decisions is what a rule or a column did on the rows to certify on.
type Decisions struct {
	rule.Votes
	Scope   string  // When they leave a case undecided, from [Undecided].
	Turns   string  // That some take turns for their actions, from [Turns].
	Content Content // Of the rows.
	// Policy is what is known of how they were made under the rewards' own payoffs. If
	// nothing is, it is blind.
	Policy rule.Policy
	// Guesses, if there are any, has one for the gain over each of the payoffs' baselines.
	Guesses []Guess
	// Candidates is the number of rules among which these rows chose. It may be 0 for 1.
	Candidates int
}

// Rival is another rule's decisions on the same rows.
type Rival struct {
	Name string
	rule.Votes
	Caveats []string // Why it may have seen them.
}

// Evaluate returns the guarantee of some decisions, from rows that had no part in making
// them. The sample names those rows.
//
// Its claims are, in order: the gain over each rival, the gain to quote, each constraint,
// the regret, and the gain over each constant rule that has not yet been claimed.
func (c Conditions) Evaluate(sample string, rewards payoff.Rewards, d Decisions, rivals ...Rival) Guarantee {
	e := evaluation{Conditions: c, rewards: rewards.Without(d.Undecided), decisions: d, acts: d.Acts()}
	var claims []Claim
	for _, rival := range rivals {
		claims = append(claims, e.gainOverRival(rival))
	}
	quoted, others := gainClaims(rewards.Spec, e.gainOverBaseline)
	claims = append(claims, quoted)
	for k := range rewards.Spec.Constraints {
		claims = append(claims, e.constraint(k))
	}
	if rewards.Spec.HasRegret() {
		claims = append(claims, e.regret())
	}
	claims = append(claims, others...)
	for k := range claims {
		claims[k].SharedBy = max(d.Candidates, 1)
		claims[k].Scope = sentences(claims[k].Scope, d.Turns, rewards.Design.Scope())
		if claims[k].Rate == nil { // An undecided case does not get an action, so a rate needs no word of it.
			claims[k].Scope = sentences(d.Scope, claims[k].Scope)
		}
		claims[k].Caveats = slices.Concat(rewards.Design.Unbounded, claims[k].Caveats)
	}
	overlap := overlapCaveats(rewards.Design, claims, outcomesOf(rewards))
	c.Caveats = slices.Concat(c.Caveats, overlap, shockCaveats(rewards.Design, claims[0]))
	return Guarantee{
		Conditions: c, Claims: claims, Sample: rewards.Design.Describe(sample), Design: rewards.Design, Content: d.Content,
	}
}

// Undecided words the scope of the claims about a rule, if it may leave cases undecided.
func Undecided(r *rule.Record) string {
	if r.Policy.Ceilings == nil {
		return ""
	}
	return fmt.Sprintf("It counts 0 for a case that is left undecided because %s.",
		r.Policy.Ceilings.Describe(r.Payoffs.Names()))
}

// Turns words the scope of the claims about a policy, if cases that tie under it take turns.
func Turns(policy rule.Policy, spec payoff.Spec) string {
	if policy.Band == 0 || spec.DrawBy != "" {
		return ""
	}
	return "It is about cases that are decided in large batches, since those that tie take turns. " +
		"To decide a few at a time, name a key with DrawBy or pbnb fit --draw-by."
}

// sentences joins those that are not empty.
func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// gainClaims returns the claim on the gain over the best of the quoted baselines, and one
// for each baseline that it does not name.
func gainClaims(spec payoff.Spec, over func(baseline int) Series) (quoted Claim, others []Claim) {
	quoted = Claim{Of: bound.VoteGain, Baseline: spec.QuotedName(), Headline: true}
	for k, baseline := range spec.Baselines() {
		series := over(k)
		if slices.Contains(spec.Quoted(), k) {
			quoted.Series = append(quoted.Series, series)
		}
		if !slices.Equal(spec.Quoted(), []int{k}) {
			others = append(others, Claim{Of: bound.VoteGain, Baseline: baseline.Name, Series: []Series{series}})
		}
	}
	return quoted, others
}

// evaluation holds what the claims are made from.
type evaluation struct {
	Conditions
	rewards   payoff.Rewards
	decisions Decisions
	acts      payoff.Acts
}

func (e evaluation) gainOverRival(rival Rival) Claim {
	both := e.rewards.Without(rival.Undecided)
	values := both.Gains(e.acts, rival.Acts())
	c := Claim{
		Of: bound.VoteGain, Baseline: rival.Name, Headline: true, Caveats: rival.Caveats,
		Series: []Series{{Values: values, Floor: e.ceiling()}},
	}
	if rival.Undecided != nil {
		c.Scope = "It counts 0 for a case that the baseline leaves undecided."
	}
	return c
}

func (e evaluation) gainOverBaseline(k int) Series {
	baseline := e.rewards.Spec.Baselines()[k]
	s := Series{
		Values: e.rewards.Gains(e.acts, e.rewards.ActsOf(baseline)),
		Floor:  e.floorUnder(e.decisions.Policy, e.rewards.Spec, e.rewards.Design, baseline),
	}
	if e.decisions.Guesses != nil {
		s.Guess = e.decisions.Guesses[k]
	}
	return s
}

// floorUnder returns the floor of a step's gain over a baseline.
//
// On any case the baseline is a mixture of the constant rules. Of two actions, a row loses to one
// part of it at most. With more, or in a tuple of a case-control sample, it may lose to all.
func (c Conditions) floorUnder(policy rule.Policy, spec payoff.Spec, d sampling.Design, baseline payoff.Baseline) (f Floor) {
	var whole, greatest, sum float64
	for action := range spec.Names() {
		weight := 1.0 // The incumbent may take any action for sure.
		if baseline.Chances != nil {
			weight = baseline.Chances[action]
		}
		if weight == 0 {
			continue
		}
		own := policy.Floor(spec, action)
		part := c.floor(own)
		f.NeedsCeiling, whole = f.NeedsCeiling || part.NeedsCeiling, max(whole, part.Loss)
		if d.CaseControl() && own.OneSided { // Only one outcome's part of a tuple can then lose.
			part.Loss *= math.Abs(float64(action) - d.Stated.Prevalence)
		}
		greatest, sum = max(greatest, weight*part.Loss), sum+float64(weight*part.Loss)
	}
	f.Loss = greatest
	if d.CaseControl() || spec.Also != nil {
		f.Loss = min(sum, whole)
	}
	if f.Loss == 0 { // The baseline is the worst whatever happens, and a bet needs a positive floor.
		f.Loss = c.MaxRegret
	}
	return f
}

// floor returns a policy's own floor, or the largest regret if it has none.
func (c Conditions) floor(own rule.Floor) Floor {
	if math.IsInf(own.Loss, 1) {
		return c.ceiling()
	}
	return Floor{Loss: own.Loss}
}

func (c Conditions) ceiling() Floor { return Floor{Loss: c.MaxRegret, NeedsCeiling: true} }

func (e evaluation) regret() Claim {
	regrets := make([]float64, e.rewards.Len())
	for i := range regrets {
		regrets[i] = min(e.rewards.Regret(i, e.acts), e.MaxRegret) // It may have been rounded up.
	}
	return Claim{Of: bound.VoteRegret, AtMost: true, Series: []Series{{Values: negated(regrets), Floor: e.ceiling()}}}
}

func negated(values []float64) []float64 {
	return floats.ScaleTo(make([]float64, len(values)), -1, values)
}
